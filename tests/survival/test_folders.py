"""Where a trace goes: no two runs mix, and nothing of the user's is touched."""

import contextlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import otf2
import pytest
from driving import KILLED, contents, drive, is_finished, listing, recover, release, running
from reading import transitions


def trace_once(phase, base="trace", **settings):
    result = drive("", f"init={base}", f"+{phase}", f"-{phase}", "done", **settings)
    assert result.stdout == ""
    return result.stderr


def phases_by_folder():
    return {name: " ".join(sorted(transitions(name))) for name in listing()
            if Path(name, "traces.otf2").exists()}


@pytest.mark.parametrize("base", ["a/b/c", "slash/", "./two words", "ünï.otf2", "%s%n"])
def test_base_is_the_folder_and_missing_parents_are_made(base):
    assert trace_once("a", base) == ""
    assert is_finished(base) and transitions(base) == {"a": 2}


def test_empty_folder_is_used_as_it_is():
    os.mkdir("trace", 0o710)
    before = os.stat("trace")
    assert trace_once("a") == ""
    assert os.path.samestat(os.stat("trace"), before)
    assert phases_by_folder() == {"trace": "a"}


@pytest.mark.parametrize("base", ["trace", "trace/", "trace/."])
def test_earlier_trace_becomes_old(base):
    os.mkdir("trace")
    for phase in "abc":
        assert trace_once(phase, base) == ""
    assert phases_by_folder() == {"trace": "c", "trace.old": "b"}


@pytest.mark.parametrize("name", ["notes.txt", "traces/notes.txt", "traces/9.evt/notes.txt"])
def test_old_trace_with_a_file_of_the_users_is_never_replaced(name):
    trace_once("a")
    Path("trace", name).parent.mkdir(exist_ok=True)
    Path("trace", name).write_text("mine")
    kept = contents("trace")
    for phase in "bcd":
        trace_once(phase)
    assert contents("trace.old") == kept
    assert phases_by_folder() == {"trace": "d", "trace.old": "a", "trace.old.1": "b",
                                  "trace.old.2": "c"}


def test_unrecovered_run_is_never_deleted():
    drive("init=trace +dead kill", status=KILLED)
    for phase in "ab":
        trace_once(phase)
    recover("trace.old")
    assert phases_by_folder() == {"trace": "b", "trace.old": "dead", "trace.old.1": "a"}


def make_file(path):
    Path(path).write_text("mine")


def make_folder(path):
    os.makedirs(f"{path}/spool")
    make_file(f"{path}/spool/run")


def make_dangling_link(path):
    os.symlink("nowhere", path)


def make_trace_of_another_tool(path):
    with otf2.writer.open(path, timer_resolution=1) as trace:
        node = trace.definitions.system_tree_node("node")
        group = trace.definitions.location_group("process", system_tree_parent=node)
        trace.event_writer("thread", group=group)


USERS_OWN = [make_file, make_folder, make_dangling_link, make_trace_of_another_tool, os.mkfifo]


@pytest.mark.parametrize("make", USERS_OWN)
def test_base_that_is_the_users_is_left_alone(make):
    make("trace")
    make("trace.1")
    before = contents(".")
    assert "trace.2" in trace_once("a")
    assert "trace.3" in trace_once("b")
    assert (transitions("trace.2"), transitions("trace.3")) == ({"a": 2}, {"b": 2})
    shutil.rmtree("trace.2")
    shutil.rmtree("trace.3")
    assert contents(".") == before


@pytest.mark.parametrize("make", [*USERS_OWN, os.mkdir])
def test_old_name_that_is_the_users_is_left_alone(make):
    make("trace.old")
    before = contents(".")
    trace_once("a")
    trace_once("b")
    assert before.items() <= contents(".").items()
    assert transitions("trace.old.1") == {"a": 2}


def test_link_to_a_folder_leads_to_the_newest_trace():
    os.mkdir("scratch")
    os.symlink("scratch", "trace")
    trace_once("a")
    trace_once("b")
    assert phases_by_folder() == {"trace": "b", "scratch": "b", "scratch.old": "a"}


@pytest.mark.parametrize("inside, base", [("trace", "."), ("trace/work", "..")])
def test_working_directory_is_not_moved_from_under_the_program(inside, base):
    trace_once("a")
    os.makedirs(inside, exist_ok=True)
    drive(f"chdir={inside} init={base} +b -b")
    assert phases_by_folder() == {"trace": "a", "trace.1": "b"}


def test_base_that_cannot_be_made():
    make_file("file")
    result = drive("init=file/trace +a -a done")
    assert result.stdout.startswith("init gave 2: ") and "file/trace" in result.stderr
    assert contents(".") == {"file": b"mine"}


def test_run_that_is_still_going_keeps_the_base():
    with running("init=trace +first say=ready listen -first") as first:
        assert "trace.1" in trace_once("second")
        assert trace_once("third", quiet="on") == ""
        release(first)
    assert phases_by_folder() == {"trace": "first", "trace.1": "second", "trace.2": "third"}


def test_runs_that_begin_together_each_get_a_folder():
    trace_once("earlier")
    with contextlib.ExitStack() as stack:
        scripts = [f"say=ready listen init=trace +p{n} -p{n} say=in listen" for n in range(8)]
        runs = [stack.enter_context(running(script)) for script in scripts]
        for run in runs:
            print(end="!", file=run.stdin, flush=True)
        assert [run.stdout.readline() for run in runs] == ["in\n"] * 8
        for run in runs:
            release(run)
    assert sorted(phases_by_folder().values()) == ["earlier"] + [f"p{n}" for n in range(8)]


def test_runs_that_come_and_go_never_mix_or_fail():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(trace_once, (f"p{n}" for n in range(60))))
    found = phases_by_folder()
    assert all(map(is_finished, listing()))
    assert len(set(found.values())) == len(found) and " " not in "".join(found.values())


def test_one_run_id_is_one_trace():
    with running("init=trace +a -a say=ready listen", run_id="one") as first:
        trace_once("b", run_id="one")
        trace_once("c", run_id="other")
        release(first)
    assert phases_by_folder() == {"trace": "a b", "trace.1": "c"}


def test_a_folder_that_takes_the_archives_name_during_the_run_is_kept():
    with running("init=trace +a -a say=ready listen") as process:
        Path("trace/traces").mkdir()
        Path("trace/traces/results.csv").write_text("mine")
        assert "move that away" in release(process)
    os.rename("trace/traces", "mine")
    assert Path("mine/results.csv").read_text() == "mine"
    recover()
    assert transitions() == {"a": 2}


def test_a_rank_that_is_alone_in_its_trace_says_what_to_do():
    rank = ["env", "PMI_RANK=0", "PMI_SIZE=4", "PMIX_NAMESPACE=job"]
    assert "ppaml-trace recover" in drive("init=trace +a -a done", under=rank).stderr
    recover()
    assert transitions() == {"a": 2}
