"""Slowdowns that no paired phase shows must not pass --fail-above."""

import pytest
from product import ppaml_trace
from synthetic import Archive

MS = 10**6
STEADY = [("steady", 100 * MS, 10)]


def write_side(folder, runs, **properties):
    """A run is a list of calls: a path, its nanoseconds and its faults."""
    for number, calls in enumerate(runs):
        with Archive(folder / f"run-{number}", ["faults"]) as archive:
            archive.process(transition_ns=1.0)
            throttled = {f"throttled::{archive.region(phase)}": count
                         for phase, count in properties.items()}
            thread, now, count = archive.thread(**throttled), 0, 0
            for path, ns, faults in calls:
                for phase in path.split("/"):
                    thread.enter(now, phase, [count])
                now, count = now + ns + number, count + faults
                for phase in reversed(path.split("/")):
                    thread.leave(now, phase, [count])
    return folder


def gate(tmp_path, before, after, *options, status, **throttled):
    return ppaml_trace("diff", write_side(tmp_path / "before", before, **throttled),
                       write_side(tmp_path / "after", after, **throttled), "--fail-above", 20,
                       *options, status=status)


@pytest.mark.parametrize("added, status", [(2, 0), (10, 2)])
def test_phases_on_one_side_are_added_up(tmp_path, added, status):
    small = [(f"new {i}", MS, 0) for i in range(added)]
    result = gate(tmp_path, [STEADY] * 3, [STEADY + small] * 3, status=status)
    assert not status or "as are 9 more, with 9% of the run" in result.stderr


@pytest.mark.parametrize("options, status", [([], 0), (["--metric", "faults"], 2)])
def test_a_renamed_phase_weighs_what_it_counts(tmp_path, options, status):
    gate(tmp_path, [STEADY + [("io", 100, 0)]] * 3, [STEADY + [("io2", 100, 1000)]] * 3, *options,
         status=status)


def test_a_chosen_phase_weighs_with_its_children(tmp_path):
    gate(tmp_path, [STEADY + [("solve/kernel", 10 * MS, 0)]] * 3,
         [STEADY + [("solve2/kernel", 90 * MS, 0)]] * 3, "--phase", "@(steady|solve)", status=2)


@pytest.mark.parametrize("before, after, status", [(3, 8, 2), (8, 3, 0), (4, 4, 0)])
def test_a_phase_that_comes_more_often(tmp_path, before, after, status):
    sides = [[STEADY + [("retry", 50 * MS, 0)] * (run < count) for run in range(8)]
             for count in (before, after)]
    assert f"in {before} of 8 runs before and {after} of 8 after" in " ".join(
        gate(tmp_path, *sides, status=status).stdout.split())


@pytest.mark.parametrize("path, status", [("tiny", 2), ("loop/tiny", 0)])
def test_a_throttled_phase_needs_a_caller(tmp_path, path, status):
    runs = [STEADY + [(path, MS, 0)]] * 3
    gate(tmp_path, runs, runs, status=status, tiny=1000)


def test_small_phases_that_come_more_often_are_added_up(tmp_path):
    retries = [(f"retry {i}", 2 * MS, 0) for i in range(20)]
    gate(tmp_path, [STEADY + retries * (run < 2) for run in range(6)], [STEADY + retries] * 6,
         status=2)


def test_a_share_is_of_the_mean_run(tmp_path):
    before, after = ([STEADY + [(f"job {side}{run}", MS, 0)] for run in range(10)] for side in "ab")
    gate(tmp_path / "own names", before, after, status=0)
    result = gate(tmp_path / "rare", [STEADY] * 2,
                  [STEADY] * 24 + [STEADY + [("stall", 2500 * MS, 0)]], status=2)
    assert "with 50% of the run" in result.stderr


def test_small_chosen_phases_are_added_up_with_their_children(tmp_path):
    steps = [(f"step {i}/kernel", 3 * MS, 0) for i in range(10)]
    gate(tmp_path, [STEADY] * 3, [STEADY + steps] * 3, "--phase", "ste*", status=2)
