"""Daemons and servers: they change their session, user and root, outlive clean-ups of old files,
hang, and go through threads and children by the thousand."""

import json
import os
import re
import shutil
from pathlib import Path

import product
import pytest
from driving import KILLED, command, drive, is_finished, listing, recover, release, running
from reading import Trace, calls_by_thread, transitions

FEW, BLOCKS = "repeat=1000 +a -a end", "repeat=50000 +a -a end"


def ends():
    return [process["end"] for process in Trace(events=False).processes]


@pytest.mark.parametrize("before, after, made", [
    ("", FEW, {"a": 2000}), ("+b -b", FEW, {"a": 2000, "b": 2}), ("+b -b", "", {"b": 2}),
    ("", f"daemon {FEW}", {"a": 2000})])
def test_a_daemon_leaves_a_whole_trace(before, after, made):
    assert drive(f"init=trace {before} daemon sleep=200 {after} done").stderr == ""
    assert transitions() == made and ends() == ["vanished", "done"]
    product.ppaml_trace("check", "trace")


def test_a_daemon_that_is_killed_has_died():
    drive(f"init=trace daemon {FEW} kill")
    recover()
    assert ends() == ["vanished", "died"]


def test_a_parent_that_goes_on_beside_a_daemon_has_died_if_it_is_killed():
    drive("init=trace fork daemon +a -a exit=0 end reap sleep=1200 +b -b kill", status=KILLED)
    recover()
    assert ends() == ["died", "done"]


@pytest.mark.parametrize("change, cure", [("setuid=65534", "call setuid before"),
                                          ("chroot=jail", "call chroot before")])
def test_a_program_that_gives_up_its_folder_is_told_the_cure(change, cure):
    os.mkdir("jail")
    # For one who is not root, a folder that cannot be written stands in for another user.
    under = []
    if os.geteuid() and change.startswith("setuid"):
        change = "chmod=trace/spool"
    elif os.geteuid():
        under = ["unshare", "--map-root-user"]
    result = product.run(*under, *command(f"init=trace +b -b {change} {BLOCKS} done _exit=0"))
    assert cure in result.stderr and cure in result.stdout
    os.chmod("trace/spool", 0o755)
    recover()
    assert transitions()["b"] == 2


def remove_files():
    for path in Path("trace").rglob("*"):
        if path.is_file():
            path.unlink()


def remove_all():
    shutil.rmtree("trace")


@pytest.mark.parametrize("clean_up", [remove_files, remove_all])
@pytest.mark.parametrize("after, made", [
    ("", {}), (BLOCKS, {"a": 102000}), ("thread +c -c end join", {"c": 2}),
    ("fork +c -c end reap", {"c": 2})])
def test_a_clean_up_loses_nothing_that_the_process_holds(clean_up, after, made):
    script = f"init=trace {FEW} thread +b -b arrive hang end await=1 say=ready listen"
    with running(f"{script} {after.replace(' join', ' sleep=200')} done") as program:
        clean_up()
        assert release(program) == ""
    assert transitions() == {"a": 2000, "b": 2} | made
    assert Trace(events=False).complete and is_finished()


def test_a_run_that_was_cleaned_up_survives_a_kill():
    with running(f"init=trace {FEW} say=ready listen {BLOCKS} kill", events="none") as program:
        remove_files()
        program.communicate(timeout=120)
    recover()
    assert transitions() == {"a": 102000}


def test_a_clean_up_of_blocks_is_damage_and_spares_the_later_calls():
    script = f"init=trace {BLOCKS} say=ready listen repeat=50000 +b -b end done"
    with running(script, events="task-clock,page-faults") as program:
        remove_files()
        out, _ = program.communicate(timeout=120)
    assert "lacks its earliest blocks" in out
    assert transitions()["b"] == 100000 and not Trace(events=False).complete
    row = product.rows_by_phase("trace")["b"]
    assert 0 < row["counters"]["task-clock"]["inclusive"] <= row["inclusive_ns"] + 50000


