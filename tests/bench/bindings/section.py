"""What each binding adds to a transition, with no counters, so that nothing hides it."""

import functools
import os
import statistics
import sys
from pathlib import Path

import harness
import product
from bindings import overhead

HERE = Path(__file__).parent
LIMITS = {"C++": 1.05, "Fortran": 1.2, "Java": 2.5}
BLOCKS = {"running": "with phase.running():", "named": "with tracer.phase(name):",
          "sized": "with tracer.phase(name, size=n):"}
REPEATS, WARM_UP = 60, 20
# The best repeat escapes the scheduler, but may lack a collection or the emptying of a buffer.
SUMMARIES = {"best": min, "mean": lambda times: statistics.mean(times[WARM_UP:])}


def measure(*command):
    """Gives each summary of each case, for which the program prints `case:repeat=ns`."""
    with harness.scratch() as folder:
        env = product.environment(trace_base=folder / "trace", events="none")
        env |= {"PYTHONPATH": str(product.BUILD / "bindings/python/site")}
        figures = harness.measure(*command, env=env)
    return {(case, name): summary([figures[f"{case}:{repeat}"] for repeat in range(REPEATS)])
            for case in {key.partition(":")[0] for key in figures if ":" in key}
            for name, summary in SUMMARIES.items()}


def compile_java(classes):
    """Gives the command. Run from its source, the program would share the JIT with javac."""
    jdk, jar = Path(os.environ["PPAML_JDK"]), product.BUILD / "bindings/java/ppamltracer.jar"
    product.run(jdk / "bin/javac", "-cp", jar, "-d", classes, HERE / "Fib.java")
    return [jdk / "bin/java", f"-Djava.library.path={product.BUILD}/.libs",
            "-cp", f"{jar}:{classes}", "Fib"]


def commands(scratch):
    built = os.environ["PPAML_BINDINGS"].split()
    every = {
        "C": [harness.program("bindings/fib")],
        "C++": [harness.program("bindings/fib_cxx")],
        "Fortran": [harness.program("bindings/fib_fortran")],
        "Java": "Java" in built and compile_java(scratch),
        "Python": [sys.executable, HERE / "with_blocks.py"],
    }
    return {name: every[name] for name in ["C", *built]}


def main():
    with harness.scratch() as scratch:
        results = harness.interleave({name: functools.partial(measure, *command)
                                      for name, command in commands(scratch).items()})
    python = results.pop("Python", None)
    harness.table("Bindings: recursive fib, no counters, ns a transition", ["Language", *SUMMARIES],
                  [[name, *(figures["fib", summary] for summary in SUMMARIES)]
                   for name, figures in results.items()])

    def block(case, summary):
        return python[case, summary] - python["loop", summary]

    if python:
        labels = {"empty": "with on an empty Python class"} | {
            case: f"`{text}`" for case, text in BLOCKS.items()}
        harness.table("Python: ns for one block, which is two transitions", ["Block", *SUMMARIES],
                      [[label, *(block(case, summary) for summary in SUMMARIES)]
                       for case, label in labels.items()])
    for summary in SUMMARIES:
        c_ns = results["C"]["fib", summary]
        harness.targets(f"Bindings: targets, by the {summary} repeat", [
            *(harness.at_most(f"{name} / C", results[name]["fib", summary] / c_ns
                              if name in results else None, limit)
              for name, limit in LIMITS.items()),
            *(harness.at_most(f"`{text}` / empty with",
                              python and block(case, summary) / block("empty", summary), 1.5)
              for case, text in BLOCKS.items())])
    if python:
        overhead.main()
