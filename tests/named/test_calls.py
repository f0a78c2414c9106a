"""`calls` and `--window` on recorded runs: bounded ones, and spans."""

import json

import product
import pytest
from speaking import KILLED, exported, say


def calls(*options):
    return json.loads(product.ppaml_trace("calls", "trace", "--format=json", *options).stdout)


@pytest.mark.parametrize("keep", ["all", "64K", "summary"])
def test_the_slowest_calls_outlive_the_timeline(keep):
    quick = "begin=b end=b " * 3000
    say(f"begin=a begin=b sleep=200 end=b {quick} end=a begin=hang begin=b end=b kill",
        status=KILLED, keep=keep)
    result = calls("--slowest", 2)
    outer, inner = result["rows"]
    assert (outer["path"], inner["path"]) == ("a", "a/b") and inner["duration_ns"] >= 200e6
    assert inner["duration_ns"] == product.rows_by_phase("trace")["b"]["max_ns"]
    assert outer["start_ns"] <= inner["start_ns"] < result["trace"]["length_ns"] - 200e6
    assert [row["unfinished"] for row in calls("--slowest", 5, "--phase", "hang")["rows"]] == [1]
    if keep == "summary":
        assert result["surroundings"] is None
        assert "only totals" in product.ppaml_trace("calls", "trace", "--window=:", status=2).stderr
    else:
        around = calls(*result["surroundings"].split()[-2:])
        assert inner["start_ns"] in [row["start_ns"] for row in around["rows"]]
        assert "paused" not in str(around["notes"])


def test_a_window_holds_its_own_spans_values_and_marks():
    say("span=s value=v=1 mark=early sleep=2 begin=a value=v=2 mark=inside end=a sleep=2 "
        "value=v=3 span_end=0")
    call, = exported(kind="call")
    start, ns = int(call["start_ns"]), int(call["duration_ns"])
    text = product.ppaml_trace("export", "trace", f"--window={start}ns:{start + ns}ns", "--to=csv",
                               "-o-").stdout
    assert sorted((row[3], row[9], *row[-3:]) for line in text.splitlines()[1:]
                  if (row := line.split(","))) == [
        ("a", str(ns), "call", "", "0"), ("inside", "", "mark", "", ""),
        ("s", str(ns), "span", "", "1"), ("v", "", "value", "2", "")]


def test_a_call_can_be_both_clipped_and_unfinished():
    say("begin=hang sleep=5 begin=b end=b kill", status=KILLED)
    assert "clipped, never ended" in product.ppaml_trace("calls", "trace", "--window=-1ms:").stdout


def test_a_window_with_gaps_has_no_shares_and_its_stacks_say_so():
    say("begin=a " + "begin=b end=b " * 20000 + "begin=c end=c end=a", keep="64K")
    rows = product.rows_by_phase("trace", "--window=:")
    assert rows["a"]["exclusive_ns"] is None and rows["c"]["exclusive_ns"] is not None
    table = product.ppaml_trace("report", "trace", "--window=:", "--phase=c",
                                env=product.environment() | {"COLUMNS": "200"}).stdout
    heading, row = table.split("\n\n")[1].splitlines()
    assert "share" not in heading or row[heading.index("share") + 4] == "-"
    assert "The stacks lack" in product.ppaml_trace("export", "trace", "--window=:", "--to=folded",
                                                    "-o-").stderr


def test_values_that_are_no_numbers_are_told_of():
    say("begin=a value=r=1 value=r=nan value=r=-inf end=a")
    assert "NaN or infinity for 2 values" in product.ppaml_trace("export", "trace", "--to=csv",
                                                                 "-o-").stderr


def test_check_counts_no_track_of_spans_as_a_thread():
    say("span=s=0 begin=a end=a span_end=0")
    assert "on 1 thread." in product.ppaml_trace("check", "trace").stdout
