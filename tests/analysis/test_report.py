"""`report` and `check` on synthetic traces."""

import csv
import io
import os
import pty
import re
import subprocess

import model
import pytest
from product import PPAML_TRACE, environment, ppaml_trace, report, rows_by_phase
from synthetic import AWKWARD_NAMES, Archive


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "trace"


@pytest.fixture(scope="module", params=[(1, 0.0), (2, 0.2)], ids=["nested", "overlapping"])
def modelled(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("random") / "trace"
    return path, model.random_trace(path, *request.param)


def notes(trace, *arguments):
    return " | ".join(note["text"] for note in report(trace, *arguments)["notes"])


def table(trace, *arguments, columns=None):
    env = {k: v for k, v in environment().items() if k != "COLUMNS"}
    return ppaml_trace("report", trace, *arguments,
                       env=env | ({"COLUMNS": str(columns)} if columns else {})).stdout


@pytest.mark.parametrize("by", ["phase", "path", "depth", "size", "thread", "process"])
def test_every_grouping_equals_the_model(modelled, by):
    path, calls = modelled
    expected, rows = model.rows(calls, by), report(path, "--by", by)["rows"]
    assert len(rows) == len(expected)
    for row in rows:
        in_row, outermost = expected[row["phase"], row[by]]
        costs = [{"inclusive": row["inclusive_ns"], "exclusive": row["exclusive_ns"]},
                 *(row["counters"][name] for name in model.COUNTERS)]
        assert costs == [{"inclusive": sum(call.inclusive[i] for call in outermost),
                          "exclusive": sum(call.exclusive[i] for call in in_row)}
                         for i in range(3)]
        assert (row["calls"], row["unfinished"]) == (len(in_row), 0)
        assert row["overhead_ns"] == 3 * sum(call.transitions for call in outermost)
        durations = [call.inclusive[0] for call in in_row]
        assert (row["min_ns"], row["max_ns"]) == (min(durations), max(durations))
        assert row["p50_ns"] == pytest.approx(model.percentile(durations, 0.5), rel=0.01)
        assert row["p99_ns"] == pytest.approx(model.percentile(durations, 0.99), rel=0.01)


def test_paths_come_as_a_tree(modelled):
    stack = []
    for row in report(modelled[0], "--by", "path", "--sort", "calls")["rows"]:
        stack[row["level"] - 1:] = [row["phase"]]
        assert row["path"] == "/".join(stack)


def test_processes_show_rank_host_and_imbalance(trace):
    with Archive(trace) as archive:
        for rank, time in enumerate([100, 100, 400]):
            process = archive.process(f"MPI Rank {rank}", f"node{rank}", rank=rank)
            archive.thread(process=process).call(0, time, "solve")
    rows = report(trace, "--by", "process")["rows"]
    assert [(row["rank"], row["host"], row["imbalance_percent"]) for row in rows] == [
        (rank, f"node{rank}", 100) for rank in range(3)]
    assert re.search(r"MPI Rank 2 +2 +node2 +1 +400 ns +\+100.0%", table(trace, "--by", "process"))


@pytest.mark.parametrize("key, value", [
    ("calls", lambda row: -row["calls"]), ("EXCLUSIVE", lambda row: -row["exclusive_ns"]),
    ("p99_ns", lambda row: -row["p99_ns"]), ("name", lambda row: row["phase"]),
    ("Page-Faults", lambda row: -row["counters"]["page-faults"]["inclusive"])])
def test_sorting(modelled, key, value):
    values = [value(row) for row in report(modelled[0], "--by", "depth", "--sort", key)["rows"]]
    assert values == sorted(values) and len(set(values)) > 1


def test_phase_pattern(modelled):
    assert set(rows_by_phase(modelled[0], "--phase", "[ab]")) == {"a", "b"}
    assert "did you mean" in ppaml_trace("report", modelled[0], "--phase", "A", status=2).stderr


def test_histogram_counts_each_call_in_its_bar(modelled):
    path, calls = modelled
    for by in "phase", "depth":
        expected = model.rows(calls, by)
        for row in report(path, "--by", by, "--histogram")["rows"]:
            durations = [call.inclusive[0] for call in expected[row["phase"], row[by]][0]]
            assert sum(bar["calls"] for bar in row["histogram"]) == len(durations)
            for bar in row["histogram"]:
                assert bar["calls"] == sum(bar["low_ns"] <= d < bar["high_ns"] for d in durations)
    assert re.search(r"us to .* ####", table(path, "--histogram"))


def test_csv_holds_the_figures_of_json(modelled):
    lines = csv.DictReader(io.StringIO(table(modelled[0], "--format", " CSV ")))
    assert [(line["phase"], int(line["calls"]), int(line["counters.page-faults.exclusive"]))
            for line in lines] == [
        (row["phase"], row["calls"], row["counters"]["page-faults"]["exclusive"])
        for row in report(modelled[0])["rows"]]


@pytest.mark.parametrize("ours", [True, False])
def test_overlap_keeps_the_true_times(trace, ours):
    with Archive(trace, ours=ours) as archive:
        thread = archive.thread()
        thread.enter(0, "A")
        thread.enter(10, "B")
        if ours:
            thread.leave(30, "B", marks=["suspended"])
        thread.leave(30, "A")
        if ours:
            thread.enter(30, "B", marks=["continued"])
        thread.leave(70, "B")
    assert {phase: (row["calls"], row["inclusive_ns"], row["exclusive_ns"])
            for phase, row in rows_by_phase(trace).items()} == {"A": (1, 30, 10), "B": (1, 60, 60)}
    assert "'B' has 1 overlapping call" in ppaml_trace("check", trace, status=1).stdout


def test_mishaps_are_named_and_counted(trace):
    with Archive(trace) as archive:
        thread = archive.thread(**{f"stray_stops::{archive.region('stray')}": 7})
        for start in 0, 100:
            thread.enter(start, "outer")
            thread.enter(start + 10, "skipped")
            thread.leave(start + 50, "skipped", marks=["unfinished", "mismatch"])
            thread.leave(start + 50, "outer")
        thread.enter(200, "hung")
        thread.leave(900, "hung", marks=["unfinished"])
    result = report(trace)
    assert {m["phase"]: (m["unfinished"], m["mismatches"], m["stray_stops"])
            for m in result["mishaps"]} == {"stray": (0, 0, 7), "skipped": (2, 2, 0),
                                            "hung": (1, 0, 0)}
    assert {row["phase"]: (row["calls"], row["unfinished"], row["inclusive_ns"])
            for row in result["rows"]} == {"outer": (2, 0, 100), "skipped": (2, 2, 80),
                                           "hung": (1, 1, 700)}
    for text in table(trace), ppaml_trace("check", trace, status=1).stdout:
        for expected in "'stray' has 7 stray stops", "'skipped' has 2 mismatched", "'hung' has 1":
            assert expected in text


@pytest.mark.parametrize("anchor, properties, whole, words", [
    ({}, {"end": "died"}, False, "The run died"),
    ({}, {"end": "running"}, False, "snapshot"),
    ({}, {"dropped": 12, "drop_cause": "max_size reached"}, False, "12 transitions: max_size"),
    ({}, {"interrupting": 2}, False, "2 transitions that a signal handler"),
    ({"MISSING_RANKS": "3,8-11"}, {}, False, "missing: 3,8-11"),
    ({"DAMAGE": "block 4 is corrupt"}, {}, False, "block 4 is corrupt"),
    ({}, {}, False, "incomplete"),
    ({}, {"paused_calls": 5}, True, "paused, which left out 5 calls"),
    ({}, {"max_depth": 3, "deep_calls": 9}, True, "max_depth = 3 left out 9 calls"),
    ({}, {"excluded": "tiny, tinier"}, True, "tiny, tinier"),
    ({}, {"events_problem": "cycles: no PMU"}, True, "cycles: no PMU")])
def test_what_is_missing_is_said(trace, anchor, properties, whole, words):
    with Archive(trace, anchor=anchor | {"COMPLETE": str(whole).lower()}) as archive:
        archive.process(**properties)
        archive.thread().call(0, 10, "work")
    assert report(trace)["complete"] == whole
    assert words in table(trace)
    assert words in ppaml_trace("report", trace, "--format", "csv").stderr
    assert words in ppaml_trace("check", trace, status=0 if whole else 1).stdout


def test_a_partial_sum_of_a_counter_is_absent(trace):
    with Archive(trace, ["faults"]) as archive:
        loser = archive.thread("loser", counters_absent="the descriptor was closed")
        for thread, end_counts in (archive.thread("keeper"), [9]), (loser, None):
            thread.enter(0, "early", [0])
            thread.leave(10, "early", [4])
            thread.enter(20, "late", [5])
            thread.leave(30, "late", end_counts)
    rows = rows_by_phase(trace)
    assert rows["early"]["counters"]["faults"] == {"inclusive": 8, "exclusive": 8}
    assert rows["late"]["counters"]["faults"] == {"inclusive": None, "exclusive": None}
    assert {row["thread"]: row["counters"]["faults"]["inclusive"] for row in
            report(trace, "--by", "thread", "--phase", "late")["rows"]} == {
        "keeper": 4, "loser": None}
    assert "the descriptor was closed" in notes(trace) and "absent in 1 of 4" in notes(trace)


def test_rates_need_both_their_counters(trace):
    names = ["cycles:u", "instructions:u", "branches", "branch-misses", "flops", "cache-misses"]
    with Archive(trace, names) as archive:
        thread = archive.thread()
        thread.enter(0, "work", [0] * 6)
        thread.leave(2000, "work", [400, 1000, 200, 10, 5000, 1])
    assert rows_by_phase(trace)["work"]["rates"] == {
        "ipc": 2.5, "branch_miss_percent": 5, "mflops": 2500}


def test_overhead_is_flagged_with_its_cure_and_can_be_subtracted(trace):
    with Archive(trace, ["instructions"]) as archive:
        archive.process(**{"transition_ns": 20.0, "transition_count::instructions": 50.0})
        thread, steps = archive.thread(), iter(range(100))

        def step(move, phase):  # Each takes 25 ns and 60 instructions, the tracer's included.
            count = next(steps)
            move(25 * count, phase, [60 * count])

        step(thread.enter, "main")
        for move in [thread.enter, thread.leave] * 10:
            step(move, "it's a*")
        for move in [thread.enter] * 10 + [thread.leave] * 10:
            step(move, "recurse")
        step(thread.leave, "main")
        thread.enter(2000, "slow", [5000])
        thread.leave(3000, "slow", [9000])
    assert {phase: (row["overhead_ns"], row["overhead_dominates"])
            for phase, row in rows_by_phase(trace).items()} == {
        "main": (820, True), "it's a*": (200, True), "recurse": (380, True), "slow": (20, False)}
    advice = notes(trace, "--by", "path")
    assert r"PPAMLTRACER_EXCLUDE='recurse,it'\''s a\*'" in advice
    assert "PPAMLTRACER_MAX_DEPTH=2" in advice
    assert "'main'" not in advice and "'slow'" not in advice
    main = rows_by_phase(trace, "--compensate")["main"]
    assert (main["inclusive_ns"], main["exclusive_ns"], main["max_ns"]) == (205, 60, 205)
    assert main["counters"]["instructions"] == {"inclusive": 410, "exclusive": 120}


def test_an_empty_trace(trace):
    with Archive(trace) as archive:
        archive.thread()
    for by in "phase", "path", "size", "thread":
        assert report(trace, "--by", by)["rows"] == []
    assert "0 calls" in table(trace) and "Whole" in ppaml_trace("check", trace).stdout


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    env = {k: v for k, v in environment().items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen([PPAML_TRACE, *arguments], stdout=theirs, env=env), \
            open(ours, "rb", buffering=0) as screen:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):
            while True:
                shown += screen.read(65536)
    return shown.decode()


def test_names_stay_text(trace):
    with Archive(trace, ["\x1b[31m"]) as archive:
        archive.process("\x1b[H", "\x07", command="run\x1b[2J", excluded="\x1b[5m")
        thread = archive.thread("\x1b[K")
        for i, name in enumerate(AWKWARD_NAMES):
            thread.call(i, i + 1, name)
    assert set(rows_by_phase(trace)) == set(AWKWARD_NAMES)
    forbidden = re.compile("[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f]")
    for arguments in [], ["--by", "thread", "--histogram"], ["--by", "process"]:
        shown = table(trace, *arguments)
        assert not forbidden.search(shown) and "\u202e" not in shown
        assert "排序 ünï 🙂" in shown and r"two\nlines" in shown and "x" * 4096 in table(trace)
    for form in "csv", "json":
        assert not forbidden.search(on_terminal("report", trace, "--format", form))
    coloured = on_terminal("report", trace)
    assert "\x1b[1m" in coloured and not forbidden.search(re.sub(r"\x1b\[(0|1|33)m", "", coloured))


@pytest.mark.parametrize("columns", [60, 80, 120])
@pytest.mark.parametrize("by", ["phase", "path", "size", "process"])
def test_the_table_fits_the_terminal(trace, columns, by):
    with Archive(trace, ["task-clock", "page-faults"]) as archive:
        thread = archive.thread()
        thread.enter(0, "long " * 50, [0, 0])
        thread.enter(1, "short", [0, 0], size=7)
        thread.leave(1234568, "short", [1000, 123456])
        thread.leave(2 * 10**9, "long " * 50, [1000, 123456])
    shown = table(trace, "--by", by, "--histogram", columns=columns)
    assert max(map(len, shown.splitlines())) <= columns
    assert "1.23 ms" in shown and "2.00 s" in shown


@pytest.mark.parametrize("arguments, words", [
    (["reprot"], "did you mean 'report'"),
    (["report"], "needs TRACE"),
    (["report", "a", "b"], "unexpected argument 'b'"),
    (["report", "a", "--by", "theard"], "did you mean 'thread'"),
    (["report", "a", "--format", "yaml"], "choose from table, csv, json"),
    (["report", "a", "--histgram"], "did you mean --histogram"),
    (["report", "a", "--by"], "--by needs a value"),
    (["check", "-x"], "unknown option -x; check takes no options"),
    (["export", "a", "--format", "csv"], "export takes --to, --output, --metric"),
    (["report", "a", "-by", "path"], "report takes --by, --phase"),
    (["--by", "path", "report", "a"], "the command comes first"),
    (["report", "a", "--phase", "x", "--phase", "y"], "write '@(x|y)'"),
    (["scaling", "a", "--phase", "x", "--phase", "y"], "write '@(x|y)'"),
    (["html", "a", "-o", ""], "with -o FILE"),
    (["diff", "a", "b", "--fail-above", "5,5"], "takes a percentage"),
    (["export", "a", "-o", "b"], "needs --to")])
def test_bad_usage(arguments, words):
    assert words in ppaml_trace(*arguments, status=2).stderr


@pytest.fixture
def recursive(trace):
    """'inner' takes 80 ns at each of three depths, inside 100 ns of 'outer'."""
    with Archive(trace) as archive:
        thread = archive.thread()
        thread.enter(0, "outer")
        for _ in range(3):
            thread.enter(10, "inner")
        for _ in range(3):
            thread.leave(90, "inner")
        thread.leave(100, "outer")
        thread.call(100, 130, "last")
    return trace


def phases(trace, *arguments):
    return [row["phase"] for row in report(trace, *arguments)["rows"]]


def test_recursion_counts_once_in_the_order_of_depths(recursive):
    assert phases(recursive, "--by", "depth") == ["outer", "inner", "inner", "inner", "last"]


def test_headings_are_sort_keys(recursive):
    assert phases(recursive, "--sort", "Share") == ["inner", "last", "outer"]
    assert phases(recursive, "--sort", "phase") == ["inner", "last", "outer"]
    assert phases(recursive, "--sort", "tracer") == phases(recursive, "--sort", "overhead")


def test_several_phases_can_be_chosen(recursive):
    assert phases(recursive, "--phase", "@(last|outer)") == ["outer", "last"]


@pytest.mark.parametrize("arguments, words", [
    (["report", "--sort", "exclusiv"], "did you mean 'exclusive'"),
    (["report", "--phase", "last,outer"], "'@(a|b)'"),
    (["scaling", "--metric", "cycles"], "record it with PPAMLTRACER_EVENTS")])
def test_a_name_that_the_trace_lacks(recursive, arguments, words):
    assert words in ppaml_trace(*arguments, recursive, status=2).stderr


def test_a_folder_of_traces_suggests_one(recursive):
    assert f"such as {recursive}\n" in ppaml_trace("check", recursive.parent, status=2).stderr


def test_help_and_version():
    assert ppaml_trace("report", "--HELP").stdout.startswith("Usage: ")
    assert re.match(r"ppaml-trace \(ppamltracer\) \d", ppaml_trace("--version").stdout)
    for command in "report", "scaling", "diff", "export", "check":
        assert command in ppaml_trace("--help").stdout
        assert ppaml_trace(command, "--help").stdout.startswith(f"Usage: ppaml-trace {command} ")


def test_output_that_cannot_be_written_is_an_error(modelled):
    with open("/dev/full", "w") as full:
        result = subprocess.run([PPAML_TRACE, "report", modelled[0]], stdout=full,
                                stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2 and "disk is full" in result.stderr
