"""What each output says of calls that were never stopped."""

import csv
import io
import json
import random
import re

import pytest
from product import ppaml_trace, report, rows_by_phase
from synthetic import Archive

CUT_OFF = ["unfinished", "uncounted"]
SEEN_TO_END = [*CUT_OFF, "end_known"]


def write_killed_run(path, marks=CUT_OFF, end="died", complete="false"):
    """Three steps of 100, 200 and 300 ns, at 2 flops a nanosecond. A fourth is open for 5,000 ns,
    and the events end as it starts 'hang'."""
    with Archive(path, ["flops"], anchor={"COMPLETE": complete}) as archive:
        archive.process(end=end)
        if marks == ["unfinished"]:  # as ppamltracer 1.0 wrote it
            archive.marks = archive.marks[:4]
        thread = archive.thread()
        for start, stop in (0, 100), (100, 300), (300, 600):
            thread.enter(start, "step", [2 * start], size=stop)
            thread.leave(stop, "step", [2 * stop])
        thread.enter(600, "step", [1200], size=7)
        thread.enter(5600, "hang", [1300])
        thread.leave(5600, "hang", marks=marks)
        thread.leave(5600, "step", marks=marks)
    return path


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    return write_killed_run(tmp_path_factory.mktemp("killed") / "trace")


def export(trace, *arguments):
    return ppaml_trace("export", trace, "-o", "-", "--to", *arguments).stdout


def test_they_count_in_time_but_not_in_the_distribution(killed):
    rows = rows_by_phase(killed, "--histogram")
    fields = "calls", "unfinished", "inclusive_ns", "min_ns", "p50_ns", "p99_ns", "max_ns"
    assert [rows["step"][field] for field in fields] == [4, 1, 5600, 100, 200, 300, 5000]
    assert [rows["hang"][field] for field in fields] == [1, 1, 0, None, None, None, 0]
    assert sum(bar["calls"] for bar in rows["step"]["histogram"]) == 3
    assert rows["hang"]["histogram"] == []
    assert ppaml_trace("report", killed, "--histogram").stdout.count("Left out: 1 unfinished") == 2
    assert list(rows_by_phase(killed, "--sort", "min")) == ["step", "hang"]
    fit, = json.loads(ppaml_trace("scaling", killed, "--format", "json").stdout)["rows"]
    assert [point["size"] for point in fit["points"]] == [100, 300, 600]


def test_a_row_sums_the_counted_calls_and_says_so(killed):
    rows = rows_by_phase(killed)
    assert rows["step"]["counters"]["flops"] == {"inclusive": 1200, "exclusive": 1200}
    assert rows["hang"]["counters"]["flops"] == {"inclusive": None, "exclusive": None}
    assert [(row["uncounted_calls"], row["rates"]["mflops"]) for row in rows.values()] == [
        (1, 2000), (1, None)]
    result = ppaml_trace("report", killed, "--format", "csv")
    assert [(line["uncounted_calls"], line["counters.flops.inclusive"], line["min_ns"])
            for line in csv.DictReader(io.StringIO(result.stdout))] == [
        ("1", "1200", "100"), ("1", "", "")]
    assert "absent" not in result.stderr
    assert export(killed, "folded", "--metric", "flops") == "step 1200\n"


@pytest.mark.parametrize("marks, end, at_least", [
    (CUT_OFF, "died", True),
    (CUT_OFF, "done", True),
    (SEEN_TO_END, "died", False),
    (SEEN_TO_END, "running", False),
    (SEEN_TO_END, "done", False),
    (["unfinished"], "died", True),
    (["unfinished"], "running", True)])
