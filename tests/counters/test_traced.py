"""Software counters and breakpoints in real traces, as root and as another user."""

import os
import tempfile
from pathlib import Path

import pytest

import product
from trace_counts import calls_in, counters_of

TRACED = product.BUILD / "tests/counters/traced"
either_user = pytest.mark.parametrize("user", [[], ["nobody"]] if os.getuid() == 0 else [[]])


@pytest.fixture
def base():
    # On tmpfs, since writeback to a disk makes the buffer's pages fault again.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        os.chmod(folder, 0o777)
        yield Path(folder) / "trace"


def trace(scenario, base, user=(), status=0, **settings):
    return product.run(TRACED, scenario, base, *user, env=product.environment(**settings),
                       status=status)


# A sanitizer's own memory faults inside the phases.
if not product.SANITIZER:
    @either_user
    def test_fresh_pages_fault_once_each_and_an_empty_phase_never(base, user):
        trace("faults", base, user, events="task-clock,page-faults", strict="on")
        calls = calls_in(base)
        assert [call["page-faults"] for call in calls["touch"]] == [1000]
        assert {call["page-faults"] for call in calls["empty"]} == {0}
        counters = product.rows_by_phase(base)["touch"]["counters"]
        assert counters["page-faults"] == {"inclusive": 1000, "exclusive": 1000}


@either_user
def test_sleep_takes_time_and_switches_but_no_task_clock(base, user):
    trace("sleeps", base, user, events="task-clock,context-switches", strict="on")
    calls = calls_in(base)
    [sleep], [compute] = calls["sleep"], calls["compute"]
    assert sleep["ns"] >= 100e6 and sleep["task-clock"] < 0.2 * sleep["ns"]
    assert 100 <= sleep["context-switches"] < 1000
    assert 95e6 < compute["task-clock"] < 1.01 * compute["ns"]


@either_user
def test_a_trace_a_set_and_a_rate_count_the_same_writes(base, user):
    assert trace("together", base, user, strict="on").stdout.split() == ["320", "4300"]
    calls = calls_in(base)
    [writes] = counters_of(calls["inner"][0])
    assert (calls["inner"][0][writes], calls["outer"][0][writes]) == (300, 4326)


def test_good_events_are_kept_under_their_usual_names(base):
    stderr = trace("threads", base, events="Faults, task-clok, page-faults:u, CS").stderr
    assert stderr.count("\n") == 1 and "task-clok" in stderr and "is task-clock" in stderr
    assert counters_of(calls_in(base)["long"][0]) == ["page-faults", "context-switches"]


def test_strict_refuses_a_mistyped_event(base):
    stderr = trace("threads", base, events="faults,task-clok", strict="on", status=1).stderr
    assert "is task-clock" in stderr and not base.exists()
