"""What the benchmark's sections share: interleaved rounds, medians, tables and targets."""

import contextlib
import mmap
import os
import statistics
import tempfile
import time
from pathlib import Path

import product

ROUNDS = int(os.environ.get("BENCH_ROUNDS", 7))


def program(name):
    """A program built under tests/bench, or None if its peer is not installed."""
    path = product.BUILD / "tests/bench" / name
    return path if path.exists() else None


@contextlib.contextmanager
def scratch():
    """A folder on the build's disk, or in BENCH_DIR, that is removed afterwards."""
    with tempfile.TemporaryDirectory(dir=os.environ.get("BENCH_DIR", product.BUILD)) as folder:
        yield Path(folder)


def warm_memory(size):
    """A virtual machine may return idle memory to its host, and is then slow to use it again. So
    a case that fills the page cache would pay, or not, by what the case before it had freed."""
    mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_POPULATE).close()


def measure(*command, **options):
    """Runs a command. Gives its `seconds`, its `peak_mib`, and each `key=number` it printed."""
    with tempfile.NamedTemporaryFile("r") as usage:
        began = time.perf_counter()
        result = product.run("time", "-f", "%M", "-o", usage.name, *command, timeout=3600,
                             **options)
        figures = {"seconds": time.perf_counter() - began,
                   "peak_mib": int(usage.read().split()[-1]) / 1024}
    for word in result.stdout.split():
        key, _, value = word.partition("=")
        with contextlib.suppress(ValueError):
            figures[key] = float(value)
    return figures


def interleave(cases, rounds=ROUNDS):
    """Runs every case once a round, so that drift touches all alike. A case is a function that
    gives a dict of figures; the result has each case's medians."""
    samples = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            samples[name].append(case())
    return {name: {key: statistics.median(run[key] for run in runs) for key in runs[0]}
            for name, runs in samples.items()}


def table(title, headings, rows):
    """Prints a Markdown table, ready for doc/performance.md."""
    def cell(value):
        return "" if value is None else f"{value:,.1f}" if isinstance(value, float) else str(value)

    lines = [[cell(value) for value in row] for row in [headings, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |", flush=True)


def at_most(measure_name, value, limit, unit="x"):
    """A row for `targets`. A value of None means that the peer is missing."""
    return _target(measure_name, value, "at most", limit, unit, lambda: value <= limit)


def at_least(measure_name, value, limit, unit="x"):
    return _target(measure_name, value, "at least", limit, unit, lambda: value >= limit)


def _target(measure_name, value, relation, limit, unit, is_met):
    if value is None:
        return [measure_name, None, f"{relation} {limit}{unit}", "skipped"]
    shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return [measure_name, shown + unit, f"{relation} {limit}{unit}",
            "met" if is_met() else "MISSED"]


def targets(title, rows):
    table(title, ["Measure", "Reached", "Target", ""], rows)
