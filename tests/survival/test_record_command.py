"""`ppaml-trace record` gathers a command's processes into one trace, and ends as it did."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import product
import pytest
from driving import KILLED, command, contents, drive, is_finished, listing, release, running
from reading import Trace, transitions


def record(*options):
    return [product.PPAML_TRACE, "record", *options, "--"]


def shell(line, **scripts):
    """A shell command in which each {name} runs that script."""
    return ["sh", "-c", line.format(**{name: shlex.join(map(str, command(script)))
                                       for name, script in scripts.items()})]


def test_programs_in_turn_and_at_once_join_one_trace():
    result = product.run(*record("-o", "all"), *shell(
        "{first}; mkdir sub; cd sub; {second} & {second}; wait",
        first="init=own +a -a +b -b done", second="init=other +b -b +a -a"))
    assert (listing(), listing("sub")) == (["all", "sub"], [])
    assert result.stderr.endswith("all/traces.otf2\n")
    trace = Trace("all")
    assert trace.scripts() == ["+a -a +b -b"] + ["+b -b +a -a"] * 2
    assert trace.phases == ["a", "b"] and trace.complete


def test_tracers_of_one_process_and_of_its_exec_join_too():
    then = shell("exec {script}", script="init=z +c -c")[-1]
    drive("init=x +a -a done init=y +b -b", f"exec={then}", under=record())
    assert Trace().scripts() == ["+a -a", "+b -b", "+c -c"]


@pytest.mark.parametrize("ending, status", [
    ("exit=0", 0), ("exit=2", 2), ("_exit=200", 200), ("abort", -signal.SIGABRT),
    ("fault", -signal.SIGSEGV), ("kill", KILLED)])
def test_finishes_the_trace_and_ends_as_the_command_did(ending, status):
    drive(f"init=own +a +b -b {ending}", under=record(), status=status)
    assert is_finished() and transitions() == {"a": 1, "b": 2}


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_signal_ends_the_command_and_the_trace_is_finished(send, number):
    with running("init=own +a say=ready hang", under=record()) as job:
        send(job.pid, number)
        job.communicate(timeout=120)
    assert job.returncode == -number
    assert is_finished() and transitions() == {"a": 1}


def test_signal_to_a_group_of_several_processes():
    with running("init=own +a fork +b say=ready hang end hang", under=record()) as job:
        os.killpg(job.pid, signal.SIGTERM)
        job.communicate(timeout=120)
    assert is_finished() and transitions() == {"a": 1, "b": 1}


def test_command_finishes_the_trace_if_record_is_killed():
    with running("init=own +a say=ready listen -a", under=record()) as job:
        job.kill()
        job.wait()
        job.communicate(timeout=120)
    assert Trace().scripts() == ["+a -a"]


def test_process_that_outlives_the_command_finishes_the_trace():
    with running("init=own +a -a fork listen +b -b end say=ready", under=record()) as job:
        assert job.wait() == 0
        assert "still tracing" in release(job)
    assert Trace().scripts() == ["+a -a", "+b -b"]


def test_command_inherits_nothing_of_ours():
    def inherited(*under):
        files = product.run(*under, "sh", "-c", "cat; ls /proc/$$/fd", input="typed").stdout
        masks = product.run(*under, "grep", "^Sig[BI]", "/proc/self/status").stdout.split()[1::2]
        # Signals 32 and 33 are glibc's: it takes them over once a sanitizer starts a thread.
        return files, [int(mask, 16) & ~(0b11 << 31) for mask in masks]

    assert inherited(*record()) == inherited()


def test_closed_stderr_does_not_change_the_status():
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([*record(), *command("init=own +a _exit=5")], stderr=writing,
                           env=product.environment())
    os.close(writing)
    assert ended.returncode == 5 and transitions() == {"a": 1}


def test_events_option():
    drive("init=own +a -a", under=record("-e", "page-faults"))
    assert list(Trace().threads[0].totals[0]) == ["page-faults"]


@pytest.mark.parametrize("options, settings, base", [
    ([], {"trace_base": "usual"}, "usual"), ([], {"trace_base": "usual", "output": "set"}, "set"),
    (["-o", "given"], {"output": "set"}, "given"), (["-o", "padded "], {}, "padded ")])
def test_choice_of_base(options, settings, base):
    drive("init=own +a -a", under=record(*options), **settings)
    assert listing() == [base] and transitions(base) == {"a": 2}


@pytest.mark.parametrize("options", [[], ["--repeat", "2"]])
@pytest.mark.parametrize("name, status", [("no-such-program", 127), ("./trace/traces.def", 126)])
def test_command_that_cannot_be_run_costs_no_earlier_trace(name, status, options):
    drive("init=trace +a -a done init=trace +b -b")
    before = contents(".")
    assert name in product.run(*record(*options), name, status=status).stderr
    assert contents(".") == before


@pytest.mark.parametrize("words", [["THREADS=2", "true"], ["/bin/true --fast"]])
def test_command_that_was_written_for_a_shell(words):
    assert "no shell reads the command" in product.run(*record(), *words, status=127).stderr


@pytest.mark.parametrize("options", [[], ["--repeat", "2"]])
def test_command_that_does_not_trace_leaves_nothing(options):
    assert "ppaml_tracer_init" in product.run(*record(*options), "true").stderr
    assert listing() == []


def test_users_empty_folder_stays():
    os.mkdir("trace")
    product.run(*record(), "true")
    assert contents(".") == {"trace": False}


def test_disabled_tracing_only_runs_the_command():
    drive("init=trace +a -a")
    before = contents(".")
    result = drive("init=own +b -b say=ran exit=3", under=record(), status=3, enable="off")
    assert (result.stdout, result.stderr, contents(".")) == ("ran\n", "", before)


@pytest.mark.parametrize("arguments", [
    [], ["--repeat", "0", "touch", "ran"], ["-o", "", "touch", "ran"],
    ["-o", "/dev/null/trace", "touch", "ran"]])
def test_bad_usage_runs_nothing(arguments):
    product.ppaml_trace("record", *arguments, status=2)
    assert listing() == []


def test_repeat_gives_a_trace_for_each_run_and_keeps_series_apart():
    for phase, runs in [("a", 2), ("b", 3), ("c", 2)]:
        drive(f"init=own +{phase} -{phase}", under=record("--repeat", str(runs)))
    assert {str(path): transitions(path) for path in Path().glob("*/*")} == {
        "trace/run-1": {"c": 2}, "trace/run-2": {"c": 2},
        "trace.old/run-1": {"b": 2}, "trace.old/run-2": {"b": 2}, "trace.old/run-3": {"b": 2}}


def test_repeat_stops_at_the_first_failure():
    result = drive("init=own +a -a exit=4", under=record("--repeat", "3"), status=4)
    assert listing("trace") == ["run-1"] and "not repeated" in result.stderr


def test_repeat_stops_when_told_to_even_if_the_command_ends_well():
    obliging = ["sh", "-c", 'trap "exit 0" TERM; "$@"; echo ready; read line', "sh"]
    with running("init=own +a -a", under=record("--repeat", "3") + obliging) as job:
        job.terminate()
        assert job.wait(timeout=20) == -signal.SIGTERM
    assert listing("trace") == ["run-1"] and transitions("trace/run-1") == {"a": 2}
