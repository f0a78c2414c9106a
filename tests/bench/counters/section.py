"""What it costs to read a counter set, beside PAPI_read of the same events."""

import harness

OURS, PAPI = "ppaml_counters_read, once for each event", "PAPI_read"


def main() -> None:
    programs = {OURS: (harness.program("counters/reads"), 5_000_000),
                PAPI: (harness.program("counters/papi_reads"), 200_000)}
    medians = harness.interleave({name: lambda command=command: harness.measure(*command)
                                  for name, command in programs.items() if command[0]})
    harness.table("Reading task-clock and page-faults", ["Call", "ns for both"],
                  [[name, figures["ns"]] for name, figures in medians.items()])
    gain = medians[PAPI]["ns"] / medians[OURS]["ns"] if PAPI in medians else None
    harness.targets("Counter sets", [harness.at_least("Cheaper than PAPI_read", gain, 20)])
