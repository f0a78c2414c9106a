"""Named phases follow the default tracer, and a later tracer on its base adopts it."""

import os

import otf2
import otf2_print
import product
import pytest
from speaking import notes, say, script

EVERYTHING = "function{ begin=a add=x=1 value=v=1 mark=m tag=k=v span=s span_end=0 unwind=a }"


def test_with_no_base_nothing_happens():
    result = say(EVERYTHING + " use=default pause resume done", output="")
    assert (result.stdout, result.stderr, os.listdir()) == ("", "", [])


@pytest.mark.parametrize("settings", [{}, {"output": "", "trace_base": "trace"}])
def test_the_first_use_opens_a_tracer_that_exit_ends(settings):
    result = say("function{ begin=a end=a }", **settings)
    assert result.stdout + result.stderr == ""
    assert script() == "+in_function +sized +a -a -sized -in_function"
    assert product.report("trace")["complete"]
    assert product.rows_by_phase("trace")["sized"]["size_total"] == 7


def test_record_is_all_that_a_program_needs():
    product.ppaml_trace("record", "--", product.BUILD / "tests/named/words", "begin=a", "end=a")
    assert script() == "+a -a"


def test_a_bad_setting_is_told_only_if_a_trace_was_asked_for():
    assert say("begin=a", output="", max_depth="x").stderr == ""
    assert "max_depth cannot be" in say("begin=a", max_depth="x").stderr


def test_names_follow_the_earliest_open_tracer_and_none_opens_after_a_close():
    say("""function{ begin=a end=a init=first } begin=a end=a use=1 init=second begin=b end=b
           use=0 done begin=a end=a use=1 done begin=c end=c""", output="")
    assert (script("first"), script("second")) == ("+a -a +b -b", "+a -a")
    assert "stray" not in notes("first")
    say("init=own done begin=a end=a", output="", trace_base="trace")
    assert not os.path.exists("trace")


def test_a_forked_child_inherits_the_default_tracer():
    say("begin=a end=a mark=once child{ begin=b end=b }")
    report = product.report("trace")
    assert len(report["trace"]["processes"]) == 2 and script() == "+a -a +b -b"
    assert product.run("otf2-marker", "trace/traces.otf2").stdout.count("once") == 1


def test_an_adopter_nests_in_the_recording_and_its_done_ends_only_its_own_phases():
    result = say("begin=a init=other start=b begin=c end=c stop=b done start=b stop=b "
                 "begin=d end=d end=a")
    assert result.stdout + result.stderr == ""
    assert script() == "+a +b +c -c -b +d -d -a"
    assert os.listdir() == ["trace"] and product.report("trace")["trace"]["threads"] == 1


@pytest.mark.parametrize("setting, words, wanted", [
    ("exclude=b", "start=b start=c stop=c stop=b", "+c -c"),
    ("max_depth=1", "start=b start=c start=b stop=b stop=c stop=b", "+b -b"),
    ("quiet=on", "start=b pause start=b start=c stop=c resume stop=b stop=b", "+b -b")])
def test_an_adopter_keeps_its_own_filters_and_pause(setting, words, wanted):
    say(f"begin=a init=trace={setting} {words} pause done begin=b end=b end=a")
    assert script() == f"+a {wanted} +b -b -a"
    assert "stray" not in notes() and "left out" in notes()


def test_the_recording_keeps_its_events_with_a_notice():
    result = say("begin=a init=trace=events=page-faults end=a", events="")
    assert "keeps its events" in result.stderr


@pytest.mark.parametrize("settings", [{}, {"max_depth": 100}, {"keep": "64K"}])
def test_unwind_ends_the_calls_since_as_finished(settings):
    say("begin=a begin=b " + "begin=c begin=d " * 10 + "unwind=b begin=e end=e end=a", **settings)
    assert script() == "+a +b " + "+c +d " * 10 + "-d -c " * 10 + "-b +e -e -a"
    assert product.report("trace")["mishaps"] == []


def test_unwind_gives_the_depth_back():
    say("begin=a begin=b begin=c begin=d unwind=b begin=e end=e end=a", max_depth=2)
    assert script() == "+a +b -b +e -e -a"


def test_threads_that_meet_a_new_name_at_once_lose_no_call(tmp_path):
    product.run(product.BUILD / "tests/named/first_use",
                env=product.environment(output=tmp_path / "trace", events="none"))
    assert otf2_print.calls(tmp_path / "trace") == {str(name): 4 for name in range(2000)}


def test_a_fork_or_a_plugin_loses_no_call_while_the_tracer_opens():
    product.ppaml_trace("record", "-e", "none", "--", product.BUILD / "tests/named/opening")
    assert otf2_print.calls("trace") == {"opener": 1, "child": 1, "constructor": 1}


def test_children_forked_before_the_first_use_replace_no_trace_of_each_other():
    result = say(" ".join(f"child{{ begin={name} end={name} }}" for name in "abc"))
    assert [script(trace) for trace in ("trace", "trace.1", "trace.2")] == [
        "+a -a", "+b -b", "+c -c"]
    assert "`ppaml-trace record`" in result.stderr
    say("begin=d end=d")
    assert (script(), script("trace.old")) == ("+d -d", "+a -a")


def test_a_child_that_only_tags_leaves_nothing_in_the_way():
    assert say("child{ tag=k=v } begin=a end=a").stderr == ""
    assert script() == "+a -a"


def test_a_program_that_outlives_record_leaves_its_trace_in_place():
    told = product.ppaml_trace("record", "--", "sh", "-c", '"$0" begin=a end=a; '
                               "echo $PPAMLTRACER_RUN_ID", product.BUILD / "tests/named/words")
    say("begin=b end=b", run_id=told.stdout.strip())
    assert (script(), script("trace.1")) == ("+a -a", "+b -b")


def test_a_pause_is_recorded_when_it_is_made():
    say("use=default begin=a pause sleep=50 resume sleep=50 end=a")
    with otf2.reader.open("trace/traces.otf2") as reader:
        began, off, on, ended = (event.time for _, event in reader.events
                                 if not isinstance(event, otf2.events.BufferFlush))
    assert began <= off and on - off > 49e6 and ended - on > 49e6
