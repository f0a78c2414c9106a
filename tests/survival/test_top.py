"""`top` shows a running program, and leaves it alone."""

import json
import re
import subprocess
import time

import product
import pytest
from driving import KILLED, contents, drive, release, running

STUCK = """init=trace +main thread name=worker +job +lock arrive listen -lock -job end await=1
           repeat=700000 +a -a end +wait say=ready listen -wait join -main done"""


@pytest.mark.parametrize("settings", [{}, {"keep": "summary"}, {"keep": "1M"}, {"max_size": "1M"}])
def test_once_says_where_each_thread_is_and_for_how_long(settings):
    began = time.monotonic()
    with running(STUCK, events="none", **settings) as program:
        time.sleep(0.2)
        before = contents("trace")
        top = json.loads(product.ppaml_trace("top", "trace", "--once", "--format", "json").stdout)
        table = product.ppaml_trace("top", "trace", "--once").stdout
        assert contents("trace") == before
        release(program)
    stacks = {thread["thread"]: thread["open"] for thread in top["threads"]}
    assert {thread: [call["phase"] for call in calls] for thread, calls in stacks.items()} == {
        "Main thread": ["main", "wait"], "worker": ["job", "lock"]}
    for outer, inner in stacks.values():
        assert 0.2e9 < inner["open_ns"] <= outer["open_ns"] < (time.monotonic() - began) * 1e9
    assert {row["phase"]: row["calls"] for row in top["rows"]} == {
        "main": 1, "job": 1, "lock": 1, "wait": 1, "a": 700000}
    assert re.search(r"^worker +lock +[\d.]+ m?s +job \(", table, re.M)


@pytest.mark.parametrize("settings", [{}, {"keep": "summary"}])
def test_each_refresh_has_what_is_new_until_the_run_ends(settings):
    script = """init=trace +main repeat=1000 +a -a end say=ready listen
                repeat=700000 +a -a end say=more listen -main done"""
    with running(script, events="none", **settings) as program, subprocess.Popen(
            [product.PPAML_TRACE, "top", "trace"], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True) as top:
        rows_of_a = (line.split() for line in top.stdout if line.startswith("a "))
        assert "1,000" in next(rows_of_a)
        program.stdin.write("\n")
        program.stdin.flush()
        assert program.stdout.readline() == "more\n"
        next(row for row in rows_of_a if "701,000" in row)
        idle = next(rows_of_a)
        assert idle[1:3] == ["0.0%", "0"] and "701,000" in idle
        release(program)
        assert "the run has ended" in top.communicate(timeout=60)[1] and top.returncode == 0


def test_a_program_that_records_flat_out_is_read_whole_at_each_look():
    with running("init=trace +main +a -a say=ready repeat +a +b -b -a end", keep="summary"):
        seen = 0
        for _ in range(10):
            top = json.loads(
                product.ppaml_trace("top", "trace", "--once", "--format", "json").stdout)
            calls = {row["phase"]: row["calls"] for row in top["rows"]}
            assert calls["a"] - calls.get("b", 0) in (1, 2) and calls["a"] >= seen
            assert top["threads"][0]["open"][0]["phase"] == "main"
            seen = calls["a"]


def test_what_is_not_running_is_refused_with_the_cure():
    assert "no program is tracing" in product.ppaml_trace("top", "trace", status=2).stderr
    drive("init=trace +a -a done")
    assert "ppaml-trace report" in product.ppaml_trace("top", "trace", status=2).stderr


def test_once_says_that_a_run_is_dead():
    drive("init=trace +stuck kill", status=KILLED)
    assert "the run has ended" in product.ppaml_trace("top", "trace", "--once").stderr
