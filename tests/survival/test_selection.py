"""What a pause or a setting leaves out, the trace says, and it stays well nested."""

from pathlib import Path

import product
import pytest
from driving import drive, listing
from reading import Trace, transitions


def notes():
    return product.ppaml_trace("check", "trace").stdout


def archive_bytes():
    return sum(path.stat().st_size for path in Path("trace").rglob("*")
               if path.is_file() and path.suffix != ".summary")


def test_pause_leaves_out_new_calls_and_lets_open_ones_end():
    drive("init=trace +open pause +a -a -open +straddles resume +b -b -straddles")
    trace = Trace()
    assert trace.scripts() == ["+open -open +b -b"]
    assert trace.threads[0].switches == ["off", "on"]
    assert trace.total("paused_calls") == 2 and trace.complete
    assert "paused, which left out 2 calls" in notes()


def test_stop_of_a_call_left_out_does_not_end_the_one_around_it():
    drive("init=trace +a pause +a resume -a +b -b -a")
    assert Trace().scripts() == ["+a +b -b -a"]


def test_pause_reaches_every_thread_and_a_forked_child():
    drive("""init=trace thread +old -old arrive await=2 +old -old end await=1 pause arrive
             thread +new -new end join fork +child -child resume +resumed -resumed end reap
             +parent -parent""")
    assert transitions() == {"old": 2, "resumed": 2}
    assert Trace().total("paused_calls") == 4


def test_pauses_do_not_nest():
    drive("init=trace pause pause resume +a -a resume pause +b -b")
    assert Trace().scripts() == ["+a -a"]


@pytest.mark.parametrize("settings, kept, left_out", [
    ({"include": "io_*"}, "+io_read -io_read +io_write -io_write", "main, solve"),
    ({"exclude": "io_*, main"}, "+solve -solve", "main, io_read, io_write"),
    ({"include": "io_*,main", "exclude": "*write"}, "+main +io_read -io_read -main",
     "solve, io_write")])
def test_include_and_exclude(settings, kept, left_out):
    drive("init=trace +main +io_read -io_read +solve +io_write -io_write -solve -main", **settings)
    trace = Trace()
    assert trace.scripts() == [kept]
    assert trace.processes[0]["excluded"] == left_out and trace.complete
    assert left_out in notes()


def test_max_depth():
    drive("init=trace +a +a +a +b -b -a -a +b +c -c -b -a", max_depth=2)
    trace = Trace()
    assert trace.scripts() == ["+a +a -a +b -b -a"]
    assert trace.total("deep_calls") == 3 and trace.complete
    assert "max_depth = 2 left out 3 calls" in notes()


@pytest.mark.parametrize("limit", [65536, 1_000_000])
@pytest.mark.parametrize("events", ["none", "task-clock,page-faults"])
@pytest.mark.parametrize("script, made", [
    ("+main repeat=100000 +a -a end -main", 200002),
    ("repeat=4 thread repeat=25000 size=99999999999 +a -a end end end join", 200000),
    ("repeat=4 fork repeat=25000 +a -a end end end reap", 200000)])
def test_max_size_bounds_the_finished_archive(script, made, events, limit):
    result = drive(f"init=trace {script} done", max_size=limit, events=events)
    assert result.stdout == "" and "max_size" in result.stderr
    assert limit / 10 < archive_bytes() <= limit
    trace = Trace(events=False)
    assert sum(transitions().values()) + trace.total("dropped") == made
    assert not trace.complete
    assert "max_size" in product.ppaml_trace("check", "trace", status=1).stdout


def test_a_thread_uses_up_its_room_after_another_is_refused():
    drive("""init=trace +early -early thread repeat=25000 +greedy -greedy end end join
             repeat=100 +late -late end done""", max_size=200_000, events="none")
    calls = transitions()
    assert (calls["early"], calls["late"]) == (2, 200)
    assert calls["greedy"] + Trace(events=False).total("dropped") == 50000 > calls["greedy"]


def test_max_size_counts_the_names_of_phases():
    calls = [f"{sign}{number:0200}" for number in range(1000) for sign in "+-"]
    drive("init=trace repeat=100", *calls, "end", max_size=500_000, events="none")
    assert 250_000 < archive_bytes() <= 500_000


def test_disabled_tracer_writes_nothing():
    result = drive("init=trace +a pause resume -a done", enable="off")
    assert (result.stdout, result.stderr, listing()) == ("", "", [])


def test_short_processes_give_back_the_room_that_they_did_not_use():
    drive("init=trace repeat=40 fork +a -a exit end reap end done", max_size="1M")
    assert transitions() == {"a": 80}


def test_a_pattern_that_matched_no_phase_gets_a_remark():
    drive("init=trace +alpha -alpha +beta -beta +gamma -gamma done", exclude="Beta, gamma",
          include="alpha, beta, gamma, delta*")
    remarks = [line for line in product.ppaml_trace("report", "trace").stdout.splitlines()
               if "matched no phase" in line]
    mistyped, absent = remarks
    assert "exclude = Beta" in mistyped and mistyped.endswith("did you mean 'beta'?")
    assert absent.endswith("include = delta*")