def hung_call():
    row = product.rows_by_phase("trace")["hung"]
    assert (row["calls"], row["unfinished"], row["uncounted_calls"]) == (1, 1, 1)
    assert row["counters"]["page-faults"]["inclusive"] is None and row["min_ns"] is None
    return row


def test_an_open_call_ends_when_record_sees_its_child_die():
    product.ppaml_trace("record", "-e", "page-faults", "-o", "trace", "--",
                        *command("init=unused +hung sleep=300 kill"), status=KILLED)
    row = hung_call()
    assert row["inclusive_ns"] >= 300e6 and not row["at_least"]
    assert Trace().scripts() == ["+hung -hung:end_known:uncounted:unfinished"]


def test_an_open_call_of_a_running_process_lasts_until_now():
    with running("init=trace +hung sleep=300 say=ready listen", events="page-faults") as program:
        first, second = hung_call(), hung_call()
        release(program)
    assert second["inclusive_ns"] > first["inclusive_ns"] >= 300e6 and not first["at_least"]


def test_an_open_call_whose_end_nobody_saw_is_at_least_so_long():
    drive("init=trace +hung sleep=300 kill", status=KILLED, events="page-faults")
    assert hung_call()["at_least"]


@pytest.mark.parametrize("at_once", [1, 3])
def test_later_threads_share_locations_and_are_told_apart(at_once):
    rounds = 1500 // at_once
    drive(f"init=trace repeat={rounds} repeat={at_once} thread +a touch=2 -a end end join end "
          "thread name=last +b -b -stray end join", events="page-faults")
    locations = calls_by_thread()
    assert 1000 <= len(locations) <= 1000 + at_once
    assert len(listing("trace/traces")) == 2 * len(locations)
    assert sum(enters for enters, _ in locations) == 1501
    rows = product.report("trace", "--by", "thread")["rows"]
    assert sorted((row["thread"], row["phase"], row["calls"]) for row in rows) == sorted(
        [("last", "b", 1)] + [(f"Thread {number}", "a", 1) for number in range(1, 1501)])
    assert all(2 <= row["counters"]["page-faults"]["inclusive"] < 200
               for row in rows if row["phase"] == "a")
    # Other readers take a location for one thread, whose totals must never fall.
    shown = product.run("otf2-print", "-L", max(range(len(locations)), key=locations.__getitem__),
                        "trace/traces.otf2").stdout
    totals = [int(total) for total in re.findall(r"UINT64; (\d+)\)$", shown, re.M)]
    assert len(totals) > 100 and totals == sorted(totals)


def test_later_threads_that_run_at_once_get_locations_of_their_own():
    drive("init=trace repeat=1000 thread +a -a end join end "
          "repeat=5 thread +b -b arrive await=5 end end join", events="none")
    assert len(calls_by_thread()) == 1004
    assert product.report("trace")["trace"]["threads"] == 1005


def test_the_files_of_dead_children_are_probed_once():
    with running("init=trace repeat=50 fork _exit=0 end reap fork +a -a end reap end "
                 "say=ready listen", events="none") as program:
        # An exit looks at the files in the folder's order, up to the first of a live process.
        first = os.listdir("trace/spool/live")[0]
        assert first.split("-")[1] == "0", "a dead child's file precedes the parent's"
        release(program)
    assert transitions() == {"a": 100}


def test_children_share_the_memory_for_their_phases_in_the_finish():
    def peak_kib(children):
        phases = [f"-phase{number}" for number in range(10000)]
        drive(f"init=trace repeat={children} fork +a -a _exit=0 end reap end kill", *phases,
              status=KILLED, events="none")
        child = os.spawnl(os.P_NOWAIT, product.PPAML_TRACE, "ppaml-trace", "recover", "trace")
        _, status, usage = os.wait4(child, 0)
        assert status == 0
        answer = json.loads(product.ppaml_trace("report", "trace", "--format", "json").stdout)
        assert answer["rows"][0]["calls"] == children
        return usage.ru_maxrss

    # Each child's process file has a quarter of a megabyte of names.
    assert peak_kib(200) - peak_kib(2) < 10000 or product.SANITIZER
