"""Amounts, values, marks and tags: in every output, as text, and within their limits."""

import json
import os

import otf2
import product
import pytest
from speaking import KILLED, exported, notes, say

WORK = """add=bytes=1000 begin=a add=bytes=5 begin=b add=bytes=7 add=flops=2 value=r=0.5
          sleep=2 end=b mark=halfway value=r=-3e300 end=a thread{ begin=c end=c }
          span=s span_end=0 tag=n=1 tag=n=2"""
HOSTILE = '<b>"\x1b[31m,;\n'


def counts(row, name):
    return row["counters"][name]["inclusive"], row["counters"][name]["exclusive"]


@pytest.mark.parametrize("ending", ["", "kill"])
@pytest.mark.parametrize("settings", [{}, {"keep": "summary"}, {"keep": "1M"}, {"events": "auto"}])
def test_an_amount_is_a_counter_with_a_rate(settings, ending):
    say(f"{WORK} {ending}", status=KILLED if ending else 0, **settings)
    rows = product.rows_by_phase("trace")
    assert [counts(rows[phase], "bytes") for phase in "abc"] == [(12, 5), (7, 7), (0, 0)]
    assert [counts(rows[phase], "flops") for phase in "abc"] == [(2, 0), (2, 2), (0, 0)]
    assert rows["b"]["rates"]["bytes_per_second"] == pytest.approx(7e9 / rows["b"]["inclusive_ns"])
    assert product.report("trace")["trace"]["tags"] == {"n": "2"}
    assert [row["phase"] for row in exported(kind="mark")] == ["halfway"]
    assert "absent" not in notes() and "Not analysed" not in notes()
    if settings != {"keep": "summary"}:
        assert {row["phase"]: row["bytes"] for row in exported(kind="call")} == {
            "a": "12", "b": "7", "c": "0"}
        assert [float(row["value"]) for row in exported(kind="value")] == [0.5, -3e300]


def test_processes_may_have_different_amounts():
    say("begin=a add=x=1 end=a child{ begin=b add=y=2 add=x=3 end=b } begin=c add=z=4 end=c")
    rows = product.rows_by_phase("trace")
    assert [[counts(rows[phase], name)[0] for name in "xyz"] for phase in "abc"] == [
        [1, 0, 0], [3, 2, 0], [0, 0, 4]]


def test_moments_are_in_their_place_in_every_export():
    say(WORK)
    rows = {(row["kind"], row["phase"], row["value"]): row for row in exported()}
    inner = rows["call", "b", ""]
    moments = [int(rows[key]["start_ns"]) for key in [
        ("call", "b", ""), ("value", "r", "0.5"), ("mark", "halfway", ""),
        ("value", "r", "-3e+300")]]
    assert moments == sorted(moments) and moments[2] >= moments[0] + int(inner["duration_ns"])
    events = json.loads(
        product.ppaml_trace("export", "trace", "--to", "perfetto", "-o", "-").stdout)
    assert [(event["ph"], round(event["ts"] * 1000)) for event in events["traceEvents"]
            if event["name"] in ("r", "halfway")] == list(zip("CCi", [*moments[1::2], moments[2]]))


def test_other_readers_take_them_all():
    say(WORK, events="auto")
    shown = product.run("otf2-print", "-Werror", "-A", "trace/traces.otf2").stdout
    assert "ppaml::tag::n" in shown and "Spans" in shown
    assert "halfway" in product.run("otf2-marker", "trace/traces.otf2").stdout
    with otf2.reader.open("trace/traces.otf2") as trace:
        readings = [(event.metric.members[0].name, event.values[0]) for _, event in trace.events
                    if isinstance(event, otf2.events.Metric)]
    assert [value for name, value in readings if name == "r"] == [0.5, -3e300]
    assert [value for name, value in readings if name == "bytes"] == [0, 1000, 1005, 1012]


def test_vite_reads_them_all():
    product.need_program("vite", "vite")
    say(WORK, events="auto")
    product.run("vite", "trace/traces.otf2", "-e", "shown.svg",
                env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})
    assert "Spans" in open("shown.svg").read()


