"""What the commands advise when a user would otherwise be misled."""

import json

import pytest
from product import environment, ppaml_trace, report, rows_by_phase
from synthetic import Archive
from test_diff import write_runs


@pytest.mark.parametrize("before, after, verdict, advised", [
    ([1000, 2000, 4000], [2000, 4000, 8000], "same", True),
    ([2000, 4000, 8000], [1000, 2000, 4000], "same", True),
    ([1000, 1010, 990], [1020, 1000, 995], "same", False),
    ([1000, 1010, 990], [2000, 2020, 1980], "worse", False)])
def test_diff_says_when_noise_hides_a_large_change(tmp_path, before, after, verdict, advised):
    sides = [write_runs(tmp_path / name, {"solve": [1000 * total for total in totals]})
             for name, totals in [("before", before), ("after", after)]]
    answer = json.loads(ppaml_trace("diff", *sides, "--format", "json").stdout)
    assert [row["verdict"] for row in answer["rows"]] == [verdict]
    assert ("'solve' is inconclusive" in json.dumps(answer["notes"])) == advised


@pytest.mark.parametrize("command", ["html", "export --to csv"])
def test_an_output_file_without_its_option(command):
    assert "-o FILE" in ppaml_trace(*command.split(), "trace", "out", status=2).stderr


def notes_of(trace, *arguments):
    return [note["text"] for note in report(trace, *arguments)["notes"]]


@pytest.mark.parametrize("properties, order", [
    ({"clock": "tsc", "clock_order": "fast"}, "fast"),
    ({"clock": "tsc", "clock_order": "ordered"}, "ordered"),
    ({"clock": "monotonic"}, None)])
def test_the_fast_clock_gets_one_warning_about_short_phases(tmp_path, properties, order):
    trace = tmp_path / "trace"
    with Archive(trace) as archive:
        archive.process(**properties)
        thread = archive.thread()
        thread.call(0, 10, "lookup")
        thread.call(10, 1590, "use")
        thread.call(2000, 52000, "long")
    assert report(trace)["trace"]["processes"][0]["clock_order"] == order
    heading = ppaml_trace("report", trace).stdout.splitlines()[1]
    assert heading.endswith(f"3 calls, {order} clock" if order else "3 calls")
    notes = notes_of(trace, "--by", "thread")
    assert len(notes) == (order == "fast")
    for note in notes:
        assert "of 'use', 'lookup' are" in note and "PPAMLTRACER_CLOCK=ordered" in note


@pytest.mark.parametrize("length, words", [(100, "'p4' and 3 more"), (50000, None)])
def test_the_fast_clock_s_warning_is_short_and_only_where_it_matters(tmp_path, length, words):
    with Archive(tmp_path / "trace") as archive:
        archive.process(clock_order="fast")
        thread = archive.thread()
        for i in range(8):
            thread.call(i * length, (i + 1) * length, f"p{i}")
    assert [words in note for note in notes_of(tmp_path / "trace")] == ([True] if words else [])


def test_a_pattern_that_matched_nothing_gets_a_remark(tmp_path):
    with Archive(tmp_path / "trace") as archive:
        for _ in range(2):
            process = archive.process(
                unmatched_patterns="include = GAM*; exclude = Beta; exclude = a; b",
                excluded="delta, gamma")
            archive.thread(process=process).call(0, 10, "beta")
    assert [note.removeprefix("This pattern matched no phase: ")
            for note in notes_of(tmp_path / "trace") if "matched no" in note] == [
        "include = GAM*. Letter case matters: did you mean 'gamma'?",
        "exclude = Beta. Letter case matters: did you mean 'beta'?", "exclude = a; b"]
    ppaml_trace("check", tmp_path / "trace")


def test_a_pattern_that_matched_in_another_process_gets_no_remark(tmp_path):
    with Archive(tmp_path / "trace") as archive:
        first = archive.process(unmatched_patterns="include = solve; exclude = log*; exclude = x")
        archive.thread(process=first).call(0, 10, "read")
        second = archive.process(unmatched_patterns="include = read; exclude = x",
                                 excluded="plot, logging")
        archive.thread(process=second).call(0, 10, "solve")
    assert [note for note in notes_of(tmp_path / "trace") if "matched no" in note] == [
        "This pattern matched no phase: exclude = x"]


@pytest.mark.parametrize("properties, omitted", [({"skip_ns": 2.0}, False), ({}, True)])
def test_the_note_on_max_depth_says_whether_skipping_is_priced(tmp_path, properties, omitted):
    with Archive(tmp_path / "trace") as archive:
        archive.process(max_depth=3, deep_calls=9, **properties)
        archive.thread().call(0, 10, "work")
    note, = notes_of(tmp_path / "trace")
    assert "left out 9 calls" in note and ("omits" in note) == omitted


