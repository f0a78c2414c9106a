"""`diff` on synthetic runs. unit_statistics.c measures its error rates."""

import json
import math
import random

import pytest
from product import ppaml_trace
from scipy import stats
from synthetic import Archive


def write_runs(folder, totals, calls=1, counts=None, **options):
    """`totals` gives each phase's time in each run; every phase is split into `calls` calls."""
    for run in range(max(map(len, totals.values()))):
        with Archive(folder / f"run-{run + 1}", ["faults"], **options) as archive:
            archive.process(transition_ns=20.0)
            thread, now, count = archive.thread(), 0, 0
            for phase, times in totals.items():
                for _ in range(calls if run < len(times) else 0):
                    thread.enter(now, phase, [count])
                    now, count = now + times[run] // calls, count + (counts[run] if counts else 0)
                    thread.leave(now, phase, [count])
    return folder


def noisy(mean, runs=6, noise=0.02, rng=random.Random(5)):
    return [round(rng.gauss(mean, noise * mean)) for _ in range(runs)]


def diff(*arguments, **options):
    result = ppaml_trace("diff", *arguments, "--format", "json", **options)
    return {row["phase"]: row for row in json.loads(result.stdout)["rows"]}


@pytest.mark.parametrize("runs_before, runs_after", [(2, 2), (3, 12), (10, 10)])
def test_intervals_agree_with_scipy(tmp_path, runs_before, runs_after):
    phases = {"a": 1.0, "b": 1.3, "c": 0.6}
    before = {phase: noisy(1e6, runs_before, 0.02) for phase in phases}
    after = {phase: noisy(1e6 * ratio, runs_after, 0.06) for phase, ratio in phases.items()}
    rows = diff(write_runs(tmp_path / "before", before), write_runs(tmp_path / "after", after))
    for phase, row in rows.items():
        logs = [[math.log(total) for total in side[phase]] for side in (after, before)]
        change = stats.tmean(logs[0]) - stats.tmean(logs[1])
        assert row["change_percent"] == pytest.approx(100 * math.expm1(change))
        # An interval's end is the change that Welch's test just rejects.
        assert row["low_percent"] < row["change_percent"] < row["high_percent"]
        for end in row["low_percent"], row["high_percent"]:
            shifted = [value + math.log1p(end / 100) for value in logs[1]]
            assert stats.ttest_ind(logs[0], shifted, equal_var=False).pvalue == \
                pytest.approx(0.05 / len(phases), rel=1e-6)
    assert set(rows) == set(phases)


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sides")
    before = {"steady": noisy(1e6), "slower": noisy(1e6), "faster": noisy(1e6), "old": noisy(1e6)}
    after = {"steady": before["steady"], "slower": noisy(1.3e6), "faster": noisy(5e5),
             "new": noisy(1e6)}
    return write_runs(folder / "before", before), write_runs(folder / "after", after)


def test_verdicts(sides):
    assert {phase: (row["verdict"], row["reason"]) for phase, row in diff(*sides).items()} == {
        "steady": ("same", None), "slower": ("worse", None), "faster": ("better", None),
        "old": ("unknown", "only before"), "new": ("unknown", "only after")}
    assert "only after" in ppaml_trace("diff", *sides).stdout


def test_the_gate(sides):
    result = ppaml_trace("diff", *sides, "--fail-above", "10%", status=1)
    assert "'slower' is worse" in result.stderr
    ppaml_trace("diff", *sides, "--fail-above", "40", "--phase", "!(old|new)", status=0)


def test_one_run_a_side_cannot_be_judged(sides):
    rows = diff(*(side / "run-1" for side in sides), "--fail-above", "5", status=2)
    assert {(row["verdict"], row["low_percent"]) for row in rows.values()} == {("unknown", None)}
    assert rows["slower"]["change_percent"] > 15


@pytest.mark.parametrize("ours", [True, False])
def test_fewer_traced_calls_are_no_gain(tmp_path, ours):
    many = write_runs(tmp_path / "many", {"work": noisy(5000 + 100 * 20)}, calls=100, ours=ours)
    few = write_runs(tmp_path / "few", {"work": noisy(5000 + 20)}, ours=ours)
    row = diff(many, few)["work"]
    assert row["change_percent"] < -23 and row["high_percent"] > 0
    assert (row["verdict"], row["calls_changed"], row["calls_before"]) == ("unknown", True, 100)
    assert "overhead" in ppaml_trace("diff", few, many, "--fail-above", "5", status=2).stderr


