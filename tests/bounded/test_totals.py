"""Totals are the same however little of the timeline is kept, and equal a model's."""

import collections
import json
import math
import re

import pytest
from programs import Thread, exported, random_program, record

import otf2_print
import product

WAYS = {"summary": {"keep": "summary"}, "size": {"keep": "64K"}, "long": {"min_duration": "3us"},
        "both": {"keep": "100K", "min_duration": "1 us"}, "full": {"max_size": "100K"}}
IDENTITY = {"phase": ["phase"], "path": ["path"], "depth": ["phase", "depth"],
            "size": ["phase", "size"], "process": ["phase", "process"]}
EXACT = ["calls", "unfinished", "inclusive_ns", "exclusive_ns", "min_ns", "max_ns",
         "uncounted_calls", "at_least"]


def exact_part(row):
    return [row[field] for field in EXACT] + sorted(
        (name[:4], *count.values()) for name, count in row["counters"].items())


def assert_percentiles(row, durations):
    for percent in 50, 99:
        wanted = sorted(durations)[math.ceil(percent / 100 * len(durations) - 1e-9) - 1]
        assert row[f"p{percent}_ns"] == pytest.approx(wanted, rel=0.01, abs=1)


def assert_equals_model(trace, threads, watch):
    by_phase = collections.defaultdict(list)
    for thread in threads:
        for call in thread.calls:
            by_phase[call.phase].append(call)
    rows = product.rows_by_phase(trace)
    assert rows.keys() == by_phase.keys()
    for phase, calls in by_phase.items():
        row, durations = rows[phase], [call.ns for call in calls if not call.unfinished]
        outermost = [call for call in calls if call.depth == 1]
        assert (row["calls"], row["unfinished"]) == (len(calls), len(calls) - len(durations))
        assert row["min_ns"] == min(durations, default=None)
        if durations:
            assert_percentiles(row, durations)
        if row["unfinished"] and any(phase in thread.strays for thread in threads):
            assert row["inclusive_ns"] is None
            continue
        assert row["inclusive_ns"] == sum(call.ns for call in outermost)
        assert row["exclusive_ns"] == sum(call.exclusive_ns for call in calls)
        assert row["max_ns"] == max(call.ns for call in calls)
        counts = {name[:4]: count["inclusive"] for name, count in row["counters"].items()}
        assert counts == ({"mem:": sum(call.writes for call in outermost)} if watch else {}) | {
            name: sum(call.amounts[name] for call in outermost)
            for thread in threads for name in thread.amounts}


def assert_same_reports(trace, whole):
    for by, identity in IDENTITY.items():
        ours, theirs = ({tuple(row[field] for field in identity): exact_part(row)
                         for row in product.report(each, "--by", by)["rows"]}
                        for each in (trace, whole))
        assert ours == theirs, by
    ours, theirs = (product.report(each, "--by", "thread") for each in (trace, whole))
    assert collections.Counter(repr(exact_part(row)) for row in ours["rows"]) == (
        collections.Counter(repr(exact_part(row)) for row in theirs["rows"]))
    assert ours["mishaps"] == theirs["mishaps"]
    assert ours["trace"]["calls"] == theirs["trace"]["calls"]
    assert ours["totals_complete"]


def single_calls(trace):
    """Without what differs between runs: the threads' order, and the tracer's own time."""
    return collections.Counter(
        (call["phase"], call["size"], call["unfinished"], call["duration_ns"],
         *(call[name] for name in sorted(call) if re.fullmatch(r"mem:.*w|a\d", name)))
        for call in exported(trace))


def need_breakpoints(tmp_path):
    thread = Thread()
    thread.start(0)
    product.skip_unless(not record([thread], tmp_path / "probe", watch=True).stderr,
                        "needs hardware breakpoints")


@pytest.mark.parametrize("seed", range(2 if product.SANITIZER else product.volume(6, 24)))
def test_random_programs_have_the_same_totals_whatever_is_kept(tmp_path, seed):
    watch = seed % 3 == 2
    if watch:
        need_breakpoints(tmp_path)
    threads = random_program(seed, 8000 if watch else 25000, watch)
    record(threads, tmp_path / "all", watch)
    assert_equals_model(tmp_path / "all", threads, watch)
    all_calls = single_calls(tmp_path / "all")
    for way, settings in WAYS.items():
        trace = tmp_path / way
        record(threads, trace, watch, **settings)
        assert_equals_model(trace, threads, watch)
        assert_same_reports(trace, tmp_path / "all")
        otf2_print.calls(trace)
        shown = single_calls(trace)
        assert product.report(trace)["timeline_complete"] == (shown.total() == all_calls.total())
        if way != "full":
            assert not shown - all_calls, way
        if way == "long":
            assert all(int(call[3] or 0) < 3000 for call in all_calls - shown)
        if way == "summary":
            assert not shown


