"""Starts and stops in any order give a well-nested trace, and true figures in the report."""

import otf2_print
import product
import pytest
from driving import drive
from reading import Trace


def faults():
    return product.ppaml_trace("check", "trace", status=1).stdout


def timed(script):
    """Runs a script that says the time around some transitions. Gives the bounds of each."""
    times = list(map(int, drive(script).stdout.split()))
    return list(zip(times[::2], times[1::2]))


def assert_lasted(row, start, stop):
    # The tracer's clock is scaled to the system's, and its own time is taken out.
    assert 0.99 * (stop[0] - start[1]) <= row["inclusive_ns"] <= 1.01 * (stop[1] - start[0])


def test_overlap():
    start_a, start_b, stop_a, stop_b = timed(
        "init=trace time +A time sleep=10 time +B time sleep=20 time -A time sleep=40 time -B time")
    assert Trace().scripts() == ["+A +B -B:suspended -A +B:continued -B"]
    rows = product.rows_by_phase("trace")
    assert (rows["A"]["calls"], rows["B"]["calls"]) == (1, 1)
    assert_lasted(rows["A"], start_a, stop_a)
    assert_lasted(rows["B"], start_b, stop_b)


def test_stop_with_no_start():
    drive("init=trace -lost +a -lost +b -b -b -a")
    trace = Trace()
    assert trace.scripts() == ["+a +b -b -a"]
    assert trace.stray_stops(trace.threads[0]) == {"lost": 2, "b": 1}
    assert "'lost' has 2 stray stops" in faults()


@pytest.mark.parametrize("body", ["+skipped sleep=5", "try +skipped sleep=5 throw -skipped end"])
def test_skipped_stop_and_longjmp(body):
    start, stop = timed(f"init=trace time +outer time {body} time -outer time sleep=20 +next -next")
    assert Trace().scripts() == ["+outer +skipped -skipped:suspended -outer +skipped:continued "
                                 "+next -next -skipped:mismatch:unfinished"]
    rows = product.rows_by_phase("trace")
    assert [row["calls"] for row in rows.values()] == [1, 1, 1]
    assert_lasted(rows["outer"], start, stop)
    assert "'skipped' has 1 mismatched call" in faults()


def test_stop_on_another_thread():
    drive("init=trace +moved thread +b -moved -b end join +c -c")
    trace = Trace()
    assert trace.scripts() == ["+moved +c -c -moved:unfinished", "+b -b"]
    assert trace.stray_stops(trace.threads[1]) == {"moved": 1}
    assert "'moved' has 1 stray stop" in faults()


@pytest.mark.parametrize("above, closed_as", [(16, "suspended"), (17, "mismatch:unfinished")])
def test_at_most_16_calls_are_reopened(above, closed_as):
    drive(f"init=trace +a repeat={above} +b end -a")
    assert Trace().scripts()[0].startswith(f"+a{' +b' * above}{f' -b:{closed_as}' * above} -a")


@pytest.mark.parametrize("script", [
    "repeat=10000 +a +b -a end", "repeat=10000 +a end repeat=10000 +b end repeat=10000 -a end",
    "repeat=10000 +a end repeat=10000 -stray +b -b end"])
def test_events_stay_linear_in_the_mismatches(script):
    drive(f"init=trace {script}", events="none")
    assert sum(otf2_print.calls("trace").values()) <= 20000 * 3
    assert {name: row["calls"] for name, row in product.rows_by_phase("trace").items()
            if row["calls"]} == {"a": 10000, "b": 10000}
