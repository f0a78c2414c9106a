"""A plain program under a launcher's variables, one rank after another: none may wait."""

import os
import signal

import pytest

import product
from archives import calls_by_process, is_complete, of_ranks, properties

RANK = product.BUILD / "tests/mpi/rank"


def open_mpi(rank, ranks=3, key="1a-2b"):
    return {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": ranks, "PMIX_NAMESPACE": 40451,
            "OMPI_MCA_orte_precondition_transports": key}


def mpich(rank, ranks=3):
    return {"PMI_RANK": rank, "PMI_SIZE": ranks}


def slurm(rank, ranks=3, **more):
    return {"SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": ranks, "SLURM_JOB_ID": 7,
            "SLURM_STEP_ID": 0} | more


def slurm_pmix(rank, **more):
    return slurm(rank, PMIX_NAMESPACE="slurm.pmix.7.0", **more)


def open_mpi_in_batch_script(rank):
    """Rank 0 is on the script's node, and the others under daemons that srun started."""
    return open_mpi(rank) | (slurm(rank - 1, 2) if rank else {"SLURM_JOB_ID": 7, "SLURM_PROCID": 0})


def with_run_id(rank):
    return mpich(rank) | {"PPAMLTRACER_RUN_ID": "mine"}


def run(variables, *arguments, before=(), status=0):
    kept = {name: value for name, value in product.environment().items()
            if not name.startswith(("SLURM_", "PMI", "OMPI_", "PALS_", "FLUX_"))}
    return product.run(*before, RANK, *arguments, status=status,
                       env=kept | {name: str(value) for name, value in variables.items()})


@pytest.mark.parametrize("launcher",
                         [open_mpi, slurm, slurm_pmix, open_mpi_in_batch_script, with_run_id])
def test_the_last_rank_finishes_one_trace(tmp_path, launcher):
    trace = tmp_path / "trace"
    for rank in 2, 0, 1:
        assert not (trace / "traces.otf2").exists()
        said = run(launcher(rank), trace, 10 + rank).stderr.splitlines()
        # None can know that others will come, unless a run_id promises them.
        waits = rank != 1 and launcher is not with_run_id
        assert ["waits for ranks" in line for line in said] == [True] * waits
    assert calls_by_process(trace) == of_ranks({rank: {"work": 10 + rank} for rank in range(3)})
    assert is_complete(trace)
    assert list(tmp_path.iterdir()) == [trace]


@pytest.mark.parametrize("first, second", [
    (open_mpi, lambda rank: open_mpi(rank, key="3c-4d")),
    (slurm, lambda rank: slurm(rank, SLURM_JOB_ID=8)),
    (slurm, lambda rank: slurm(rank, SLURM_STEP_ID=1)),
    (slurm, lambda rank: slurm(rank, SLURM_RESTART_COUNT=1)),
    (slurm_pmix, lambda rank: slurm_pmix(rank, SLURM_RESTART_COUNT=1)),
], ids=["same namespace", "job", "step", "requeued", "requeued with PMIx"])
def test_the_next_job_does_not_join_one_that_died(tmp_path, first, second):
    trace = tmp_path / "trace"
    run(first(0), trace, 5, "die", status=-signal.SIGKILL)
    for rank in range(3):
        run(second(rank), trace, 7)
    assert calls_by_process(tmp_path / "trace.1") == of_ranks({r: {"work": 7} for r in range(3)})
    product.ppaml_trace("recover", trace)
    assert calls_by_process(trace) == of_ranks({0: {"work": 5}})


def test_recover_names_the_missing_ranks(tmp_path):
    trace = tmp_path / "trace"
    for rank in 1, 2, 6:
        run(slurm(rank, 8), trace, rank)
    assert "missing ranks: 0,3-5,7" in product.ppaml_trace("recover", trace).stderr
    assert properties(trace)["MISSING_RANKS"] == "0,3-5,7"
    assert not is_complete(trace)
    assert calls_by_process(trace) == of_ranks({rank: {"work": rank} for rank in (1, 2, 6)})


