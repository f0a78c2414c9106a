"""What the short forms cost beside a handle, and with no tracer."""

import functools
import statistics

import harness
import product

TURNS = 15
FORMS = {"region": ("`PPAML_REGION`", 1.05), "begin": ("`ppaml_begin`, `ppaml_end`", 1.6),
         "span": ("A span's begin or end", 1.6), "add": ("`ppaml_add`", 1)}


def run(traces):
    harness.warm_memory(200 * 2**20)
    with harness.scratch() as folder:
        figures = harness.measure(harness.program("named/forms"), env=product.environment(
            output=folder / "trace" if traces else ""))
    return {form: statistics.median(figures[f"{form}:{turn}"] for turn in range(TURNS))
            for form in ["empty", "handle", *FORMS]}


def main():
    results = harness.interleave({traces: functools.partial(run, traces)
                                  for traces in (True, False)})
    on, off = results[True], results[False]
    harness.targets(f"The short forms / a handle's start or stop ({on['handle']:.1f} ns)", [
        harness.at_most(name, on[form] / on["handle"], limit)
        for form, (name, limit) in FORMS.items()])
    harness.targets(f"With no tracer / an empty library call ({off['empty']:.2f} ns)", [
        harness.at_most(name, off[form] / off["empty"], 1.5) for form, (name, _) in FORMS.items()])
