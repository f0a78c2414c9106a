"""The tracer keeps working in a program that takes no care of it, and disturbs nothing there."""

import os
import shutil
from pathlib import Path

import product
import pytest
from driving import PROGRAMS, drive, is_finished, listing, release, running
from reading import Trace, transitions

BLOCKS = "repeat=40000 +a -a end"


def test_change_of_directory():
    os.mkdir("elsewhere")
    drive(f"init=trace chdir=elsewhere {BLOCKS} thread +b -b end join fork +c -c end reap done",
          events="none")
    assert transitions() == {"a": 80000, "b": 2, "c": 2}
    assert listing("elsewhere") == []


def test_program_closes_every_descriptor_and_reuses_the_numbers():
    Path("own").write_text("the program's own" * 100)
    result = drive(f"""init=trace +b sleep=1 -b
                       thread +t -t arrive await=2 +t sleep=1 -t end await=1
                       take_descriptors=own arrive join +b sleep=1 -b {BLOCKS}
                       fork +c -c done check_descriptors=own end reap
                       done check_descriptors=own""", events="task-clock,context-switches")
    assert result.stdout == ""
    assert Path("own").read_text() == "the program's own" * 100
    assert transitions() == {"a": 80000, "b": 4, "t": 4, "c": 2}


def test_counter_whose_descriptor_was_closed_is_absent_from_then_on():
    Path("own").touch()
    drive("init=trace +a -a take_descriptors=own sleep=1 +b sleep=1 -b done", events="task-clock")
    thread, = Trace().threads
    assert [bool(totals) for totals in thread.totals] == [True, True, False, False]
    assert "closed" in thread.properties["counters_absent"]


def starved(script, **settings):
    """In the script, `starve` leaves no descriptor free until `feed`."""
    Path("own").touch()
    script = script.replace("starve", "take_descriptors=own").replace("feed", "close_descriptors")
    result = drive(f"init=trace {script} done", under=["prlimit", "--nofile=64"], events="none",
                   **settings)
    assert result.stdout.startswith("done gave 1: ") and "ulimit -n" in result.stdout
    return Trace()


def test_new_thread_is_kept_after_many_found_no_descriptor():
    trace = starved("+a -a starve repeat=100 thread arrive await=100 +b -b end end join "
                    "feed thread +c -c end join")
    assert trace.scripts() == ["+a -a", "+c -c"] and trace.total("dropped") == 200


def test_dropped_calls_leave_no_false_depth_and_no_false_stray_stops():
    trace = starved(f"-stray +outer +inner starve repeat=20000 +a -a end -inner feed {BLOCKS} "
                    "-outer +x +y +z +deep -deep -z -y -x", max_depth=3)
    thread, = trace.threads
    assert thread.events[-6:] == "+x +y +z -z -y -x".split()
    assert trace.stray_stops(thread) == {"stray": 1}


def test_closing_descriptors_does_not_make_the_run_look_dead():
    Path("own").touch()
    with running("init=trace +a take_descriptors=own say=ready listen -a") as program:
        assert "still going" in product.ppaml_trace("recover", "trace", status=2).stderr
        release(program)
    assert Trace().scripts() == ["+a -a"]


def test_folder_moved_while_recording():
    with running(f"init=trace +a -a say=ready listen {BLOCKS} done say=alive") as program:
        shutil.move("trace", "elsewhere")
        out, errors = program.communicate(timeout=120)
    assert program.returncode == 0 and out.startswith("done gave 1: ") and out.endswith("alive\n")
    assert len(errors.splitlines()) == 1 and "moved" in errors
    assert not os.path.exists("trace")


def test_calls_before_init_and_after_done_succeed_and_record_nothing():
    result = drive("+a -a pause resume done init=trace +b -b done "
                   "+c -c pause resume name=late thread +c -c end join fork +c -c end reap done")
    assert result.stdout + result.stderr == ""
    assert Trace().scripts() == ["+b -b"]


def run_interrupted(mode):
    result = product.run(PROGRAMS / "interrupted", mode, "trace",
                         env=product.environment(events="none" if mode == "storm" else "auto"))
    return map(int, result.stdout.split())


def test_handler_that_interrupts_the_tracer_is_dropped_and_counted():
    calls, signals = run_interrupted("storm")
    found, trace = transitions(), Trace(events=False)
    assert found["work"] == 2 * calls
    assert found.get("handler", 0) + trace.total("interrupting") == 2 * signals
    assert trace.total("interrupting") > 0 and not trace.complete


def test_first_call_of_a_thread_from_a_handler_that_interrupted_malloc():
    _, signals = run_interrupted("first")
    assert Trace().scripts() == ["+handler -handler"] * signals


def test_constructors_destructors_and_cancellation():
    product.run(PROGRAMS / "lifetime", "trace")
    assert Trace().scripts() == [
        "+thread -thread +key destructor -key destructor",
        "+cancelled -cancelled",
        "+main -main +exit handler -exit handler +destructor -destructor"]


def test_unloaded_plugin():
    product.run(PROGRAMS / "plugin_host", PROGRAMS / ".libs/plugin.so",
                env=product.environment(trace_base="trace"))
    assert is_finished()
    assert Trace().scripts() == ["+work -work +unload -unload"]


def call_each(names):
    return [sign + name for name in names for sign in (b"+", b"-")]


def test_valid_names_are_kept_exactly():
    names = ['"quoted" \'twice\'', "two\nlines\r\n", "tab\t\\ %s %n", " padded ", "", "\x1b[31m",
             "фаза", "段階", "مرحلة", "🧪", "é", "e\u0301", "x" * 4096, "語" * 1365, "y" * 16384]
    drive("init=trace", *call_each(name.encode() for name in names), f"name={names[1]}")
    thread, = Trace().threads
    assert thread.events == [sign + name for name in names for sign in "+-"]
    assert thread.name == names[1]
    assert set(product.rows_by_phase("trace")) == set(names)


def test_bytes_that_are_not_utf8_are_escaped():
    names = [b"caf\xe9", b"\xff\xfe", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80",
             b"cut \xe8\xaa", b"\xff" * 16384]
    drive("init=trace", *call_each(names), b"name=\x80")
    trace = Trace()
    assert trace.phases == [name.decode(errors="backslashreplace") for name in names]
    assert (len(trace.threads[0].events), trace.threads[0].name) == (2 * len(names), "\\x80")


@pytest.mark.parametrize("word, call",
                         [("+", "phase_init gave 1"), ("name=", "name_thread gave -")])
def test_name_past_the_limit_is_refused(word, call):
    result = drive("init=trace +a -a", word + "x" * 16385)
    assert result.stdout.startswith(call) and "16384 bytes" in result.stdout
    assert Trace().scripts() == ["+a -a"]
