"""A full disk, a quota or a file-size limit stops the recording, and not the program."""

import os
import shutil

import product
import pytest
from driving import KILLED, drive, is_finished, listing, recover, tampering
from reading import Trace, transitions


def calls(count):
    return f"repeat={count} +a -a end"


def assert_ran_on_and_done_failed(result, cause):
    assert result.stdout.startswith("done gave 1: ") and result.stdout.endswith("alive\n")
    assert len(result.stderr.splitlines()) == 1 and cause in result.stderr.lower()


def assert_all_are_kept_or_counted(folder, made):
    trace = Trace(folder, events=False)
    kept = sum(transitions(folder).values())
    assert 0 < kept < made
    assert kept + trace.total("dropped") == made
    assert not trace.complete and any(process.get("drop_cause") for process in trace.processes)


def assert_totals_go_on(folder, made):
    assert_all_are_kept_or_counted(folder, made)
    report = product.report(folder)
    assert (report["totals_complete"], report["timeline_complete"]) == (True, False)
    assert 2 * report["trace"]["calls"] == made


@pytest.mark.parametrize("threads, events", [(1, "none"), (1, "auto"), (4, "none")])
def test_recording_stops_while_the_finished_trace_still_fits(disk, threads, events):
    result = drive(f"init=trace +a -a repeat={threads} thread {calls(400000 // threads)} end end "
                   "join done say=alive", under=disk.inside, events=events)
    assert_ran_on_and_done_failed(result, "disk")
    assert is_finished(disk.path / "trace")
    assert_totals_go_on(disk.path / "trace", 800002)


def test_processes_share_the_room(disk):
    drive(f"init=trace repeat=3 fork {calls(150000)} end end {calls(150000)} reap done",
          under=disk.inside, events="none")
    assert is_finished(disk.path / "trace")
    assert_totals_go_on(disk.path / "trace", 1200000)


def test_disk_filled_by_another_while_recording(disk):
    result = drive(f"init=trace {calls(100)} fill=ballast {calls(100000)} thread {calls(10)} end "
                   "join done say=alive", under=disk.inside)
    assert_ran_on_and_done_failed(result, "disk")
    assert "recover" in result.stderr
    disk.ppaml_trace("recover", "trace", status=2)
    (disk.path / "ballast").unlink()
    disk.ppaml_trace("recover", "trace")
    assert_all_are_kept_or_counted(disk.path / "trace", 200220)


@pytest.mark.parametrize("count", [10, 30000])
def test_disk_full_at_done(disk, count):
    result = drive(f"init=trace {calls(count)} fill=ballast done say=alive", under=disk.inside,
                   events="none")
    assert_ran_on_and_done_failed(result, "recover")
    (disk.path / "ballast").unlink()
    disk.ppaml_trace("recover", "trace")
    assert transitions(disk.path / "trace") == {"a": 2 * count}
    assert Trace(disk.path / "trace", events=False).complete


@pytest.mark.parametrize("script", ["fork +b -b end reap", "thread +b -b end join"])
def test_disk_full_at_a_fork_or_at_a_threads_first_call(disk, script):
    result = drive(f"init=trace +a -a fill=ballast {script} done say=alive", under=disk.inside)
    assert_ran_on_and_done_failed(result, "disk")
    (disk.path / "ballast").unlink()
    disk.ppaml_trace("recover", "trace")
    trace = Trace(disk.path / "trace")
    assert trace.scripts() == ["+a -a"]
    assert trace.total("dropped") and not trace.complete


def test_disk_full_at_init(disk):
    result = drive("fill=ballast init=trace +a -a done say=alive", under=disk.inside)
    assert result.stdout.startswith("init gave 2: ") and result.stdout.endswith("\nalive\n")
    assert len(result.stderr.splitlines()) == 1
    (disk.path / "ballast").unlink()
    assert drive("init=trace +a -a", under=disk.inside).stderr == ""
    assert transitions(disk.path / "trace") == {"a": 2}


