"""ppaml_tracer_init_mpi with ranks that differ, fail or die. A job can run many tracers in turn,
which saves the time of launching it."""

import errno
import re
import struct
import time

import otf2
import pytest

import jobs
import product
from archives import calls_by_process, is_complete, of_ranks, properties

RANKS = 3
FINE = (0, "")
WORK = ["call=work,5", "done"]
ALL_WORKED = of_ranks({rank: {"work": 5} for rank in range(RANKS)})


def with_setting(ranks, setting, default, *steps):
    name = "PPAMLTRACER_" + setting.partition("=")[0]
    return [*(f"{rank}:set=PPAMLTRACER_{setting}" for rank in ranks), *steps,
            f"set={name}={default}"]


def on_small_disk(name, *before_done):
    """The disk exists only inside the job, so the trace is copied off it."""
    return [f"0:shell=mkdir disk-{name} && mount -t tmpfs -o size=16m tmpfs disk-{name}", "meet",
            f"init=disk-{name}/trace", "call=work,20000", "meet", *before_done, "meet", "done",
            f"0:shell=cp -a disk-{name}/trace {name}"]


def fill(name, spare):
    return (f"0:shell=cd disk-{name} && head -c {spare} /dev/zero >spare && "
            "{ cat /dev/zero >filler 2>/dev/null; rm spare; }")


# Each has one init and one done, and leaves its trace under its own name.
CASES = {
    "differing": ["0:set=PPAMLTRACER_EVENTS=none", "1:set=PPAMLTRACER_EVENTS=page-faults",
                  "2:set=PPAMLTRACER_EVENTS=task-clock,page-faults", "init=differing",
                  "0:call=a,1", "0:call=b,2", "1:call=b,3", "1:call=c,4", "1:call=a,5", "done",
                  "set=PPAMLTRACER_EVENTS=none"],
    "first-off": with_setting([0], "ENABLE=off", "on", "init=first-off", *WORK),
    "all-off": with_setting(range(RANKS), "ENABLE=off", "on", "init=all-off", *WORK),
    "bad-setting": with_setting([1], "STRICT=maybe", "off", "init=bad-setting", *WORK),
    "bad-path": ["0:init=bad-path", "1:init=bad-path", "2:init=/dev/null/trace", *WORK],
    "apart": ["0:init=apart", "1:init=apart", "2:init=elsewhere", *WORK],
    "null": ["comm=null", "init=null", *WORK, "comm=world"],
    "inter": ["comm=inter", "init=inter", *WORK, "comm=world"],
    "halves": ["comm=halves", "init=halves", "meet", *WORK, "comm=world"],
    "forked": ["init=forked", "1:fork", *WORK],
    "outlived": ["init=outlived", "1:fork=late", *WORK, "1:release"],
    "dropped": ["init=dropped", "1:limit=1000000", "1:call=work,1000000", "1:limit", *WORK],
    "cut-short": ["init=cut-short", "call=work,500000", "1:limit=1000000", "done", "limit"],
    "no-definitions": ["init=no-definitions", "call=work,5", "0:limit=600", "done", "limit"],
    "full": on_small_disk("full", fill("full", 0)),
    "filling": on_small_disk("filling", fill("filling", 600000)),
    "late": ["init=late", "call=work,5", "finalize", "done"],
    "finalized": ["init=finalized", *WORK],
}


class Job:
    def __init__(self, mpi, folder):
        self.folder = folder
        self.stderr, results = jobs.scenario(mpi, folder, RANKS, *sum(CASES.values(), []))
        self.inits, self.dones = ({case: [of_rank[2 * i + step] for of_rank in results]
                                   for i, case in enumerate(CASES)} for step in (0, 1))

    def succeeded(self, case):
        return self.inits[case] == self.dones[case] == [FINE] * RANKS

    def calls(self, case):
        return calls_by_process(self.folder / case)

    def recovered(self, case):
        assert not (self.folder / case / "traces.otf2").exists()
        product.ppaml_trace("recover", self.folder / case)
        return self.calls(case)


@pytest.fixture(scope="module")
def job(mpi, tmp_path_factory):
    return Job(mpi, tmp_path_factory.mktemp("team"))


def agreed(results):
    assert len(set(results)) == 1
    return results[0]


def test_ranks_may_differ_in_phases_and_counters(job):
    assert job.succeeded("differing")
    assert job.calls("differing") == of_ranks(
        {0: {"a": 1, "b": 2}, 1: {"a": 5, "b": 3, "c": 4}, 2: {}})
    with otf2.reader.open(str(job.folder / "differing/traces.otf2")) as reader:
        assert sorted(region.name for region in reader.definitions.regions) == ["a", "b", "c"]
        counted = {(location.group.name, member.name) for location, event in reader.events
                   if isinstance(event, otf2.events.Metric) for member in event.metric.members}
    assert counted == {("MPI Rank 1", "page-faults")}
    assert is_complete(job.folder / "differing")


def test_ranks_may_be_off(job):
    assert job.succeeded("first-off") and job.succeeded("all-off")
    assert job.calls("first-off") == of_ranks({1: {"work": 5}, 2: {"work": 5}})
    assert not (job.folder / "all-off").exists()


