"""The report's estimate of overhead, against what tracing a Python program really adds.

With a way of calling as its argument, this file is the program. It runs the same calls traced and
untraced, in turns, so that drift touches both alike.
"""

import functools
import statistics
import sys
import time

import harness
import product

CALLS, TURNS = 20_000, 20
WAYS = {"decorated": "@tracer.traced", "sized": "@tracer.traced(size=function)",
        "named": "with tracer.phase(name):", "start": "phase.start() and stop()"}
LIMIT_PERCENT = 25


def work(n):
    return sum(range(n % 16))


def calls_of(function):
    for n in range(CALLS):
        function(n)


def in_blocks(tracer):
    for n in range(CALLS):
        with tracer.phase("work"):
            work(n)


def between_start_and_stop(phase):
    for n in range(CALLS):
        phase.start()
        work(n)
        phase.stop()


def program(way):
    import ppamltracer
    with ppamltracer.Tracer() as tracer:
        untraced = functools.partial(calls_of, work)
        if way == "named":
            traced = functools.partial(in_blocks, tracer)
        elif way == "start":
            traced = functools.partial(between_start_and_stop, tracer.create_phase("work"))
        else:
            decorate = tracer.traced("work", size=(lambda n: n) if way == "sized" else None)
            traced = functools.partial(calls_of, decorate(work))
        for turn in range(TURNS):
            for name, loop in ("untraced", untraced), ("traced", traced):
                with tracer.phase(name):
                    began = time.perf_counter_ns()
                    loop()
                    print(f"{name}:{turn}={(time.perf_counter_ns() - began) / CALLS}")


def measure(way):
    """Nanoseconds a call."""
    with harness.scratch() as folder:
        env = product.environment(trace_base=folder / "trace")
        env |= {"PYTHONPATH": ":".join([str(product.BUILD / "bindings/python/site"), *sys.path])}
        figures = harness.measure(sys.executable, __file__, way, env=env)
        estimate = product.rows_by_phase(folder / "trace")["traced"]["overhead_ns"]
    untraced, traced = (statistics.median(figures[f"{name}:{turn}"] for turn in range(TURNS))
                        for name in ("untraced", "traced"))
    added, estimate = traced - untraced, estimate / (CALLS * TURNS)
    return {"untraced": untraced, "added": added, "estimate": estimate,
            "error": 100 * (estimate / added - 1)}


def main():
    results = harness.interleave({way: functools.partial(measure, way) for way in WAYS})
    harness.table("Python: overhead in ns a call, with the default counters",
                  ["Way", "Untraced", "Added by tracing", "Estimated", "Error, %"],
                  [[f"`{WAYS[way]}`", *figures.values()] for way, figures in results.items()])
    harness.targets("Python: the estimate's error", [
        harness.at_most(f"`{WAYS[way]}`", abs(figures["error"]), LIMIT_PERCENT, "%")
        for way, figures in results.items()])


if __name__ == "__main__":
    program(sys.argv[1])
