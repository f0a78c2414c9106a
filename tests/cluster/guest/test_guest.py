"""Runs on real NFS and under real Slurm, on the two hosts of an emulated guest. cases.sh makes the
runs, and these tests judge what it left. CLUSTER_CASES is a pattern for the cases to run."""

import os
import re
import shutil

import pytest

import otf2_print
import product

product.need_program("qemu-system-x86_64", "qemu-system-x86")
product.need_program("cpio", "cpio")
product.need_program("script", "bsdutils")
product.need_program("apt-get", "apt")
product.need_program("mpirun.openmpi", "openmpi-bin")
product.skip_unless(os.uname().machine == "x86_64", "needs x86-64, as the guest runs our /usr")
product.skip_unless((product.BUILD / "tests/cluster/guest/traced-mpi").exists(),
                    "needs a build with MPI")

HERE = product.SOURCE / "tests/cluster/guest"
RESULTS = product.BUILD / "tests/cluster/guest/results"
CASES = os.environ.get("CLUSTER_CASES", ".")
CALLS = 1000
ARCHIVE = ["traces", "traces.def", "traces.otf2"]
SERIAL = ["Process 0"]

pytestmark = pytest.mark.deadline(3000)
on_each_version = pytest.mark.parametrize("version", ["3", "4.2"])


@pytest.fixture(scope="module", autouse=True)
def guest():
    shutil.rmtree(RESULTS, ignore_errors=True)
    RESULTS.mkdir()
    product.run(HERE / "run-in-cluster-guest.sh", HERE / "cases.sh", product.BUILD, CASES,
                cwd=RESULTS, timeout=2900)


def names_in(folder):
    return sorted(os.listdir(folder))


def ranks(count):
    return [f"MPI Rank {rank}" for rank in range(count)]


class Step:
    """A step of a case: its exit status, its output, and the case's folder after it."""

    def __init__(self, case, version, name):
        if not re.search(CASES, f"{case}-{version}"):
            pytest.skip("left out by CLUSTER_CASES")
        self.folder = RESULTS / f"{case}-{version}" / name
        self.status = int(self.folder.with_suffix(".status").read_text())
        # `script` passes the end of its input on, which the terminal echoes.
        self.output = self.folder.with_suffix(".out").read_text().replace("^@", "")

    def assert_silent(self):
        """But for a rank that ends before another has begun, which says so."""
        assert (self.status, re.sub(r".* waits for ranks .*\n", "", self.output)) == (0, "")

    def assert_trace(self, name, phase, processes):
        """It is finished, and has all calls of `phase` by each of the processes, and no others."""
        trace = self.folder / name
        # A host may try to lock a trace that another is moving aside, and leave the files there.
        assert [file for file in names_in(trace)
                if not (name == "t.old" and file.startswith(".ppaml-lock"))] == ARCHIVE
        definitions = product.run("otf2-print", "-G", trace / "traces.otf2").stdout
        owners = re.findall(r'^LOCATION .* Group: "([^"]*)"', definitions, re.M)
        tally = otf2_print.Tally(trace)
        assert tally.enters == tally.leaves
        assert sorted((owners[location], its_phase, calls)
                      for (location, its_phase), calls in tally.enters_at.items()) == [
            (process, phase, CALLS) for process in processes]

    def assert_only(self, processes, latest, previous=None):
        assert names_in(self.folder) == (["t", "t.old"] if previous else ["t"])
        self.assert_trace("t", latest, processes)
        if previous:
            self.assert_trace("t.old", previous, processes)


@on_each_version
@pytest.mark.parametrize("case, processes", [
    ("serial", SERIAL), ("overlapping", ranks(2)), ("successive", ranks(2)),
    ("simultaneous", ranks(4)), ("record", ranks(4)), ("mpi", ranks(2))], ids=lambda value:
    value if isinstance(value, str) else len(value))
def test_a_rerun_leaves_its_whole_trace_and_the_one_before(case, processes, version):
    for previous, run in (None, "run1"), ("run1", "run2"), ("run2", "run3"):
        step = Step(case, version, run)
        step.assert_only(processes, run, previous)
        assert step.status == 0, step.output
        if case != "record":
            step.assert_silent()


@on_each_version
def test_a_job_killed_on_both_hosts_is_recovered_whole(version):
    assert Step("killed", version, "job").status == 128 + 9
    recover = Step("killed", version, "recover")
    assert recover.status == 0, recover.output
    recover.assert_only(ranks(2), "job")


@on_each_version
def test_a_live_run_is_left_alone_by_both_hosts(version):
    for host in "here", "there":
        recover = Step("live", version, f"recover-{host}")
        assert recover.status == 2 and "still" in recover.output
        assert "is left alone" in Step("live", version, f"run-{host}").output
    end = Step("live", version, "end")
    end.assert_silent()
    assert names_in(end.folder) == ["t", "t.1", "t.2"]
    end.assert_trace("t", "live", SERIAL)
    end.assert_trace("t.1", "here", SERIAL)
    end.assert_trace("t.2", "there", ranks(1))


@on_each_version
def test_a_dead_run_is_moved_aside_and_another_host_recovers_it(version):
    Step("dead", version, "next").assert_silent()
    recover = Step("dead", version, "recover")
    assert recover.status == 0, recover.output
    recover.assert_only(SERIAL, "next", "dead")


@on_each_version
def test_a_run_that_died_on_another_host_stays_until_it_is_recovered(version):
    assert "is left alone" in Step("dead-elsewhere", version, "next").output
    recover = Step("dead-elsewhere", version, "recover")
    assert recover.status == 0, recover.output
    assert names_in(recover.folder) == ["t", "t.1"]
    recover.assert_trace("t", "dead", ranks(1))
    recover.assert_trace("t.1", "next", SERIAL)


def test_programs_in_an_interactive_shell_are_separate_runs():
    step = Step("pty-serial", "4.2", "runs")
    step.assert_only(SERIAL, "second", "first")
    step.assert_silent()


@pytest.mark.parametrize("case, count", [("pty-srun", 4), ("pty-mpirun", 2), ("pty-job", 4)])
def test_a_job_with_a_terminal_or_started_from_one_is_one_run(case, count):
    step = Step(case, "4.2", "job")
    step.assert_only(ranks(count), "job")
    step.assert_silent()