@pytest.mark.parametrize("case, rank, code, cause", [
    ("bad-setting", 1, errno.EINVAL, "maybe"), ("bad-path", 2, errno.ENOTDIR, "/dev/null/trace")])
def test_all_hear_of_a_failed_init_and_the_others_record(job, case, rank, code, cause):
    result, message = agreed(job.inits[case])
    assert result == -code and message.startswith(f"rank {rank}: ") and cause in message
    assert job.dones[case] == [FINE] * RANKS
    assert job.calls(case) == of_ranks({r: {"work": 5} for r in range(RANKS) if r != rank})
    assert properties(job.folder / case)["MISSING_RANKS"] == str(rank)


def test_folders_that_are_apart_can_be_joined_afterwards(job):
    assert job.stderr.count("cannot see the files of rank 2") == 2  # at init, and at done
    assert agreed([result for result, _ in job.dones["apart"]]) == 1
    product.run("cp", "-R", job.folder / "elsewhere/spool", job.folder / "apart")
    assert job.recovered("apart") == ALL_WORKED


@pytest.mark.parametrize("case, cause", [("null", "null"), ("inter", "intercommunicator"),
                                         ("finalized", "MPI is not running")])
def test_an_unusable_communicator_is_refused(job, case, cause):
    result, message = agreed(job.inits[case])
    assert result == -errno.EINVAL and cause in message
    assert job.dones[case] == [FINE] * RANKS and not (job.folder / case).exists()


def test_two_communicators_write_two_traces(job):
    assert job.succeeded("halves")
    assert sorted((job.calls("halves"), job.calls("halves.1")), key=len) == [
        of_ranks({rank: {"work": 5} for rank in range(ranks)}) for ranks in (1, 2)]


@pytest.mark.parametrize("case", ["forked", "outlived"])
def test_a_forked_child_is_in_the_trace(job, case):
    assert job.succeeded(case)
    assert job.calls(case) == ALL_WORKED | {"MPI Rank 1, process 1": {"child": 3}}


def test_all_hear_of_dropped_calls_and_the_trace_is_written(job):
    result, message = agreed(job.dones["dropped"])
    assert result == 1 and message.startswith("rank 1: ") and "ulimit -f" in message
    calls = job.calls("dropped")
    assert calls["MPI Rank 0"] == calls["MPI Rank 2"] == {"work": 5}
    assert 0 < calls["MPI Rank 1"]["work"] < 1000000
    assert not is_complete(job.folder / "dropped")


@pytest.mark.parametrize("case, cause, calls", [
    ("cut-short", "^rank 1: .*ulimit -f", 500000), ("no-definitions", "^rank 0: .*ulimit -f", 5),
    ("full", "disk is full", 20000), ("filling", "disk is full", 20000)])
def test_a_failed_finish_hangs_nobody_and_loses_nothing(job, case, cause, calls):
    result, message = agreed(job.dones[case])
    assert result == 1 and re.search(cause, message) and "ppaml-trace recover" in message
    product.ppaml_trace("recover", job.folder / case)
    assert {row["process"]: row["calls"]
            for row in product.report(job.folder / case, "--by", "process")["rows"]
            } == of_ranks(dict.fromkeys(range(RANKS), calls))
    assert is_complete(job.folder / case)


def test_done_after_finalize_only_seals(job):
    assert job.succeeded("late") and job.stderr.count("came after MPI_Finalize") == 1
    assert job.recovered("late") == ALL_WORKED
    assert is_complete(job.folder / "late")


def test_record_finishes_what_ranks_seal_by_done_or_at_exit(mpi, tmp_path):
    stderr = jobs.run(tmp_path, product.PPAML_TRACE, "record", "--", *mpi.launch(2),
                      mpi.program("scenario"), "init=unused", *WORK, "init=unused",
                      "call=more,2").stderr
    assert "ppamltracer" not in stderr
    assert calls_by_process(tmp_path / "trace") == of_ranks(
        {0: {"work": 5}, 1: {"work": 5}, "0, process 1": {"more": 2}, "1, process 1": {"more": 2}})
    assert is_complete(tmp_path / "trace")


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("route, victim", [("init", "1"), ("init", "all"), ("plain", "1"),
                                           ("plain", "all")])
def test_a_kill_loses_no_acknowledged_transition(mpi, tmp_path, route, victim):
    name_the_job = ["set=PPAMLTRACER_RUN_ID=1"] * (route == "plain" and not mpi.is_open_mpi)
    with jobs.start(tmp_path, *mpi.launch(RANKS), mpi.program("scenario"), *name_the_job,
                    route + "=trace", "kill=" + victim) as launcher:
        try:
            wait_until((tmp_path / "ready").exists if victim == "all" else launcher.poll)
        finally:
            launcher.kill()
    trace = tmp_path / "trace"
    wait_until(lambda: product.ppaml_trace("recover", trace, status=None).returncode == 0)

    assert len(calls_by_process(trace)) == RANKS and not is_complete(trace)
    for row in product.report(trace, "--by", "process")["rows"]:
        rank = row["process"].split()[-1]
        acknowledged, = struct.unpack("l", (tmp_path / f"acknowledged.{rank}").read_bytes())
        # One more may have been stored, and not yet acknowledged.
        assert 39999 <= acknowledged <= 2 * row["calls"] - row["unfinished"] <= acknowledged + 1
