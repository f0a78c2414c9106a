"""What it costs to read a counter set, beside PAPI_read of the same events."""

import harness
import product

OURS, PAPI = "ppaml_counters_read, once for each event", "PAPI_read"


def main() -> None:
    programs = {OURS: (harness.program("counters/reads"), 5_000_000)}
    papi = harness.program("counters/papi_reads")
    if papi and product.run(papi, status=None).returncode == 0:
        programs[PAPI] = papi, 200_000
    else:
        print("skipped: PAPI is not installed, or cannot count here")
    medians = harness.interleave({name: lambda command=command: harness.measure(*command)
                                  for name, command in programs.items()})
    harness.table("Reading task-clock and page-faults", ["Call", "ns for both"],
                  [[name, figures["ns"]] for name, figures in medians.items()])
    gain = medians[PAPI]["ns"] / medians[OURS]["ns"] if PAPI in medians else None
    harness.targets("Counter sets", [harness.at_least("Cheaper than PAPI_read", gain, 20)])
