"""`recover`, and what the commands that read a trace do with a run that has no archive yet."""

import json
import os
import pty
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import product
import pytest
from driving import (KILLED, contents, drive, is_finished, listing, recover, release, running,
                     tampering)
from reading import Trace, transitions

DEAD = "init=trace +a +b -b kill"


def report(*under):
    """Gives the calls by phase, whether they are complete, and stderr."""
    os.makedirs("scratch", exist_ok=True)
    result = product.run(*under, product.PPAML_TRACE, "report", "trace", "--format", "json",
                         env=product.environment() | {"TMPDIR": os.path.abspath("scratch")})
    assert listing("scratch") == []
    answer = json.loads(result.stdout)
    return {row["phase"]: row["calls"] for row in answer["rows"]}, answer["complete"], result.stderr


@pytest.mark.parametrize("name", ["trace", "trace/", "trace/traces.otf2"])
def test_recover_is_safe_to_repeat(name):
    drive(DEAD, status=KILLED)
    assert "recovered trace/traces.otf2" in recover(name).stderr
    before = contents("trace")
    assert "already finished" in recover(name).stderr
    assert contents("trace") == before
    assert transitions() == {"a": 1, "b": 2}


def test_recover_after_the_folder_was_moved():
    drive(DEAD, status=KILLED)
    os.rename("trace", "moved")
    recover("moved")
    assert transitions("moved") == {"a": 1, "b": 2}


@pytest.mark.parametrize("name", ["missing", "empty", "mine", "mine/file"])
def test_recover_refuses_what_is_no_run(name):
    os.mkdir("empty")
    os.mkdir("mine")
    Path("mine/file").write_text("mine")
    before = contents(".")
    assert name in recover(name, status=2).stderr
    assert contents(".") == before


def test_recover_refuses_a_run_that_is_still_going():
    with running("init=trace +a say=ready listen -a") as program:
        assert "still going" in recover(status=2).stderr
        release(program)
    assert Trace().scripts() == ["+a -a"]


def test_recovers_and_readers_at_once():
    drive("init=trace repeat=50000 +a -a end kill", status=KILLED, events="none")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: product.ppaml_trace(name, "trace"), ["recover", "report"] * 3))
    assert is_finished() and transitions() == {"a": 100000}


@pytest.mark.parametrize("on_terminal", [True, False])
def test_recover_shows_progress_only_on_a_terminal(on_terminal):
    drive("init=trace repeat=100000 +a -a end kill", status=KILLED, events="none")
    reading, writing = pty.openpty() if on_terminal else os.pipe()
    slowly = tampering("/^mkdir", "delay_exit=600ms:when=1")
    subprocess.run([*slowly, product.PPAML_TRACE, "recover", "trace"], stderr=writing, check=True)
    os.close(writing)
    shown = b""
    for _ in product.polling("recover's last line"):
        shown += os.read(reading, 4096)
        if b"recovered" in shown:
            break
    os.close(reading)
    assert bool(re.match(rb"(\r[\w ]+ \[[# ]+\] +\d+%)+\r\x1b\[K", shown)) == on_terminal
    assert (b"%" in shown) == on_terminal


@pytest.mark.parametrize("command, status", [
    ("report", 0), ("check", 1), ("export --to csv -o out.csv", 0)])
def test_reader_finishes_a_dead_run_and_says_so(command, status):
    drive(DEAD, status=KILLED)
    assert "recovered it" in product.ppaml_trace(*command.split(), "trace", status=status).stderr
    assert is_finished() and transitions() == {"a": 1, "b": 2}


def test_snapshot_of_a_live_run_disturbs_nothing():
    with running("init=trace +a repeat=20000 +b -b end say=ready listen +c -c -a") as program:
        before = contents("trace")
        calls, complete, said = report()
        assert (calls.get("a"), calls.get("b"), calls.get("c", 0)) == (1, 20000, 0)
        assert not complete and "still going" in said and "snapshot" in said
        assert contents("trace") == before
        release(program)
    assert transitions() == {"a": 2, "b": 40000, "c": 2}


