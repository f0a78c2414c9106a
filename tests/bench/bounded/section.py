"""What a run costs that keeps totals, and a billion transitions in bounded space."""

import csv
import functools
import io
from concurrent.futures import ThreadPoolExecutor, wait

import harness
import product

MILLIONS = 30
ROOM = 64 * 2**20
WAYS = {"keep = summary": {"keep": "summary"}, "min_duration = 10us": {"min_duration": "10us"},
        "keep = 64M": {"keep": "64M"}}
LIMITS = {"fib": 1.5, "tree": 2}


def run(name, *arguments, **settings):
    with harness.scratch() as folder:
        figures = harness.measure(harness.program(name), *arguments,
                                  env=product.environment(trace_base=folder / "trace", **settings))
        if settings:
            figures["report_ms"] = 1e3 * harness.measure(
                product.PPAML_TRACE, "report", folder / "trace")["seconds"]
    return figures


def compare_costs():
    cases = {(shape, None): functools.partial(run, "shapes/calls", shape, "fenced", MILLIONS)
             for shape in LIMITS}
    cases |= {(shape, way): functools.partial(run, "shapes/calls", shape, "traced", MILLIONS,
                                              **settings)
              for shape in LIMITS for way, settings in WAYS.items()}
    results = harness.interleave(cases, min(harness.ROUNDS, 5))
    harness.table(f"The whole command, {MILLIONS} million transitions, default counters",
                  ["Program", "Setting", "ns a transition", "Peak MiB", "`report`, ms"],
                  [[shape, way or "A bare fenced read", 1e3 * figures["seconds"] / MILLIONS,
                    figures["peak_mib"], figures.get("report_ms")]
                   for (shape, way), figures in results.items()])
    holds = {phases: run("bounded/holds", phases, keep="summary") for phases in (1, 1000)}
    harness.targets("With keep = summary", [
        row for shape, limit in LIMITS.items() for row in (
            harness.at_most(f"{shape} / a bare fenced read",
                            results[shape, "keep = summary"]["seconds"]
                            / results[shape, None]["seconds"], limit),
            harness.at_most(f"{shape}: report", results[shape, "keep = summary"]["report_ms"], 50,
                            " ms"))] + [
        harness.at_most(f"A fold's median, {phases} phases (longest: {each['longest_us']:,.0f} us)",
                        each["median_us"], 200, " us") for phases, each in holds.items()])


def disk_use(folder):
    """du complains of the files that go while it looks."""
    return int(product.run("du", "-s", "-B1", folder, status=None).stdout.split()[0])


def run_long():
    with harness.scratch() as folder, ThreadPoolExecutor() as pool:
        running = pool.submit(harness.measure, harness.program("shapes/calls"), "fib", "traced",
                              1000, env=product.environment(trace_base=folder / "t", keep=ROOM))
        peak = 0
        while not wait([running], timeout=0.02).done:
            peak = max(peak, disk_use(folder))
        peak = max(peak, disk_use(folder))
        text = product.ppaml_trace("export", folder / "t", "--to", "csv", "-o", "-").stdout
        slow = [call["phase"] for call in csv.DictReader(io.StringIO(text))
                if call["phase"] in ("stall", "nap") and int(call["duration_ns"]) >= 1e7]
    seconds = running.result()["seconds"]
    harness.targets(f"A billion transitions under keep = 64M, in {seconds:.0f} s", [
        harness.at_least("The early call of 50 ms, and its five children, on the timeline",
                         len(slow), 6, ""),
        harness.at_most("Peak disk use, the finish included", peak / 2**20, 64, " MiB"),
        harness.at_most("Peak memory", running.result()["peak_mib"], 16, " MiB")])


def main():
    compare_costs()
    run_long()
