"""What recording costs, beside the bare clock, libotf2, uftrace and PAPI."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import harness
import product
from harness import at_least, at_most

NUMBERS = 28  # 3.3 million transitions
BYTES_A_REPEAT = 100 * 2**20  # more than any case writes
PERF_IDLE_SECONDS = 1.5
SOFTWARE = "task-clock,page-faults"

CLOCK = "Bare clock read"
PLAIN = "ppamltracer, events=none"
FAST = "ppamltracer, events=none, clock=fast"
COUNTED = "ppamltracer, " + SOFTWARE
OTF2 = "libotf2 directly"
OTF2_METRIC = "libotf2 directly, with a Metric"
UFTRACE = "uftrace"
PAPI = "PAPI_read (a shorter run)"


def workload(name, repeats, *, numbers=NUMBERS, threads=1, env=None, uftrace=False):
    """A case: one run of a program, into a fresh folder."""
    def run():
        harness.warm_memory(BYTES_A_REPEAT * repeats)
        with harness.scratch() as scratch:
            trace = scratch / "trace"
            prefix = ["uftrace", "record", "--no-libcall", "--no-event", "-d", trace] * uftrace
            figures = harness.measure(*prefix, harness.program("recording/" + name), trace,
                                      numbers, repeats, threads, env=env)
            size = sum(path.stat().st_size for path in scratch.rglob("*") if path.is_file())
        figures["whole_ns"] = 1e9 * figures["seconds"] / figures["transitions"]
        figures["bytes"] = size / figures["transitions"]
        return figures
    return run


def cases(repeats):
    plain, counted = product.environment(events="none"), product.environment(events=SOFTWARE)
    found = {
        CLOCK: workload("clock", repeats),
        PLAIN: workload("ours", repeats, env=plain),
        FAST: workload("ours", repeats, env=product.environment(events="none", clock="fast")),
        COUNTED: workload("ours", repeats, env=counted),
        OTF2: workload("libotf2", repeats),
        OTF2_METRIC: workload("libotf2", repeats, env=plain | {"BENCH_METRIC": "1"}),
    }
    if shutil.which("uftrace"):
        found[UFTRACE] = workload("instrumented", repeats, uftrace=True)
    else:
        print("skipped: uftrace is not installed")
    papi = harness.program("recording/papi")
    if papi and product.run(papi, ".", 1, 1, 1, status=None).returncode == 0:
        found[PAPI] = workload("papi", repeats, numbers=NUMBERS - 8)
    else:
        print("skipped: PAPI is not installed, or cannot count here")
    return found


def compare(repeats):
    results = harness.interleave(cases(repeats))
    harness.table(
        f"Recursive fib, {results[CLOCK]['transitions'] / 1e6:.1f} million transitions",
        ["Per transition", "In the loop, ns", "Whole command, ns", "Bytes", "Peak MiB"],
        [[name, r["loop_ns"], r["whole_ns"], r["bytes"], r["peak_mib"]]
         for name, r in results.items()])

    def ratio(key, ours, peer):
        return results[ours][key] / results[peer][key] if ours in results else None

    harness.targets("Targets", [
        at_least("PAPI_read / loop, two counters", ratio("loop_ns", PAPI, COUNTED), 40),
        at_most("Whole, no counters / libotf2", ratio("whole_ns", PLAIN, OTF2), 0.85),
        at_most("The same with `clock = fast`", ratio("whole_ns", FAST, OTF2), 0.6),
        at_most("Whole, two counters / libotf2 with a Metric",
                ratio("whole_ns", COUNTED, OTF2_METRIC), 0.6),
        at_most("Peak memory", max(results[name]["peak_mib"] for name in (PLAIN, COUNTED)), 16,
                " MiB"),
    ])


def measure_costs():
    with harness.scratch() as scratch:
        return harness.measure(harness.program("recording/costs"), scratch,
                               env=product.environment(events=SOFTWARE))


def measure_empty_traces():
    """The kernel makes a perf_event_open wait if none was open in the last second."""
    def empty(events):
        with harness.scratch() as scratch:
            return harness.measure(harness.program("recording/costs"), scratch, "empty",
                                   env=product.environment(events=events))["empty_trace_ms"]

    time.sleep(PERF_IDLE_SECONDS)
    figures = {"idle": empty(SOFTWARE), "busy": empty(SOFTWARE), "plain": empty("none")}
    time.sleep(PERF_IDLE_SECONDS)
    return figures | harness.measure(harness.program("recording/first_open"))


def two_processes(case):
    """Both cores busy with nothing shared, which is the best that two threads could do."""
    def run():
        with ThreadPoolExecutor() as pool:
            runs = [pool.submit(case), pool.submit(case)]
        return {"loop_ns": max(each.result()["loop_ns"] for each in runs) / 2}
    return run


def main():
    compare(repeats=1)
    compare(repeats=10)
    counted = product.environment(events=SOFTWARE)
    results = harness.interleave(
        {(name, threads): workload(name, 3, threads=threads, env=counted)
         for name in ("clock", "ours") for threads in (1, 2)} |
        {"processes": two_processes(workload("ours", 3, env=counted)), "costs": measure_costs,
         "empty": measure_empty_traces})
    speed_up = {name: results[name, 1]["loop_ns"] / results[name, 2]["loop_ns"]
                for name in ("clock", "ours")}
    costs, empty = results["costs"], results["empty"]
    harness.targets("Threads, tails and idle calls, with two counters", [
        at_least(f"Speed-up on two threads / the clock's ({speed_up['clock']:.2f}x)",
                 speed_up["ours"] / speed_up["clock"], 0.9),
        ["Two threads / two processes at once",
         f"{results['ours', 2]['loop_ns'] / results['processes']['loop_ns']:.3g}x", None, None],
        at_most("99.99th percentile of a transition", costs["tail_ns"], 500, " ns"),
        at_most("Init and done of an empty trace, no counters", empty["plain"], 10, " ms"),
        at_most("The same with counters, just after another run", empty["busy"], 10, " ms"),
        at_most("The same with counters, on an idle machine", empty["idle"], 10, " ms"),
        ["One bare perf_event_open, on an idle machine", f"{empty['first_open_ms']:.3g} ms", None,
         None],
        at_most("A new thread's first call", costs["first_call_us"], 300, " us"),
        at_most(f"Disabled phase / empty library call ({costs['empty_call_ns']:.2f} ns)",
                costs["disabled_ns"] / costs["empty_call_ns"], 1.5),
        at_most("Excluded phase / empty library call",
                costs["excluded_ns"] / costs["empty_call_ns"], 1.5),
    ])