def test_snapshots_of_a_busy_run_are_sound_until_it_has_finished():
    script = "init=trace say=ready repeat=150 thread repeat=1000 +a -a end end join sleep=3 end"
    with running(script, events="none") as program:
        seen = 0
        for _ in product.polling("a snapshot with every call"):
            result = product.ppaml_trace("report", "trace", "--format", "json")
            assert "damage" not in result.stdout + result.stderr
            now = sum(row["calls"] for row in json.loads(result.stdout)["rows"])
            assert now >= seen
            seen = now
            if seen >= 150000:
                break
        release(program)
    assert transitions() == {"a": 300000}


def start_reader(*words):
    """As a process group of its own. Its stderr ends only once its children have ended too."""
    os.mkdir("scratch")
    return subprocess.Popen(["env", "--default-signal", *words], start_new_session=True,
                            env=product.environment() | {"TMPDIR": os.path.abspath("scratch")},
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_a_reader_of_a_live_run_writes_nothing_and_outlasts_the_spool():
    script = "init=trace repeat=3 thread repeat=40000 +a -a end arrive hang end end await=3"
    with running(f"{script} say=ready listen", events="none") as program:
        # It has more rows than a pipe holds, so it waits in its first lane.
        with start_reader(product.PPAML_TRACE, "export", "trace", "--to=csv", "-o-") as reader:
            first = reader.stdout.read(1)
            assert listing("scratch") == []
            release(program)
            assert is_finished()
            rows = (first + reader.stdout.read()).splitlines()
    assert (reader.returncode, len(rows)) == (0, 1 + 120000)


@pytest.mark.parametrize("words", [
    "report --format json", "report --by thread --by size --format json", "export --to csv -o -",
    "report --compensate --format json"])
def test_a_spool_reads_as_its_archive_does(words):
    threads = 10 if product.SANITIZER and "thread" not in words else 1010  # theirs start slowly
    drive(f"""init=trace +a +b -a -b -stray pause +c -c resume size=7 repeat=9000 +b +c +d -d -c -b
              end thread name=named touch=3 +c touch=5 -c +open end join fork +a -a end reap
              {"thread +a -a end join " * threads} +last kill""",
          status=KILLED, events="task-clock,page-faults", max_depth=2)
    member, = Path("trace/spool/live").iterdir()
    member.write_text("another-host")
    from_spool = product.ppaml_trace(*words.split(), "trace")
    assert "snapshot" in from_spool.stderr
    recover()
    from_archive = product.ppaml_trace(*words.split(), "trace")
    if "csv" in words:  # in the order of lanes, or of locations
        assert sorted(from_spool.stdout.splitlines()) == sorted(from_archive.stdout.splitlines())
        return
    # Only the spool's reader takes the process for one that may be running.
    answers = [json.loads(each.stdout) for each in (from_spool, from_archive)]
    for key in "rows", "mishaps", "counters":
        assert answers[0][key] == answers[1][key]


@pytest.mark.parametrize("command", ["export --to csv", "html"])
def test_reader_that_is_ended_leaves_no_draft_and_keeps_the_earlier_file(command):
    drive("init=trace +a -a")
    Path("out").write_text("earlier")
    with start_reader(*tampering("/^rename", "error=EINTR:signal=INT"),
                      product.PPAML_TRACE, *command.split(), "trace", "-o", "out") as reader:
        reader.communicate()
    assert reader.returncode == -signal.SIGINT
    assert listing() == ["out", "scratch", "trace"] and Path("out").read_text() == "earlier"


def test_snapshot_of_a_dead_run_on_a_read_only_disk(disk):
    drive(DEAD, under=disk.inside, status=KILLED)
    disk.remount("ro")
    calls, complete, said = report(*disk.inside)
    assert (calls, complete) == ({"a": 1, "b": 1}, False) and "snapshot" in said
    assert "read-only" in disk.ppaml_trace("recover", "trace", status=2).stderr.lower()


def test_snapshot_of_a_dead_run_on_a_full_disk(disk):
    drive("init=trace +a -a fill=ballast kill", under=disk.inside, status=KILLED)
    before = contents(disk.path / "trace")
    calls, _, said = report(*disk.inside)
    assert calls == {"a": 1} and "snapshot" in said
    assert contents(disk.path / "trace") == before


def test_run_of_another_host_is_finished_only_by_recover():
    drive(DEAD, status=KILLED)
    member, = Path("trace/spool/live").iterdir()
    member.write_text("another-host")
    assert "may still be going" in report()[2]
    assert not is_finished()
    recover()
    assert transitions() == {"a": 1, "b": 2}