def test_a_rerun_leaves_no_earlier_marks():
    say("begin=a end=a mark=old")
    say("begin=a end=a")
    say("begin=a end=a")
    assert not exported(kind="mark") and sorted(os.listdir()) == ["trace", "trace.old"]


def test_texts_stay_text():
    say([f"begin={HOSTILE}", f"add=-{HOSTILE}=1", f"value={HOSTILE}=1", f"mark={HOSTILE}",
         f"tag={HOSTILE}=={HOSTILE}", f"end={HOSTILE}", b"mark=\xff", b"tag=\xff=\xfe"])
    assert "\x1b" not in product.ppaml_trace("report", "trace").stdout
    assert product.report("trace")["trace"]["tags"] == {HOSTILE: "=" + HOSTILE, "\\xff": "\\xfe"}
    assert [row["phase"] for row in exported()] == [HOSTILE] * 3 + ["\\xff"]
    assert f"'-{HOSTILE}" in exported()[0]
    json.loads(product.ppaml_trace("export", "trace", "--to", "perfetto", "-o", "-").stdout)
    assert "<b>\\\"" not in product.ppaml_trace("html", "trace", "-o", "-").stdout


@pytest.mark.parametrize("kind, limit", [("add", 16), ("value", 256), ("mark", 10000),
                                         ("tag", 1000)])
def test_past_its_limit_each_is_refused_and_counted(kind, limit):
    assert say(f"begin=a many={kind}={limit + 3} end=a").stdout.startswith("many 3 ")
    assert product.report("trace")["trace"]["processes"][0]["refused"] == 3
    assert "refused 3" in notes()


@pytest.mark.parametrize("word, error", [
    ("add=cycles=1", -22), ("add=Duration_ns=1", -22), ("add=time=1", -22), ("add==1", -22),
    ("add=x.exclusive=1", -22), ("begin", -22), ("mark", -22), ("tag=k", -22),
    (f"add={'x' * 65}=1", -36), (f"mark={'x' * 1025}", -36), (f"begin={'x' * 16385}", -36),
    (f"tag={'x' * 129}=v", -36)], ids=lambda value: str(value)[:20])
def test_a_bad_name_is_refused_with_its_cure(word, error):
    _, status, message = say([word]).stdout.split(" ", 2)
    assert int(status) == error and "; " in message
    assert "refused 1" in notes()


def test_tags_come_from_the_setting_and_from_record_and_diff_shows_those_that_differ():
    for side, size in ("before", "10"), ("after", "20,30"):
        product.ppaml_trace("record", "-o", side, "--tag", f"size={size}", "--tag", "same = yes",
                            "--", product.BUILD / "tests/named/words", "begin=a", "end=a",
                            env=product.environment(tags=" size=1, host = a\\,b ,"))
    assert product.report("after")["trace"]["tags"] == {
        "size": "20,30", "host": "a,b", "same": "yes"}
    assert "size=20,30" in product.ppaml_trace("report", "after").stdout.split("\n\n")[0]
    shown = product.ppaml_trace("diff", "before", "after").stdout
    assert "size: 10 -> 20,30" in shown and "host" not in shown
    assert "KEY=VALUE" in product.ppaml_trace("record", "--tag", "x", "true", status=2).stderr
    assert "key=value" in say("begin=a", tags="x").stderr


def test_a_negative_amount_is_refused_and_counted():
    assert "negative" in say("begin=a add=n=5 add=n=-1 end=a").stdout
    assert product.rows_by_phase("trace")["a"]["counters"]["n"]["inclusive"] == 5
    assert "refused 1 " in notes()


@pytest.mark.parametrize("keep", ["all", "summary"])
def test_an_amount_whose_name_is_not_utf_8_is_counted(keep):
    say([b"begin=a", b"add=x\xff=7", b"end=a"], keep=keep)
    assert product.rows_by_phase("trace")["a"]["counters"]["x\\xff"]["inclusive"] == 7


def test_a_forked_child_has_marks_of_its_own():
    assert say("many=mark=10000 child{ begin=a mark=more end=a }").stdout == ""
