"""What each binding adds to a transition, with no counters, so that nothing hides it."""

import functools
import os
import sys
from pathlib import Path

import harness
import product

HERE = Path(__file__).parent
LIMITS = {"C++": 1.05, "Fortran": 1.2, "Java": 2.5}
BLOCKS = {"running": "with phase.running():", "named": "with tracer.phase(name):",
          "sized": "with tracer.phase(name, size=n):"}


def measure(*command):
    with harness.scratch() as folder:
        env = product.environment(trace_base=folder / "trace", events="none")
        env |= {"PYTHONPATH": str(product.BUILD / "bindings/python/site")}
        return harness.measure(*command, env=env)


def commands():
    every = {
        "C": [harness.program("bindings/fib")],
        "C++": [harness.program("bindings/fib_cxx")],
        "Fortran": [harness.program("bindings/fib_fortran")],
        "Java": [os.environ["PPAML_JDK"] + "/bin/java",
                 f"-Djava.library.path={product.BUILD}/.libs",
                 "-cp", product.BUILD / "bindings/java/ppamltracer.jar", HERE / "Fib.java"],
        "Python": [sys.executable, HERE / "with_blocks.py"],
    }
    return {name: every[name] for name in ["C", *os.environ["PPAML_BINDINGS"].split()]}


def main():
    results = harness.interleave({name: functools.partial(measure, *command)
                                  for name, command in commands().items()})
    python = results.pop("Python", None)
    harness.table("Bindings: recursive fib, no counters", ["Language", "ns a transition"],
                  [[name, figures["ns"]] for name, figures in results.items()])
    if python:
        harness.table("Python: one block, which is two transitions", ["Block", "ns"],
                      [["with on an empty Python class", python["empty"]],
                       *([f"`{block}`", python[case]] for case, block in BLOCKS.items())])
    harness.targets("Bindings: targets", [
        *(harness.at_most(f"{name} / C", results[name]["ns"] / results["C"]["ns"]
                          if name in results else None, limit) for name, limit in LIMITS.items()),
        *(harness.at_most(f"`{block}` / empty with", python and python[case] / python["empty"], 1.5)
          for case, block in BLOCKS.items())])