@pytest.mark.parametrize("around", [{}, slurm(0, 1)], ids=["alone", "in srun's shell"])
def test_ranks_of_a_nameless_job_each_keep_a_trace(tmp_path, around):
    said = [run(mpich(rank, 4) | around, tmp_path / "trace", 1 + rank).stderr for rank in range(4)]
    assert "`ppaml-trace record -- mpirun" in said[0] and said[1:] == ["", "", ""]
    for rank, name in enumerate(["trace", "trace.rank1", "trace.rank2", "trace.rank3"]):
        assert calls_by_process(tmp_path / name) == of_ranks({rank: {"work": 1 + rank}})


def test_a_record_for_each_rank(tmp_path):
    record = [product.PPAML_TRACE, "record", "-o"]
    for rank in range(3):
        run(slurm(rank), "unused", 4, before=[*record, tmp_path / "named", "--"])
    assert calls_by_process(tmp_path / "named") == of_ranks({r: {"work": 4} for r in range(3)})
    run(mpich(1), "unused", 4, before=[*record, tmp_path / "nameless", "--"])
    assert calls_by_process(tmp_path / "nameless") == of_ranks({1: {"work": 4}})


@pytest.mark.parametrize("variables", [
    {"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "SLURM_NTASKS": 4},
    mpich(3, 3), mpich(-1), mpich(""), mpich("1x"), mpich(0, 1 << 40)], ids=str)
def test_what_is_no_rank_runs_alone(tmp_path, variables):
    run(variables, tmp_path / "trace", 2)
    assert calls_by_process(tmp_path / "trace") == {"Process 0": {"work": 2}}


def pals(rank, job="9f-1"):
    return {"PALS_RANKID": rank, "PALS_APID": job}


def pmix(rank, job="prterun-a-1@1"):
    return {"PMIX_RANK": rank, "PMIX_NAMESPACE": job}


def flux(rank, job="f2Kx"):
    return {"FLUX_TASK_RANK": rank, "FLUX_JOB_ID": job}


@pytest.mark.parametrize("launcher", [pals, pmix, flux])
def test_ranks_with_no_size_leave_one_spool_for_a_reader(tmp_path, launcher):
    said = [run(launcher(rank), tmp_path / "trace", 1 + rank).stderr for rank in range(4)]
    assert "does not say how many ranks" in said[0] and said[1:] == ["", "", ""]
    assert os.listdir(tmp_path) == ["trace"]
    product.ppaml_trace("report", tmp_path / "trace")
    assert calls_by_process(tmp_path / "trace") == of_ranks({r: {"work": 1 + r} for r in range(4)})


@pytest.mark.parametrize("launcher", [pals, pmix, flux])
def test_a_late_rank_does_not_rotate_the_trace_of_its_own_job(tmp_path, launcher):
    run(launcher(0), tmp_path / "trace", 1)
    product.ppaml_trace("report", tmp_path / "trace")
    assert "an earlier trace of this job" in run(launcher(1), tmp_path / "trace", 2).stderr
    assert sorted(os.listdir(tmp_path)) == ["trace", "trace.1"]
    run(launcher(0, job="next"), tmp_path / "trace", 3)
    assert calls_by_process(tmp_path / "trace.old") == of_ranks({0: {"work": 1}})


def test_programs_typed_into_a_shell_of_srun_are_runs_of_their_own(tmp_path):
    for calls in 1, 2:
        shell = slurm(0, 4, SLURM_PTY_PORT=40001) | mpich(0, 4)
        assert run(shell, tmp_path / "trace", calls).stderr == ""
    assert calls_by_process(tmp_path / "trace.old") == {"Process 0": {"work": 1}}
    assert calls_by_process(tmp_path / "trace") == {"Process 0": {"work": 2}}