def test_recover_fails_cleanly_at_every_shortage_of_room(disk):
    disk.remount("size=64m")
    drive(f"init=trace {calls(500000)} kill", under=disk.inside, status=KILLED, events="none")
    for mebibytes in range(5, 64, 2):
        disk.remount(f"size={mebibytes}m")
        result = disk.ppaml_trace("recover", "trace", status=None)
        if result.returncode == 0:
            break
        assert result.returncode == 2 and len(result.stderr.splitlines()) == 1, result.stderr
    assert mebibytes > 8
    assert transitions(disk.path / "trace") == {"a": 1000000}


@pytest.mark.parametrize("keep", ["64M"] if product.SANITIZER else ["all", "64M"])
def test_a_full_disk_at_any_write_of_the_finish_keeps_the_spool(keep):
    """On one core, as strace counts each thread's calls apart and would fail the message too."""
    one_core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    drive(f"init=spooled thread +b -b end join {calls(60000)} kill", status=KILLED, events="none",
          keep=keep)
    failures = 0
    for call in "write", "pwrite64":
        for nth in range(1, 100):
            shutil.rmtree("trace", ignore_errors=True)
            shutil.copytree("spooled", "trace")
            result = product.run(*one_core, *tampering(call, f"error=ENOSPC:when={nth}"),
                                 product.PPAML_TRACE, "recover", "trace", status=None)
            if result.returncode:
                assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
                assert "spool" in listing("trace") and "traces.otf2" not in listing("trace")
                recover()
            assert transitions() == {"a": 120000, "b": 2}
            failures += result.returncode != 0
            if not result.returncode and nth > 1:  # the first may be a sanitizer's own
                break
    assert failures >= 6  # each thread's two files, the definitions and the anchor


def test_quota():
    result = drive(f"init=trace {calls(100000)} done say=alive", events="none",
                   under=tampering("/^pwritev", "error=EDQUOT:when=6+"))
    assert_ran_on_and_done_failed(result, "quota")
    recover()
    assert_all_are_kept_or_counted("trace", 200000)


@pytest.mark.parametrize("limit", [100_000, 1_000_000, 5_000_000])
def test_file_size_limit_while_recording(limit):
    result = drive(f"init=trace {calls(300000)} done say=alive", events="none",
                   under=["prlimit", f"--fsize={limit}"])
    # Slow calls make longer records, and then the totals meet the limit too, with a second notice.
    first, *second = result.stderr.splitlines()
    assert ["recording stopped" in line for line in second] in ([], [True])
    assert not (second and product.report("trace")["totals_complete"])
    result.stderr = first
    assert_ran_on_and_done_failed(result, "ulimit -f")
    assert is_finished()
    assert_all_are_kept_or_counted("trace", 600000)


@pytest.mark.parametrize("limit", [100_000, 500_000])
def test_file_size_limit_leaves_a_summary_whole(limit):
    drive(f"init=trace {calls(600000)} done", events="none", keep="summary",
          under=["prlimit", f"--fsize={limit}"])
    assert product.rows_by_phase("trace")["a"]["calls"] == 600000


def test_file_size_limit_below_one_buffer():
    result = drive("init=trace +a -a done say=alive", under=["prlimit", "--fsize=1000"])
    assert result.stdout.startswith("init gave 2: ") and result.stdout.endswith("\nalive\n")
    assert "ulimit -f" in result.stderr


@pytest.mark.parametrize("limit", [1, 100_000, 5_000_000])
def test_file_size_limit_while_finishing(limit):
    drive(f"init=trace {calls(350000)} kill", status=KILLED, events="none")
    result = product.run("prlimit", f"--fsize={limit}", product.PPAML_TRACE, "recover", "trace",
                         status=2)
    assert "ulimit -f" in result.stderr
    recover()
    assert transitions() == {"a": 700000}
