"""One trace, whatever locks the file system has; and no long or silent wait for one."""

import contextlib
import errno
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import otf2_print
import product
import pytest

RANK = product.BUILD / "tests/mpi/rank"
ARCHIVE = ["traces", "traces.def", "traces.otf2"]
FILE_SYSTEMS = {
    "GPFS": {},
    "Lustre without flock": {"FLOCK_ERRNO": errno.ENOSYS, "FCNTL_ERRNO": errno.ENOSYS},
    "DVS": {"FLOCK_ERRNO": 524},
    "NFS without its lock daemon": {"FLOCK_ERRNO": errno.ENOLCK, "FCNTL_ERRNO": errno.ENOLCK}}
on_each_file_system = pytest.mark.parametrize("locks", FILE_SYSTEMS.values(), ids=FILE_SYSTEMS)


def environment(locks, host=0, **variables):
    mock = {"LD_PRELOAD": product.BUILD / "tests/cluster/.libs/odd_locks.so", "HOST": host,
            "ASAN_OPTIONS": "verify_asan_link_order=0"}
    return product.environment(events="none") | {
        name: str(value) for name, value in (mock | locks | variables).items()}


@on_each_file_system
def test_one_process_is_traced_and_its_reruns_rotate(tmp_path, locks):
    for calls in 1, 2, 3:
        assert product.run(RANK, tmp_path / "t", calls, env=environment(locks)).stderr == ""
    assert sorted(os.listdir(tmp_path)) == ["t", "t.old"]
    assert sorted(os.listdir(tmp_path / "t")) == ARCHIVE
    assert [otf2_print.calls(tmp_path / name) for name in ("t", "t.old")] == [
        {"work": 3}, {"work": 2}]


@on_each_file_system
def test_a_dead_run_is_known_as_dead_on_its_own_host(tmp_path, locks):
    product.run(RANK, tmp_path / "t", 5, "die", env=environment(locks), status=-signal.SIGKILL)
    said = product.ppaml_trace("report", tmp_path / "t", env=environment(locks, host=1)).stderr
    assert "may still be going" in said
    said = product.ppaml_trace("report", tmp_path / "t", env=environment(locks)).stderr
    assert "recovered it" in said and otf2_print.calls(tmp_path / "t") == {"work": 5}


@on_each_file_system
def test_jobs_of_four_hosts_each_end_as_one_trace(tmp_path, locks):
    def run_rank(job, rank):
        env = environment(locks, host=rank // 2, SLURM_PROCID=rank, SLURM_STEP_NUM_TASKS=8,
                          SLURM_JOB_ID=job, SLURM_STEP_ID=0)
        product.run(RANK, tmp_path / "t", job, env=env)

    with ThreadPoolExecutor(8) as pool:
        for job in range(1, 1 + product.volume(12, 100)):
            list(pool.map(run_rank, [job] * 8, range(8)))
            assert sorted(os.listdir(tmp_path)) == ["t", "t.old"][:job]
            assert sorted(os.listdir(tmp_path / "t")) == ARCHIVE
            assert otf2_print.calls(tmp_path / "t") == {"work": 8 * job}


@contextlib.contextmanager
def stopped_while_finishing(trace):
    product.need_program("strace", "strace")
    stop = ["strace", "-o", "/dev/null", "-E", "ASAN_OPTIONS=detect_leaks=0",
            "-e", "trace=/^rename", "-e", "inject=/^rename:signal=STOP:when=1"]
    with subprocess.Popen([*stop, RANK, trace, "7"], env=product.environment(),
                          start_new_session=True) as finisher:
        try:
            product.wait_until((trace / "traces").exists, "the finish to stop")
            yield
        finally:
            for _ in product.polling("the finish to end"):
                if finisher.poll() is not None:
                    break
                os.killpg(finisher.pid, signal.SIGCONT)
    assert finisher.returncode == 0


def test_init_does_not_wait_for_another_runs_finish(tmp_path):
    with stopped_while_finishing(tmp_path / "t"):
        said = product.run(RANK, tmp_path / "t", 3, timeout=100).stderr
        assert "is being finished by another process" in said
    assert [otf2_print.calls(tmp_path / name) for name in ("t", "t.1")] == [
        {"work": 7}, {"work": 3}]


def test_a_reader_that_waits_says_so(tmp_path):
    with stopped_while_finishing(tmp_path / "t"):
        reader = subprocess.Popen([product.PPAML_TRACE, "report", tmp_path / "t"], text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        assert "waiting for another process" in reader.stderr.readline()
    assert "work" in reader.communicate(timeout=120)[0] and reader.returncode == 0


@pytest.mark.parametrize("age, synced", [(0, False), (11, True)])
def test_the_archive_of_a_long_run_is_synced_before_its_spool_goes(tmp_path, age, synced):
    product.need_program("strace", "strace")
    product.run(RANK, tmp_path / "t", 5, "die", status=-signal.SIGKILL)
    process_file, = (tmp_path / "t/spool").glob("*.process")
    header = bytearray(process_file.read_bytes())
    started_ns = int.from_bytes(header[16:24], "little") - (age * 10**9 if age else -10**12)
    header[16:24] = started_ns.to_bytes(8, "little")
    process_file.write_bytes(header)
    product.run("strace", "-y", "-o", tmp_path / "calls", "-E", "ASAN_OPTIONS=detect_leaks=0",
                "-e", "trace=fsync,/^rename", product.PPAML_TRACE, "recover", tmp_path / "t")
    before, spent, _ = (tmp_path / "calls").read_text().partition("spool.spent")
    files = {Path(line.split("<")[1].split(">")[0]).name
             for line in before.splitlines() if line.startswith("fsync")}
    assert spent and files == ({"0.evt", "0.def", "staging", "t", *ARCHIVE} if synced else set())