def write_bound_run(path, calls, size_ns=6.0, binding_ns=200.0):
    """For each size n of `calls`, 'loop' makes n sized calls of 'item' through a binding. Each
    takes 50 ns of work beside the tracer's cost."""
    each, now = int(2 * 10 + size_ns + binding_ns) + 50, 0
    with Archive(path) as archive:
        archive.process(transition_ns=10.0, size_ns=size_ns,
                        **{f"binding_ns::{archive.region('item')}": binding_ns})
        thread = archive.thread()
        for count in calls:
            thread.enter(now, "loop", size=count)
            for _ in range(count):
                thread.call(now + each // 2, now + each, "item", size=1)
                now += each
            thread.leave(now, "loop")
    return path


def test_sizes_and_bindings_are_overhead_in_every_command(tmp_path):
    trace = write_bound_run(tmp_path / "trace", [10, 20])
    loops_ns = 30 * (2 * 10 + 6 + 200) + 2 * (10 + 6)
    assert rows_by_phase(trace)["loop"]["overhead_ns"] == loops_ns
    advice, = notes_of(trace)
    assert "PPAMLTRACER_EXCLUDE='item'" in advice
    assert f'"overhead":{loops_ns},' in ppaml_trace("html", trace, "-o", "-").stdout
    fit, = json.loads(ppaml_trace("scaling", trace, "--phase", "loop", "--format", "json").stdout
                      )["rows"]
    assert [point["cost"] for point in fit["points"]] == [500, 1000]

    for run in "12":
        write_bound_run(tmp_path / "before" / run, [10], binding_ns=0.0)
        write_bound_run(tmp_path / "after" / run, [10])
    rows = json.loads(ppaml_trace("diff", tmp_path / "before", tmp_path / "after", "--format",
                                  "json").stdout)["rows"]
    assert {row["reason"] for row in rows} == {"tracing overhead could explain it"}


@pytest.mark.parametrize("width", [40, 60, 80, 100])
def test_the_line_to_paste_is_never_wrapped(tmp_path, width):
    names = ["update cell", "halo exchange", "a rather long name with many spaces in it"]
    with Archive(tmp_path / "trace") as archive:
        archive.process(transition_ns=100.0)
        thread = archive.thread()
        for time, name in enumerate(names):
            thread.call(200 * time, 200 * time + 101 + time, name)
    table = ppaml_trace("report", tmp_path / "trace",
                        env=environment() | {"COLUMNS": str(width)}).stdout
    assert f"PPAMLTRACER_EXCLUDE='{','.join(reversed(names))}'\n" in table


def test_the_line_to_paste_has_a_functions_name_as_it_was_recorded(tmp_path):
    with Archive(tmp_path / "trace") as archive:
        archive.functions = ["solve (automatic)"]
        archive.process(transition_ns=100.0)
        thread = archive.thread()
        thread.call(0, 101, "solve (automatic)")
        thread.call(200, 301, "gear (automatic)")
    [advice] = notes_of(tmp_path / "trace")
    assert set(advice.split("'")[-2].split(",")) == {"solve", "gear (automatic)"}


def diff_notes(tmp_path, before, after):
    """Each side is a list of runs: their ranks, threads a rank, and clock."""
    for side, runs in ("before", before), ("after", after):
        (tmp_path / side).mkdir()
        for run, (ranks, threads, clock) in enumerate(runs):
            with Archive(tmp_path / side / f"run-{run}") as archive:
                for rank in range(ranks):
                    archive.process(f"MPI Rank {rank}", clock_order=clock)
                    for thread in range(threads):
                        archive.thread(f"thread {thread}").call(0, 1000 + run, "solve")
    return str(json.loads(ppaml_trace(
        "diff", tmp_path / "before", tmp_path / "after", "--format", "json").stdout)["notes"])


PLAIN = (2, 1, "ordered")


@pytest.mark.parametrize("after, words", [
    ([(2, 1, "fast")] * 2, "Only the runs after have clock = fast"),
    ([(2, 4, "ordered")] * 2, "threads are summed"),
    ([(4, 1, "ordered"), PLAIN], "runs of one side differ in ranks"),
    ([PLAIN] * 2, None)])
def test_diff_says_how_its_sides_differ(tmp_path, after, words):
    notes = diff_notes(tmp_path, [PLAIN] * 2, after)
    assert words in notes if words else "warning" not in notes
