"""`compare` and `record --ignore-failure`, on real programs."""

import json
import os

import product
from speaking import say

WORDS = product.BUILD / "tests/named/words"


def logged(name, ending="true", words="begin=a end=a"):
    return ["sh", "-c", f"echo {name} >>log; echo noise; '{WORDS}' {words}; {ending}"]


def compare(options, before, after, **expected):
    os.makedirs("scratch", exist_ok=True)
    result = product.ppaml_trace("compare", *options, "--", *before, ":::", *after, **expected,
                                 env=product.environment(events="none") | {"TMPDIR": "scratch"})
    assert os.listdir("scratch") == []
    return result


def test_the_commands_take_turns_in_a_shuffled_order():
    result = compare(["--repeat", 30, "--format", "json"], logged("a"), logged("b"))
    row, = json.loads(result.stdout)["rows"]
    assert (row["runs_before"], row["runs_after"]) == (30, 30)
    turns = open("log").read().split()
    assert len(turns) == 62 and set(zip(turns[::2], turns[1::2])) == {("a", "b"), ("b", "a")}
    assert "round 30 of 30" in result.stderr


def test_the_gate_on_an_exact_amount():
    def adding(amount):
        return [WORDS, "span=s=0", "begin=a", f"add=bytes={amount}", "end=a", "span_end=0"]

    gate = ["--repeat", 2, "--metric", "bytes", "--fail-above", 5]
    compare(gate, adding(100), adding(104))
    compare(gate, adding(100), adding(130), status=1)
    compare(gate[:-2], adding(100), adding(130))


def test_failures_name_their_cure():
    solver = logged("a", "exit 10")
    assert "--ignore-failure" in compare([], solver, solver, status=2).stderr
    compare(["--repeat", 2, "--ignore-failure"], solver, solver)
    assert "left no trace" in compare([], ["true"], ["true"], status=2).stderr
    assert "two commands" in product.ppaml_trace("compare", "--", "true", status=2).stderr
    assert compare([], *[logged("a", "kill -TERM $PPID")] * 2, status=-15).stdout == ""


def test_record_can_go_on_after_any_exit_status():
    product.ppaml_trace("record", "--repeat", 3, "--ignore-failure", "--", *logged("a", "exit 10"))
    assert sorted(os.listdir("trace")) == ["run-1", "run-2", "run-3"]
    product.ppaml_trace("record", "--ignore-failure", "--", *logged("a", "kill -9 $$"), status=-9)


def test_an_abbreviation_of_1_0_still_works():
    product.ppaml_trace("record", "--o", "short", "--", WORDS, "begin=a", "end=a")
    assert list(product.rows_by_phase("short")) == ["a"]


def test_a_summary_has_one_view_at_a_time():
    say("begin=a begin=a end=a end=a", keep="summary")
    assert "keep = all" in product.ppaml_trace("report", "trace", "--by=path,size", status=2).stderr
    assert "needs single calls" in product.ppaml_trace("report", "trace", "--no-fold").stdout
