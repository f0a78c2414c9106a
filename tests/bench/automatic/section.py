"""What `record --functions` and `record --mpi` cost."""

import functools
import os
import shutil
import statistics
import sys
from pathlib import Path

import harness
import product

sys.path.append(str(product.SOURCE / "tests/mpi"))
import jobs  # noqa: E402

HERE = Path(__file__).parent
TURNS = 15
MPI_CALLS = {"messages": "`MPI_Irecv`, `MPI_Send`, `MPI_Wait`", "sendrecv": "`MPI_Sendrecv`",
             "allreduce": "`MPI_Allreduce`"}


def call(folder, shape, *tracer, **settings):
    harness.warm_memory(200 * 2**20)
    with harness.scratch() as traces:
        return harness.measure(*tracer, folder / "functions", shape, cwd=traces,
                               env=product.environment(**settings))


def measure_functions(folder):
    product.run(*os.environ["CC"].split(), "-O2", "-finstrument-functions", HERE / "functions.c",
                "-o", folder / "functions")
    ours = [product.PPAML_TRACE, "record", "--functions", "--"]
    cases = {"fenced": lambda: harness.measure(harness.program("shapes/calls"), "fib", "fenced"),
             "timed": functools.partial(call, folder, "fib", *ours, keep="all"),
             "kept": functools.partial(call, folder, "fib", *ours),
             "empty": functools.partial(call, folder, "leaf"),
             "throttled": functools.partial(call, folder, "leaf", *ours)}
    if shutil.which("uftrace"):
        cases["uftrace"] = functools.partial(call, folder, "fib", "uftrace", "record",
                                             "--no-libcall", "--no-event")
    results = harness.interleave(cases)
    fenced = results.pop("fenced")["loop_ns"]
    ns = {name: figures["call_ns"] for name, figures in results.items()}
    names = {"timed": "`--functions --keep all`", "kept": "`--functions`", "uftrace": "uftrace"}
    harness.table(f"fib, a transition (a bare fenced read takes {fenced:.1f} ns)",
                  ["Tracer", "ns", "Fenced reads"],
                  [[text, ns[name] / 2, f"{ns[name] / 2 / fenced:.2f}x"]
                   for name, text in names.items() if name in ns])
    harness.targets("Functions", [
        harness.at_most("A timed transition / a fenced read", ns["timed"] / 2 / fenced, 1.5),
        *(harness.at_most(f"A throttled {unit}, over empty hooks ({ns['empty'] / parts:.1f} ns)",
                          (ns["throttled"] - ns["empty"]) / parts, 5, " ns")
          for unit, parts in [("transition", 2), ("call", 1)])])


def exchange(folder):
    harness.warm_memory(200 * 2**20)
    with harness.scratch() as traces:
        printed = jobs.run(traces, product.PPAML_TRACE, "record", jobs.OWN.record_option, "--",
                           *jobs.OWN.launch(1), folder / "messages").stdout
    ns = {key: float(value) for key, value in (word.split("=") for word in printed.split())}
    return {(way, calls): statistics.median(ns[f"{way}:{calls}:{turn}"] for turn in range(TURNS))
            for way in ("MPI", "PMPI") for calls in MPI_CALLS}


def measure_mpi(folder):
    ns = None
    if not jobs.obstacle(jobs.OWN):
        product.run(jobs.OWN.compiler("mpicc"), "-O2", HERE / "messages.c", "-o",
                    folder / "messages")
        [ns] = harness.interleave({"mpi": functools.partial(exchange, folder)}).values()
    harness.targets("What tracing adds to an MPI call", [
        harness.at_most(text, ns and ns["MPI", calls] - ns["PMPI", calls], 100, " ns")
        for calls, text in MPI_CALLS.items()])


def main():
    with harness.scratch() as folder:
        measure_functions(folder)
        measure_mpi(folder)
