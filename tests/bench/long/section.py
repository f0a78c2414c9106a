"""A run of 300 million transitions. It needs 9 GB of disk, so it runs only when named."""

import harness
import product
from recording import section as recording

OPTIONAL = True


def main():
    run = recording.workload("ours", 91, env=product.environment(events=recording.SOFTWARE))()
    harness.targets(
        f"{run['transitions'] / 1e6:.0f} million transitions with two counters, recorded and "
        f"finished in {run['seconds']:.0f} s",
        [harness.at_most("Peak memory", run["peak_mib"], 16, " MiB")])
