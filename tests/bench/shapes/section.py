"""What a transition costs in each shape of program, and how well a report estimates that."""

import functools
import statistics

import harness
import product

TURNS = 20
WRITTEN_BYTES = 200 * 2**20  # more than any case writes
BARE = {"ordered": "fenced", "fast": "unfenced"}
# A name, the program's arguments, settings, and the targets for the ordered and the fast clock.
SHAPES = [("fib", "fib traced", {}, 1.2, 1.25),
          ("Tree", "tree traced", {}, 1.25, 1.4),
          ("Tree with sizes", "tree sized", {}, 1.25, 1.4),
          ("Tree with a `max_depth` above it", "tree traced", {"max_depth": 100}, 1.25, None),
          ("Tree cut by `max_depth`", "tree traced", {"max_depth": 12}, 1.25, None),
          ("Tree with sizes, cut by `max_depth`", "tree sized", {"max_depth": 12}, None, None)]
LIMIT_PERCENT = 25


def run(arguments, **settings):
    harness.warm_memory(WRITTEN_BYTES)
    with harness.scratch() as folder:
        figures = harness.measure(harness.program("shapes/calls"), *arguments.split(),
                                  env=product.environment(trace_base=folder / "trace", **settings))
        if "overhead" in arguments:
            figures["estimate"] = product.rows_by_phase(folder / "trace")["traced"]["overhead_ns"]
    return figures


def compare_loops():
    cases = {(shape, clock): functools.partial(run, f"{shape} {BARE[clock]}")
             for shape in ("fib", "tree") for clock in BARE}
    cases |= {(name, clock, "ours"): functools.partial(run, arguments, clock=clock, **settings)
              for name, arguments, settings, *_ in SHAPES for clock in BARE}
    runs = harness.interleave(cases)
    results = {case: figures["loop_ns"] for case, figures in runs.items()}
    rows, targets = [], []
    for name, arguments, _, *limits in SHAPES:
        rows.append([name])
        for clock, limit in zip(BARE, limits):
            ours, bare = results[name, clock, "ours"], results[arguments.split()[0], clock]
            rows[-1] += [ours, bare]
            if limit:
                targets.append(harness.at_most(f"{name}: {clock} clock / a bare {BARE[clock]} read",
                                               ours / bare, limit))
    targets += [harness.at_most(f"Whole command, {clock} clock: tree / fib",
                                runs["Tree", clock, "ours"]["seconds"]
                                / runs["fib", clock, "ours"]["seconds"], 1.25) for clock in BARE]
    harness.table("ns a transition in the loop, with the default counters",
                  ["Program", "Ordered clock", "Bare fenced read", "`clock = fast`",
                   "Bare unfenced read"], rows)
    harness.targets("Targets", targets)


def measure_overhead(arguments, settings):
    figures = run(arguments + " overhead", **settings)
    untraced, traced = (statistics.median(figures[f"{name}:{turn}"] for turn in range(TURNS))
                        for name in ("untraced", "traced"))
    added, estimate = traced - untraced, figures["estimate"] / figures["transitions"]
    return {"untraced": untraced, "added": added, "estimate": estimate,
            "error": 100 * (estimate / added - 1)}


def compare_estimates():
    results = harness.interleave({name: functools.partial(measure_overhead, arguments, settings)
                                  for name, arguments, settings, *_ in SHAPES})
    harness.table("C: overhead in ns a transition, where each call does a little work",
                  ["Program", "Untraced", "Added by tracing", "Estimated", "Error, %"],
                  [[name, *figures.values()] for name, figures in results.items()])
    harness.targets("C: the estimate's error", [
        harness.at_most(name, abs(figures["error"]), LIMIT_PERCENT, "%")
        for name, figures in results.items()])


def main():
    compare_loops()
    compare_estimates()
