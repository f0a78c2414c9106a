"""How finishing a job scales with its ranks: together at done, and afterwards by `recover`."""

import functools
import shutil
import sys

import harness
import product

sys.path.append(str(product.SOURCE / "tests/mpi"))
import jobs  # noqa: E402

CALLS = 5_000_000
SIMULATED_CALLS = 10_000
SIMULATED_RANKS = [250, 500, 1000]


def finish(ranks, *opening):
    mpi = jobs.OWN
    with harness.scratch() as folder:
        printed = jobs.run(folder, *mpi.launch(ranks), mpi.program("scenario"), *opening,
                           f"call=work,{CALLS}", "meet", "0:time=began", "done", "meet",
                           "0:time=ended", events="none", run_id="bench").stdout
        calls = sum(product.rows_by_phase(anchor)["work"]["calls"]
                    for anchor in folder.glob("*/traces.otf2"))
    assert calls == ranks * CALLS
    times = dict(word.split("=") for word in printed.split())
    return {"ms": 1000 * (float(times["ended"]) - float(times["began"]))}


def measure_finishing():
    if jobs.obstacle(jobs.OWN):
        return None
    results = harness.interleave({
        "1 rank": lambda: finish(1, "init=trace"),
        "2 ranks, together": lambda: finish(2, "init=trace"),
        "2 ranks, the last one out for both": lambda: finish(2, "plain=trace"),
        "2 unrelated ranks at once (the floor)":
            lambda: finish(2, "comm=halves", "0:init=a", "1:init=b")})
    alone = results["1 rank"]["ms"]
    harness.table(f"ppaml_tracer_done, after {2 * CALLS:,} transitions a rank",
                  ["Job", "ms", "Against 1 rank"],
                  [[name, case["ms"], f"{case['ms'] / alone:.2f}x"]
                   for name, case in results.items()])
    return results["2 ranks, together"]["ms"] / alone


def simulate(folder):
    """Runs the ranks one by one under Slurm's variables, and keeps the spool at each size. One more
    is expected, so that none finishes the run."""
    for rank in range(max(SIMULATED_RANKS)):
        launch = {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": str(max(SIMULATED_RANKS) + 1),
                  "SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0"}
        product.run(product.BUILD / "tests/mpi/rank", folder / "run", SIMULATED_CALLS,
                    env=product.environment(events="none") | launch)
        if rank + 1 in SIMULATED_RANKS:
            shutil.copytree(folder / "run", folder / str(rank + 1))


def recover(folder, ranks):
    copy = shutil.copytree(folder / str(ranks), folder / "copy")
    figures = harness.measure(product.PPAML_TRACE, "recover", copy)
    assert product.rows_by_phase(copy)["work"]["calls"] == ranks * SIMULATED_CALLS
    shutil.rmtree(copy)
    return figures


def measure_recovery():
    with harness.scratch() as folder:
        simulate(folder)
        results = harness.interleave({ranks: functools.partial(recover, folder, ranks)
                                      for ranks in SIMULATED_RANKS})
    per_rank = {ranks: 1e6 * case["seconds"] / ranks for ranks, case in results.items()}
    harness.table(f"ppaml-trace recover, of simulated ranks with {2 * SIMULATED_CALLS:,} "
                  "transitions each", ["Ranks", "ms", "µs a rank", "Peak MiB"],
                  [[ranks, 1000 * case["seconds"], per_rank[ranks], case["peak_mib"]]
                   for ranks, case in results.items()])
    fewest, most = min(SIMULATED_RANKS), max(SIMULATED_RANKS)
    return per_rank[most] / per_rank[fewest], results[most]["peak_mib"]


def main():
    together = measure_finishing()
    growth, peak = measure_recovery()
    harness.targets("MPI", [
        harness.at_most("Finishing 2 ranks, against 1", together, 1.3),
        harness.at_most("Recovery's time a rank, 1,000 ranks against 250", growth, 1.25),
        harness.at_most("Peak memory, recovering 1,000 ranks", peak, 128, " MiB")])
