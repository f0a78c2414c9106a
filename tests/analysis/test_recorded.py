"""The analysis on what the recorder really writes, the examples included."""

import json
import resource
import signal

import otf2_print
import product
import pytest
from product import BUILD, SANITIZER, environment, ppaml_trace, report, rows_by_phase, run


@pytest.fixture
def record(tmp_path):
    def workload(*arguments, status=0, **settings):
        run(BUILD / "tests/analysis/workload", tmp_path / "trace", *arguments, status=status,
            env=environment(**{"events": "none"} | settings))
        return tmp_path / "trace"
    return workload


def test_recursion_is_counted_once(record):
    trace = record("fib", 100_000, 2, events="task-clock,page-faults")
    result, rows = report(trace), rows_by_phase(trace)
    assert {phase: row["calls"] for phase, row in rows.items()} == otf2_print.calls(trace)
    outer, inner = rows["outer"], rows["inner"]
    assert inner["inclusive_ns"] == inner["exclusive_ns"] > 0
    assert outer["inclusive_ns"] == outer["exclusive_ns"] + inner["inclusive_ns"]
    assert outer["max_ns"] <= result["trace"]["length_ns"]
    assert inner["overhead_ns"] > 0 and inner["counters"]["task-clock"]["inclusive"] > 0
    assert result["complete"] and result["counters"] == ["task-clock", "page-faults"]
    assert "Whole and well nested" in ppaml_trace("check", trace).stdout


def test_overlap(record):
    trace = record("overlap")
    outer, inner = (rows_by_phase(trace)[phase] for phase in ("outer", "inner"))
    assert outer["calls"] == inner["calls"] == 1
    assert outer["inclusive_ns"] >= 29.9e6 and inner["inclusive_ns"] >= 59.9e6
    assert outer["inclusive_ns"] - outer["exclusive_ns"] >= 19.9e6  # What the two share.
    assert outer["inclusive_ns"] + 39.9e6 <= report(trace)["trace"]["length_ns"]


@pytest.mark.parametrize("skipped", [3, 1000])
def test_skipped_and_stray_stops(record, skipped):
    trace = record("misuse", skipped)
    rows = rows_by_phase(trace)
    assert (rows["outer"]["calls"], rows["outer"]["unfinished"]) == (skipped, 0)
    assert not rows["inner"]["at_least"]
    assert {m["phase"]: (m["mismatches"], m["stray_stops"]) for m in report(trace)["mishaps"]} == {
        "inner": (skipped, 0), "stray": (0, 3)}
    assert f"'inner' has {skipped} mismatched" in ppaml_trace("check", trace, status=1).stdout


@pytest.mark.parametrize("mode, settings, words", [
    ("paused", {}, "paused, which left out 7 calls"),
    ("deep", {"max_depth": 2}, "max_depth = 2 left out 5 calls"),
    ("deep", {"exclude": "inn*"}, "left out these phases: inner")])
def test_what_was_left_out(record, mode, settings, words):
    assert words in ppaml_trace("check", record(mode, 7, **settings)).stdout


def test_a_run_that_died(record):
    trace = record("killed", status=-signal.SIGKILL)
    assert "The run died" in ppaml_trace("report", trace).stdout
    assert not report(trace)["complete"]
    assert {phase: (row["calls"], row["unfinished"])
            for phase, row in rows_by_phase(trace).items()} == {"outer": (1, 1), "inner": (1, 0)}
    assert [row["phase"] for row in report(trace)["rows"] if row["at_least"]] == ["outer"]
    ppaml_trace("check", trace, status=1)


def test_deep_recursion(record):
    trace = record("deep", 100_000)
    assert [(row["path"], row["calls"]) for row in report(trace, "--by", "path")["rows"]] == [
        ("inner", 100_000)]
    lines = ppaml_trace("report", trace, "--by", "depth", "--format", "csv").stdout.splitlines()
    assert len(lines) == 100_001 and lines[-1].startswith("inner,100000,1,")


def test_a_million_sizes(record):
    calls = product.volume(10**5, 10**6)
    result = ppaml_trace("scaling", record("sizes", calls), "--format", "json")
    row, = json.loads(result.stdout)["rows"]
    assert row["calls"] == calls and len(row["points"]) < 400


def test_more_threads_than_descriptors(record):
    threads = 300 if SANITIZER else 1000
    result = ppaml_trace("report", record("threads", threads), "--by", "thread", "--format", "json",
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert [row["calls"] for row in json.loads(result.stdout)["rows"]] == [1] * threads


@pytest.mark.parametrize("example, arguments, calls, sizes", [
    ("sorting", [], {"insertion_sort": 50, "fill": 115, "merge_sort": 81845, "merge": 81845},
     {"insertion_sort": 10, "merge_sort": 13, "merge": 13}),
    ("matrix", ["rows"], {"fill": 45, "multiply": 45}, {"fill": 9, "multiply": 9})])
def test_examples(tmp_path, example, arguments, calls, sizes):
    run(BUILD / "examples/algorithms" / example, tmp_path, *arguments)
    assert {phase: row["calls"] for phase, row in rows_by_phase(tmp_path).items()} == calls
    rows = json.loads(ppaml_trace("scaling", tmp_path, "--format", "json").stdout)["rows"]
    assert {row["phase"]: len(row["points"]) for row in rows} == sizes
