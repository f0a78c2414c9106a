"""`throttle = on`: a tiny, frequent leaf is only counted, and no figure misleads."""

import json

import otf2_print
import product
import pytest
import reading
from driving import KILLED, command, drive, recover

CALLS = 60_000 if product.SANITIZER else 200_000
TINY = f"repeat={CALLS} +tiny -tiny end"


def counts(trace="trace"):
    return {phase: (row["calls"], row["throttled_calls"] > 0)
            for phase, row in product.rows_by_phase(trace).items()}


@pytest.mark.parametrize("keep", ["all", "64K", "summary"])
def test_counts_are_exact_and_the_report_says_what_was_not_timed(keep):
    drive(f"init=trace +outer {TINY} -outer done", throttle="on", keep=keep)
    assert counts() == {"outer": (1, False), "tiny": (CALLS, True)}
    report = product.report("trace")
    outer, tiny = report["rows"]
    assert report["trace"]["calls"] == CALLS + 1 and not report["timeline_complete"]
    assert tiny["at_least"] and outer["exclusive_ns"] == pytest.approx(
        outer["inclusive_ns"] - tiny["inclusive_ns"], abs=2)
    assert f"{tiny['throttled_calls']} calls of 'tiny' were throttled" in str(report["notes"])


def test_it_is_off_unless_asked_for():
    drive(f"init=trace {TINY} done")
    assert otf2_print.calls("trace") == {"tiny": CALLS}


def test_rare_phases_and_callers_stay_timed():
    drive(f"init=trace repeat={CALLS} +caller +tiny -tiny -caller end "
          "repeat=5000 +rare -rare end done", throttle="on")
    assert counts() == {"caller": (CALLS, False), "tiny": (CALLS, True), "rare": (5000, False)}


@pytest.mark.parametrize("shift", range(4))
def test_a_call_that_was_open_gets_its_stop(shift):
    """The throttle comes at a block's end, which each shift puts at another transition."""
    drive(f"init=trace {'+one ' * shift} {TINY} {'-one ' * shift} done", throttle="on",
          events="none")
    trace = reading.Trace()
    assert ":" not in trace.scripts()[0] and not trace.stray_stops(trace.threads[0])
    assert counts()["tiny"] == (CALLS, True)


def test_threads_children_and_a_kill():
    drive(f"init=trace repeat=3 thread {TINY} end join end {TINY} fork {TINY} exit end reap kill",
          throttle="on", status=KILLED)
    assert counts() == {"tiny": (5 * CALLS, True)}
    recover()
    assert counts() == {"tiny": (5 * CALLS, True)}


def test_paused_calls_are_not_counted():
    drive(f"init=trace {TINY} pause {TINY} resume {TINY} done", throttle="on")
    assert counts() == {"tiny": (2 * CALLS, True)}


def test_diff_does_not_judge_sides_that_were_throttled_differently():
    for side in "on", "off":
        product.ppaml_trace("record", "--repeat", 3, "-o", side, "--",
                            *command(f"init=trace {TINY} done"),
                            env=product.environment(throttle=side))
    [row] = json.loads(product.ppaml_trace("diff", "off", "on", "--format", "json").stdout)["rows"]
    assert (row["verdict"], row["reason"]) == ("unknown", "throttled differently")
    product.ppaml_trace("diff", "off", "on", "--fail-above", 10, status=2)
