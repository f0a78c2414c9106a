"""Spans agree with the program's own times, however many are open and however the run ends."""

import json
import math

import otf2
import product
import pytest
from speaking import KILLED, exported, notes, say, script

COUNT, TOO_LITTLE = (1200, "64K") if product.SANITIZER else (10000, "200K")  # 1,000 have tracks


def run_queue(*arguments, **settings):
    """For each span in the order begun, the least and the most that it can have taken."""
    result = product.run(product.BUILD / "tests/named/queue", COUNT, *arguments,
                         status=KILLED if arguments else 0,
                         env=product.environment(output="trace", **settings))
    return [tuple(map(int, line.split())) for line in result.stdout.splitlines()]


def is_within(ns, least, most):
    """The two clocks' rates differ a little."""
    return least * 0.999 - 100 <= ns <= most * 1.001 + 100


def assert_call_by_call(spans, bounds):
    assert len(spans) == len(bounds)
    for span, (least, most) in zip(sorted(spans, key=lambda row: int(row["start_ns"])), bounds):
        assert (span["unfinished"], span["exclusive_ns"]) == ("0" if most else "1", "")
        assert not most or is_within(int(span["duration_ns"]), least, most)


@pytest.mark.parametrize("arguments", [[], ["kill"]])
def test_ten_thousand_open_at_once_agree_call_by_call(arguments):
    bounds = run_queue(*arguments)
    assert_call_by_call(exported(kind="span"), bounds)
    report = product.report("trace")
    assert report["trace"]["threads"] == 3 and "Not analysed" not in notes()
    row = product.rows_by_phase("trace")["queued"]
    assert (row["span"], row["calls"], row["unfinished"]) == (
        True, COUNT, len(arguments) * COUNT // 10)
    assert all(count == {"inclusive": None, "exclusive": None}
               for count in row["counters"].values())
    assert len(product.report("trace", "--by", "thread", "--phase", "queued")["rows"]) == 1
    assert product.run("otf2-print", "-G", "trace/traces.otf2").stdout.count("\nLOCATION ") == 1004


def test_a_spool_gives_the_same_as_its_archive():
    bounds = run_queue("kill")
    with open("trace/traces.otf2", "w") as foreign:  # so that it cannot be finished in place
        foreign.write("something else")
    assert "snapshot" in product.ppaml_trace("report", "trace").stderr
    assert_call_by_call(exported(kind="span"), bounds)


@pytest.mark.parametrize("arguments", [[], ["kill"]])
@pytest.mark.parametrize("keep", ["summary", TOO_LITTLE, "64M"])
def test_a_bounded_run_counts_them_all(keep, arguments):
    bounds = [each for each in run_queue(*arguments, keep=keep) if each[1]]
    least, most = (sorted(each) for each in zip(*bounds))
    for by in "phase", "path", "depth", "size", "thread":
        (row,) = product.report("trace", "--by", by, "--phase", "queued")["rows"]
        assert (row["calls"], row["unfinished"]) == (COUNT, COUNT - len(bounds))
        assert row["exclusive_ns"] is None and row["at_least"] == bool(arguments)
        assert is_within(row["inclusive_ns"], sum(least), sum(most))
        assert is_within(row["min_ns"], least[0], most[0])
        assert is_within(row["max_ns"], least[-1], most[-1])
        middle = math.ceil(len(bounds) / 2) - 1
        assert is_within(row["p50_ns"], 0.99 * least[middle], 1.01 * most[middle])
    shown = exported(kind="span")
    if keep == "64M":
        assert_call_by_call(shown, bounds)
    elif keep == TOO_LITTLE:
        assert 0 < len(shown) < len(bounds)
        assert is_within(max(int(span["duration_ns"]) for span in shown), least[-1], most[-1])
    else:
        assert not shown


def test_an_end_does_nothing_twice_after_a_fork_or_after_done():
    say("span=a=0 span_end=0 span_end=0 span=b=1 child{ span_end=1 } span_end=1 span_end=2 "
        "span=c=3 use=default done span_end=3")
    assert [(row["phase"], row["unfinished"]) for row in exported(kind="span")] == [
        ("a", "0"), ("b", "0"), ("c", "1")]
    assert "'c' has 1 unfinished span" in notes()


def test_a_pause_or_exclude_leaves_a_span_out_whole():
    say("span=a=0 use=default pause span=b=1 span_end=0 resume span_end=1 span=c=2 span_end=2",
        exclude="c")
    assert script() == "+a -a"


def test_spans_and_calls_of_one_phase_have_a_row_each():
    say("span=a=0 begin=a sleep=2 end=a thread{ span_end=0 }")
    rows = {row["span"]: row for row in product.report("trace")["rows"]}
    assert rows[True]["inclusive_ns"] > rows[False]["exclusive_ns"] >= 2e6
    folded = product.ppaml_trace("export", "trace", "--to", "folded", "-o", "-").stdout
    assert "(spans);a " in folded
    events = json.loads(
        product.ppaml_trace("export", "trace", "--to", "perfetto", "-o", "-").stdout)
    assert [event["ph"] for event in events["traceEvents"] if event["name"] == "a"] == list("Xbe")
    with otf2.reader.open("trace/traces.otf2") as trace:
        assert [location.name for location, _ in trace.events].count("Spans") == 2


@pytest.mark.parametrize("keep", ["all", "summary"])
@pytest.mark.parametrize("words", ["begin=a thread{ end=a } sleep=5",
                                   "begin=b " + "begin=a " * 20 + "end=b " + "end=a " * 20])
def test_a_call_that_cannot_be_paired_is_unknown(words, keep):
    say(words, keep=keep)
    row = product.rows_by_phase("trace")["a"]
    assert (row["inclusive_ns"], row["max_ns"], row["at_least"]) == (None, None, False)
    assert "spans" in notes() and "lower bound" not in notes()
    assert "unknown" in product.ppaml_trace("report", "trace").stdout.split("\n\n")[1]
    assert all(row["duration_ns"] == "" for row in exported() if row["phase"] == "a")


def test_the_example_times_its_queue():
    product.ppaml_trace("record", "--", product.BUILD / "examples/queue/work_queue")
    rows = product.rows_by_phase("trace")
    assert {phase: (row["calls"], row["span"]) for phase, row in rows.items()} == {
        "in the queue": (400, True), "read_block": (400, False), "hash_block": (400, False)}
    assert rows["hash_block"]["counters"]["bytes"]["inclusive"] == 400 * 65536


@pytest.mark.parametrize("keep", ["all", "1M", "summary"])
def test_a_run_lasts_as_long_as_the_span_that_it_died_in(keep):
    product.ppaml_trace("record", "--keep", keep, "--", product.BUILD / "tests/named/words",
                        *"begin=a end=a span=hung=0 sleep=200 kill".split(), status=KILLED)
    assert product.report("trace")["trace"]["length_ns"] >= 199e6


def test_a_span_is_marked_in_a_narrow_table_and_has_no_known_overhead():
    say("span=a=0 begin=a add=bytes=5 end=a span_end=0", events="task-clock,page-faults")
    table = product.ppaml_trace("report", "trace", env=product.environment() | {"COLUMNS": "60"})
    assert "span" in table.stdout.split("\n\n")[1].splitlines()[0].split()
    assert {row["span"]: row["overhead_ns"] is None
            for row in product.report("trace")["rows"]} == {True: True, False: False}


@pytest.mark.parametrize("first", ["", "span=s=1 sleep=100 span_end=1"])
def test_the_end_of_a_span_turns_no_sleep_into_cpu_time(first):
    say(f"{first} begin=a span=s=0 sleep=1000 span_end=0 end=a", keep="1M", events="task-clock")
    [call] = [row for row in exported() if row["phase"] == "a"]
    assert 0 < int(call["task-clock"]) < int(call["duration_ns"]) / 2


@pytest.mark.parametrize("keep", ["all", "summary"])
def test_a_killed_call_lasted_until_the_last_span_ended(keep):
    say("begin=a span=s=0 sleep=100 span_end=0 kill", status=KILLED, keep=keep)
    assert product.rows_by_phase("trace")["a"]["inclusive_ns"] > 99e6