def repeated(times, act):
    thread = Thread()
    for turn in range(times):
        act(thread, turn)
    return thread


def call(thread, phase, ns, size=None):
    thread.start(phase, size)
    thread.wait(ns)
    thread.stop(phase)


def test_totals_pass_through_ledgers_with_calls_open(tmp_path):
    """The script takes more than a log, so the finish begins from a ledger."""
    threads = random_program(100, 25000)[:1]
    threads[0].words = ["+199", "*198:5"] + threads[0].words * 25 + ["-199", "t9", "-198"]
    record(threads, tmp_path / "all")
    for way in "summary", "size":
        record(threads, tmp_path / way, **WAYS[way])
        assert_same_reports(tmp_path / way, tmp_path / "all")
    assert not single_calls(tmp_path / "size") - single_calls(tmp_path / "all")


def test_a_bin_counts_past_16_bits(tmp_path):
    thread = repeated(140000, lambda thread, turn: call(thread, 0, 900 if turn < 1300 else 40))
    record([thread], tmp_path / "t", keep="summary")
    row = product.rows_by_phase(tmp_path / "t", "--histogram")["0"]
    assert (row["calls"], row["p99_ns"]) == (140000, 40)
    assert [bar["calls"] for bar in row["histogram"] if bar["calls"]] == [138700, 1300]