def test_only_a_time_with_no_known_end_reads_at_least(tmp_path, marks, end, at_least):
    trace = write_killed_run(tmp_path / "trace", marks, end)
    shown = ppaml_trace("report", trace).stdout
    assert "5.60 us" in shown
    assert ("at least 5.60 us" in shown) == ("at least" in shown) == at_least
    assert rows_by_phase(trace)["step"]["at_least"] == at_least
    times = " Its times are lower bounds, as the end of 1 call is not known." if at_least else ""
    assert (f"'step' has 1 unfinished call.{times} Its counts leave out 1 call with no final "
            "reading.") in [note["text"] for note in report(trace)["notes"]]
    assert not any(mishaps["mismatches"] for mishaps in report(trace)["mishaps"])
    calls = list(csv.DictReader(io.StringIO(export(trace, "csv"))))
    assert [(call["at_least"], call["flops"]) for call in calls] == [
        ("0", "200"), ("0", "400"), ("0", "600"), *[(str(int(at_least)), "")] * 2]
    slices = [event["args"] for event in json.loads(export(trace, "perfetto"))["traceEvents"]
              if event["ph"] == "X"]
    assert [("at_least" in args, "flops" in args) for args in slices] == (
        [(False, True)] * 3 + [(at_least, False)] * 2)


@pytest.mark.parametrize("marks", [["unfinished", "mismatch"], ["unfinished"]])
def test_a_call_that_its_own_thread_ended_has_its_time_and_counts(tmp_path, marks):
    """The thread stopped the call around it, or closed the tracer."""
    with Archive(tmp_path / "trace", ["flops"]) as archive:
        archive.process(end="done")
        thread = archive.thread()
        thread.enter(0, "skipped", [0])
        thread.leave(50, "skipped", [7], marks=marks)
    row = rows_by_phase(tmp_path / "trace")["skipped"]
    assert [row[field] for field in ("unfinished", "uncounted_calls", "at_least", "p50_ns")] == [
        1, 0, False, None]
    assert (row["inclusive_ns"], row["counters"]["flops"]["inclusive"]) == (50, 7)


@pytest.mark.parametrize("by", ["phase", "size", "thread", "depth"])
def test_finished_calls_inside_an_uncounted_recursion_are_summed_once(tmp_path, by):
    rng, expected = random.Random(3), {}
    with Archive(tmp_path / "trace", ["flops"]) as archive:
        archive.process(end="died")
        for name in "ab":
            thread, stack, finished = archive.thread(name), [], []
            for now in range(301):
                if len(stack) < 9 and (not stack or rng.random() < 0.6):
                    stack.append(now)
                    thread.enter(now, "walk", [3 * now], size=1)
                else:
                    finished.append((stack.pop(), now, len(stack) + 1))
                    thread.leave(now, "walk", [3 * now])
            assert len(stack) > 2
            for _ in stack:
                thread.leave(now, "walk", marks=CUT_OFF)
            for start, stop, depth in finished:
                if by == "depth" or not any(a < start and stop < b for a, b, _ in finished):
                    key = {"phase": "walk", "size": 1, "thread": name, "depth": depth}[by]
                    expected[key] = expected.get(key, 0) + 3 * (stop - start)
    rows = [row for row in report(tmp_path / "trace", "--by", by)["rows"]
            if row["uncounted_calls"] < row["calls"]]
    assert {row[by]: row["counters"]["flops"]["inclusive"] for row in rows} == expected
    assert {row["rates"]["mflops"] for row in rows} == {3000}


@pytest.mark.parametrize("metric", ["time", "flops"])
def test_diff_does_not_judge_a_lower_bound(tmp_path, metric):
    for run in "before/1", "before/2", "after/1", "after/2":
        write_killed_run(tmp_path / run, complete="true")
    command = "diff", tmp_path / "before", tmp_path / "after", "--metric", metric
    assert re.search("step +at least .* at least .* unknown: a call is unfinished",
                     ppaml_trace(*command).stdout)
    step = json.loads(ppaml_trace(*command, "--format", "json").stdout)["rows"][0]
    assert (step["phase"], step["at_least_before"], step["at_least_after"]) == ("step", True, True)
