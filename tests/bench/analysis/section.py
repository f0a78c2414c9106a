"""How fast ppaml-trace reads, beside a bare libotf2 read and a python3-otf2 script."""

import os
import resource
import sys
from pathlib import Path

import harness
import product

CALLS = 1_650_000


def record(folder, name, *arguments, events="none"):
    product.run(product.BUILD / "tests/analysis/workload", folder / name, *arguments,
                env=product.environment(events=events))
    os.sync()
    return folder / name


def command(*arguments, cores=None, files=None):
    def confine():
        if cores:
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
        if files:
            resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))

    return lambda: harness.measure(product.PPAML_TRACE, *arguments, preexec_fn=confine)


def bare(trace, *tuning):
    threads = len(list((trace / "traces").glob("*.evt")))
    return lambda: harness.measure(harness.program("analysis/bare_read"), trace / "traces.otf2",
                                   threads, *tuning)


def limits(folder):
    threads = record(folder, "threads", "threads", 10_000)
    deep = record(folder, "deep", "deep", 100_000)
    sizes = record(folder, "sizes", "sizes", 1_000_000)
    chain = record(folder, "chain", "chain", 60_000)
    cases = {
        "10,000 threads under `ulimit -n 256`: report": command("report", threads, files=256),
        "Recursion 100,000 deep: report": command("report", deep),
        "Recursion 100,000 deep: report --by depth": command("report", deep, "--by", "depth"),
        "60,000 distinct nested phases: report --by path": command("report", chain, "--by", "path"),
        "A million sizes: report": command("report", sizes),
        "A million sizes: scaling": command("scaling", sizes),
        "A million sizes: report --by size": command("report", sizes, "--by", "size")}
    harness.table("Analysis at its limits, one run each", ["Case", "ms", "Peak MiB"], [
        [name, 1e3 * run["seconds"], run["peak_mib"]]
        for name, run in harness.interleave(cases, rounds=1).items()])


def main():
    with harness.scratch() as folder:
        small = record(folder, "small", "fib", CALLS)
        large = record(folder, "large", "fib", 10 * CALLS)
        counted = record(folder, "counted", "fib", CALLS, events="task-clock,page-faults")
        threaded = record(folder, "threaded", "fib", CALLS, 4)
        tree = folder / "tree"
        product.run(harness.program("shapes/calls"), "tree", "traced", 33,
                    env=product.environment(trace_base=tree, events="none"))
        runs = harness.interleave({
            "libotf2": bare(small), "report": command("report", small, cores=1),
            "libotf2, mappings and offsets off": bare(small, "tuned"),
            "libotf2, 10x": bare(large), "report, 10x": command("report", large, cores=1),
            "libotf2, tree, 10x": bare(tree), "report, tree, 10x": command("report", tree, cores=1),
            "libotf2, 2 counters": bare(counted),
            "report, 2 counters": command("report", counted, cores=1),
            "report --by path": command("report", small, "--by", "path"),
            "calls --slowest": command("calls", small, "--slowest", 10),
            "calls --slowest, 10x": command("calls", large, "--slowest", 10),
            "report, 4 threads on 1 core": command("report", threaded, cores=1),
            "report, 4 threads on 2 cores": command("report", threaded, cores=2)})
        runs["python3-otf2, one run"] = harness.measure(
            sys.executable, Path(__file__).with_name("python_report.py"), small / "traces.otf2")
        transitions = runs["libotf2"]["transitions"]
        assert transitions == runs["python3-otf2, one run"]["transitions"]
        assert transitions == 2 * product.report(small)["trace"]["calls"]
        harness.table(
            f"Reading a trace of {transitions:,.0f} transitions a thread",
            ["Reader", "ms", "Peak MiB"],
            [[name, 1e3 * run["seconds"], run["peak_mib"]] for name, run in runs.items()])
        limits(folder)

    def ratio(slower, faster):
        return runs[slower]["seconds"] / runs[faster]["seconds"]

    speed_up = ratio("report, 4 threads on 1 core", "report, 4 threads on 2 cores")
    harness.targets("Analysis targets", [
        harness.at_most("report / libotf2", ratio("report", "libotf2"), 0.35),
        harness.at_most("report / libotf2, 10x", ratio("report, 10x", "libotf2, 10x"), 0.35),
        harness.at_most("report / libotf2, tree, 10x",
                        ratio("report, tree, 10x", "libotf2, tree, 10x"), 0.44),
        harness.at_most("report / libotf2, 2 counters",
                        ratio("report, 2 counters", "libotf2, 2 counters"), 0.35),
        harness.at_most("calls --slowest / report, 10x",
                        ratio("calls --slowest, 10x", "report, 10x"), 1.2),
        harness.at_least("python3-otf2 / report", ratio("python3-otf2, one run", "report"), 50),
        harness.at_least("Speed-up on two cores",
                         speed_up if len(os.sched_getaffinity(0)) > 1 else None, 1.6),
        harness.at_most("Time at 10x the events", ratio("report, 10x", "report"), 11),
        harness.at_most("Peak memory at 10x", runs["report, 10x"]["peak_mib"], 64, " MiB")])
