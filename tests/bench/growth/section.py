"""How the CPU time of the finish grows with threads, children and phases."""

import functools

import harness
import product

# The threads, children and phases of the smaller run, and which of them is multiplied by ten.
CASES = {"Threads": ((2000, 0, 1), 0), "Children": ((0, 300, 1), 1),
         "Phases": ((0, 0, 10000), 2), "Children, with 10,000 phases": ((0, 100, 10000), 1)}
ROUNDS = 5


def run(counts):
    with harness.scratch() as folder:
        return harness.measure(harness.program("growth/crowd"), *counts,
                               env=product.environment(trace_base=folder / "trace"))


def main():
    rows, targets = [], []
    for name, (counts, which) in CASES.items():
        more = [count * (10 if i == which else 1) for i, count in enumerate(counts)]
        few, many = harness.interleave({"few": functools.partial(run, counts),
                                        "many": functools.partial(run, more)}, ROUNDS).values()
        rows.append([f"{name}: {counts[which]:,} and {more[which]:,}", few["finish_ms"],
                     many["finish_ms"], many["all_ms"] / few["all_ms"], many["peak_mib"]])
        targets.append(harness.at_most(name, many["finish_ms"] / few["finish_ms"], 12))
    harness.table("CPU time", ["Case", "Finish, ms", "At ten times, ms", "Growth of the whole run",
                               "Peak MiB"], rows)
    harness.targets("Growth of the finish", targets)