def test_past_their_limits_rows_are_pooled_and_phases_stay_exact(tmp_path):
    def nest(thread, turn):
        thread.start(turn % 100)
        call(thread, 100 + turn // 100, 10, size=turn % 100 * 2 ** (turn % 7))
        thread.stop(turn % 100)

    thread = repeated(9900, nest)
    for _ in range(300):
        thread.start(199)
        thread.wait(1)
    record([thread.finish()], tmp_path / "t", keep="summary")
    assert_equals_model(tmp_path / "t", [thread], watch=False)
    for by, word in ("path", "(other paths)"), ("depth", "Depths past"), ("size", "Sizes past"):
        report = product.report(tmp_path / "t", "--by", by)
        assert sum(row["calls"] for row in report["rows"]) == len(thread.calls)
        assert sum(row["exclusive_ns"] for row in report["rows"]) == thread.now
        assert any(row["pooled"] for row in report["rows"])
        assert any(word in note["text"] for note in report["notes"])
    stacks = product.ppaml_trace("export", tmp_path / "t", "--to", "folded", "-o", "-").stdout
    assert "(other paths);198 1000\n" in stacks
    product.ppaml_trace("html", tmp_path / "t", "-o", tmp_path / "page.html")


def test_sizes_are_pooled_and_still_give_the_law(tmp_path):
    sizes = [size for octave in range(5, 14) for size in (2**octave, 2**octave + 1)]
    thread = repeated(len(sizes) * 5, lambda thread, turn: call(
        thread, 0, sizes[turn % len(sizes)] ** 2, sizes[turn % len(sizes)]))
    record([thread], tmp_path / "t", keep="summary")
    report = product.report(tmp_path / "t", "--by", "size")
    assert [row["calls"] for row in report["rows"]] == [10] * 9
    assert any("Exact sizes need single calls" in note["text"] for note in report["notes"])
    (row,) = json.loads(product.ppaml_trace("scaling", tmp_path / "t", "--format", "json").stdout)[
        "rows"]
    assert row["model"] == "n^2"


def test_diff_compares_summaries_with_whole_traces(tmp_path):
    for side, ns, settings in ("before", 1000, {}), ("after", 1500, {"keep": "summary"}):
        (tmp_path / side).mkdir()
        for run in range(3):
            record([repeated(10, lambda thread, _: call(thread, 0, ns + run))],
                   tmp_path / f"{side}/run-{run + 1}", **settings)
        for script in (tmp_path / side).glob("*.script"):
            script.unlink()
    (row,) = json.loads(product.ppaml_trace(
        "diff", tmp_path / "before", tmp_path / "after", "--format", "json").stdout)["rows"]
    assert (row["verdict"], round(row["change_percent"])) == ("worse", 50)


def test_the_timeline_has_the_slowest_calls_with_their_surroundings_and_the_latest(tmp_path):
    def serve(thread, turn):
        thread.start(1, turn)
        for _ in range(3):
            call(thread, 2, 10**7 + turn if turn % 15000 == 5000 else 50)
        thread.stop(1)

    thread = Thread()
    thread.start(0)
    thread.words += repeated(75000, serve).words + ["-0"]
    record([thread], tmp_path / "t", keep="1M")
    assert sum(file.stat().st_size for file in (tmp_path / "t/traces").iterdir()) <= 2**20
    calls = exported(tmp_path / "t")
    turns = {int(call["size"]): call for call in calls if call["phase"] == "1"}
    for stall in range(5000, 75000, 15000):
        assert {stall - 1, stall + 1} <= turns.keys()
        assert int(turns[stall]["duration_ns"]) == 3 * (10**7 + stall)
        assert turns[stall]["exclusive_ns"] == "0"
        assert sum(call["duration_ns"] == str(10**7 + stall) for call in calls) == 3
    assert set(range(73000, 75000)) <= turns.keys() and len(turns) < 15000
    (outer,) = (call for call in calls if call["phase"] == "0")
    assert int(outer["duration_ns"]) == product.rows_by_phase(tmp_path / "t")["0"]["inclusive_ns"]
    assert outer["exclusive_ns"] == "", "calls inside it are left out"
    assert "MEASUREMENT_ON_OFF" in product.run("otf2-print", tmp_path / "t/traces.otf2").stdout
    for command in ["report"], ["check"], ["export", "--to", "perfetto", "-o", "/dev/null"]:
        result = product.ppaml_trace(command[0], tmp_path / "t", *command[1:])
        assert f"The timeline holds {len(calls)} of those 300001" in result.stdout + result.stderr


def killed_in_recursion(outer_calls, callers):
    """`callers` are the phases around the calls of phase 0, of which the last never ends."""
    thread = Thread()
    for caller in callers:
        thread.start(caller)
        for _ in range(outer_calls):
            thread.start(0, caller)
            thread.add(0, 1)
            thread.stop(0)
        if caller != callers[-1]:
            thread.stop(caller)
    for depth in range(3):
        thread.start(0, depth)
        thread.start(0, 9)
        thread.add(0, 100)
        thread.stop(0)
        thread.add(0, 10000)
    thread.words.append("k")
    return thread


@pytest.mark.parametrize("keep", ["all", "summary"])
@pytest.mark.parametrize("outer_calls, callers", [(0, [1]), (5, [1]), (5, [1, 2])])
def test_finished_calls_inside_an_uncounted_one_are_counted(tmp_path, keep, outer_calls, callers):
    record([killed_in_recursion(outer_calls, callers)], tmp_path / "t", status=-9, keep=keep)
    counts = product.rows_by_phase(tmp_path / "t")["0"]["counters"]["a0"]
    expected = outer_calls * len(callers) + 300
    assert counts == {"exclusive": expected,
                      "inclusive": expected if keep == "all" or len(callers) == 1 else None}


@pytest.mark.parametrize("keep", ["all", "summary"])
@pytest.mark.parametrize("by", ["phase", "path", "size"])
def test_nested_sizes_have_no_rate(tmp_path, keep, by):
    thread = Thread()
    thread.start(0, 5)
    call(thread, 0, 100, 5)
    call(thread, 1, 100, 5)
    thread.stop(0)
    record([thread], tmp_path / "t", keep=keep)
    assert {row["phase"]: row["size_per_second"]
            for row in product.report(tmp_path / "t", "--by", by)["rows"]} == {"0": None, "1": 5e7}


def test_a_short_call_that_overlaps_a_long_one_is_kept(tmp_path):
    thread = Thread()
    thread.words = "+0 t10 +1 t10 +2 t10 -1 t5000 -2 t10 -0".split()
    record([thread], tmp_path / "t", min_duration="1us")
    assert {call["path"] for call in exported(tmp_path / "t")} == {"0", "0/1", "0/1/2"}