def test_a_gain_beyond_the_overhead_is_still_found(tmp_path):
    many = write_runs(tmp_path / "many", {"work": noisy(1e6)}, calls=100)
    few = write_runs(tmp_path / "few", {"work": noisy(5e5)})
    assert diff(many, few)["work"]["verdict"] == "better"
    assert "calls 100 -> 1" in ppaml_trace("diff", many, few).stdout


def test_counters_that_are_exact_or_zero(tmp_path):
    none, some, more = (write_runs(tmp_path / str(count), {"work": noisy(1e6, 3)},
                                   counts=[count] * 3) for count in (0, 1000, 1010))
    assert diff(none, none, "--metric", "faults")["work"]["verdict"] == "same"
    assert diff(none, some, "--metric", "faults")["work"]["verdict"] == "worse"
    assert diff(some, more, "--metric", "FAULTS")["work"]["low_percent"] == pytest.approx(1)
    assert "choose from time, faults" in ppaml_trace("diff", none, some, "--metric", "cycles",
                                                     status=2).stderr


def test_a_run_that_died_is_no_gain(sides, tmp_path):
    died = write_runs(tmp_path, {"steady": noisy(1e3)}, anchor={"COMPLETE": "false"})
    row = diff(sides[0], died, "--fail-above", "5", status=2)["steady"]
    assert (row["verdict"], row["reason"]) == ("unknown", "a run is incomplete")


def test_only_current_traces_are_runs(sides, tmp_path):
    assert "holds no trace" in ppaml_trace("diff", sides[0], tmp_path, status=2).stderr
    write_runs(tmp_path, {"steady": noisy(1e6, 4)})
    (tmp_path / "run-4").rename(tmp_path / "run-1.old")
    (tmp_path / "plots").mkdir()
    (tmp_path / "log.txt").touch()
    assert diff(sides[0], tmp_path)["steady"]["runs_after"] == 3


def test_a_renamed_phase_cannot_pass(tmp_path):
    steady = noisy(1e8)
    before = write_runs(tmp_path / "before", {"main": steady, "old": noisy(1e7)})
    after = write_runs(tmp_path / "after", {"main": steady, "new": noisy(9e7)})
    assert "'new'" in ppaml_trace("diff", before, after, "--fail-above", 5, status=2).stderr
    ppaml_trace("diff", before, after, "--fail-above", 5, "--phase", "main")
    minor = write_runs(tmp_path / "minor", {"main": steady, "new": noisy(1e6)})
    ppaml_trace("diff", write_runs(tmp_path / "bare", {"main": steady}), minor, "--fail-above", 5)
    assert "did you mean" in ppaml_trace("diff", before, after, "--phase", "mian", status=2).stderr


def test_proof_needs_an_interval_below_the_limit(tmp_path):
    before = write_runs(tmp_path / "before", {"work": [10**6, 4 * 10**6, 2 * 10**6]})
    after = write_runs(tmp_path / "after", {"work": [10**6, 10**6 // 2, 2 * 10**6]})
    assert "inconclusive" in ppaml_trace("diff", before, after, "--fail-above", 5).stdout
    assert diff(before, after)["work"]["verdict"] == "same"
    ppaml_trace("diff", before, after, "--fail-above", 5, "--require-proof", status=2)
    ppaml_trace("diff", before, after, "--fail-above", 500, "--require-proof")
    ppaml_trace("diff", before, after, "--require-proof", status=2)


def test_a_gate_on_the_tail(tmp_path):
    for side, usual, slow in ("before", 10**6, 10**6), ("after", 9 * 10**5, 59 * 10**5):
        for run in range(3):
            with Archive(tmp_path / side / str(run)) as archive:
                thread = archive.thread(process=archive.process(transition_ns=1.0))
                for call in range(50):
                    thread.call(call * 10**7, call * 10**7 + run + (usual if call else slow), "a")
    sides = tmp_path / "before", tmp_path / "after"
    for figure, percent, status in ("total", 0, 0), ("p50", -10, 0), ("p99", 490, 1):
        assert diff(*sides, "--stat", figure, "--fail-above", 5, status=status)["a"][
            "change_percent"] == pytest.approx(percent, abs=0.01)
