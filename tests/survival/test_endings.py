"""However the program ends, the trace has every start and stop that had returned."""

import itertools
import os
import random
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import product
import pytest
from driving import KILLED, drive, is_finished, recover, running, tampering
from reading import Trace, transitions

# Long enough to fill a block, and part of the next.
WORK = "init=trace +main thread +helper -helper end join repeat=20000 +step -step end +last"
MADE = {"main": 1, "helper": 2, "step": 40000, "last": 1}


@pytest.mark.parametrize("ending, status", [("", 0), ("exit=3", 3), ("thread exit=4 end hang", 4)])
def test_exit_without_done_finishes_the_trace(ending, status):
    result = drive(f"init=trace +a +b -b -a {ending}", status=status)
    assert result.stderr == ""
    assert is_finished()
    trace = Trace()
    assert (trace.scripts(), trace.complete) == (["+a +b -b -a"], True)
    product.ppaml_trace("check", "trace")


def test_exit_inside_a_call_marks_it_unfinished():
    drive("init=trace +a exit=0")
    assert Trace().scripts() == ["+a -a:unfinished"]


def assert_recovers_work():
    assert "marked 2 open calls as unfinished" in recover().stderr
    assert is_finished()
    assert transitions() == MADE
    trace = Trace(events=False)
    assert (trace.complete, trace.processes[0]["end"]) == (False, "died")


@pytest.mark.parametrize("ending, status", [
    ("abort", -signal.SIGABRT), ("fault", -signal.SIGSEGV), ("_exit=7", 7), ("exec=exit 9", 9)])
def test_sudden_end(ending, status):
    drive(WORK, ending, status=status)
    assert_recovers_work()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_signal_to_the_whole_group(number):
    with running(f"{WORK} fork +child -child say=ready hang end hang") as job:
        os.killpg(job.pid, number)
        job.communicate(timeout=120)
    assert job.returncode == -number
    recover()
    assert transitions() == MADE | {"child": 2}


def test_open_calls_are_closed_innermost_first_and_marked():
    drive("init=trace +a +b -b +c kill", status=KILLED)
    recover()
    assert Trace().scripts() == ["+a +b -b +c -c:uncounted:unfinished -a:uncounted:unfinished"]
    assert "unfinished" in product.ppaml_trace("check", "trace", status=1).stdout


@pytest.mark.parametrize("events", ["none", "task-clock,page-faults"])
@pytest.mark.parametrize("work", [
    "", "repeat=20000 +a -a end", "name=worker size=99999999999 +a sleep=1 -a size=0",
    "pause +a resume sleep=1 -a"])
def test_a_waiting_threads_call_lasts_until_the_last_record_of_any(work, events):
    drive(f"""init=trace +waiting thread +before -before end join
              thread {work} +last sleep=20 -last arrive hang end await=1 kill""",
          status=KILLED, events=events)
    recover()
    waiter, _, worker = Trace().threads
    assert (waiter.events[-1], worker.events[-1]) == ("-waiting:uncounted:unfinished", "-last")
    assert waiter.times[-1] == pytest.approx(worker.times[-1], abs=2)


def test_the_process_that_began_the_trace_is_no_worker():
    drive("init=trace done", worker="on")
    assert [process["end"] for process in Trace().processes] == ["done"]


def test_death_before_any_call_gives_an_empty_trace():
    drive("init=trace kill", status=KILLED)
    recover()
    assert Trace().scripts() == [""]


CHANGES_TO_FILES = ["write", "/^rename", "/^unlink", "?rmdir"]


def kill_at_each(calls, attempt):
    """Has `attempt` killed at the first such system call, then at the second, until it survives."""
    for nth in itertools.count(1):
        shutil.rmtree("trace", ignore_errors=True)
        result = attempt(tampering(calls, f"signal=KILL:when={nth}"))
        if result.returncode == 0:
            assert nth > 1 or calls == "?rmdir"  # which arm64 lacks
            return
        assert result.returncode == KILLED, result.stderr
        yield result


@pytest.mark.parametrize("calls", CHANGES_TO_FILES)
def test_killed_during_done(calls):
    def attempt(under):
        return drive("init=trace +a +b -b -a say=recorded done", under=under, status=None)

    for result in kill_at_each(calls, attempt):
        if result.stdout:
            recover()
            assert is_finished()
            assert transitions() == {"a": 2, "b": 2}


@pytest.mark.parametrize("calls", ["/^mkdir", *CHANGES_TO_FILES])
def test_killed_during_recover(calls):
    drive("init=dead +a +b -b kill", status=KILLED)

    def attempt(under):
        shutil.copytree("dead", "trace")
        return product.run(*under, product.PPAML_TRACE, "recover", "trace", status=None)

    for _ in kill_at_each(calls, attempt):
        recover()
        assert is_finished()
        assert transitions() == {"a": 1, "b": 2}


def kill_at_random(seed):
    """Gives the transitions that each thread had made."""
    chance = random.Random(seed)
    folder = Path(str(seed))
    folder.mkdir()
    for phase in "ab":
        (folder / phase).write_bytes(bytes(8))
    # Thread a takes the fast path. Thread b's sizes are too large for it, and make long records,
    # which fill a block every few thousand calls. Both stop in the end, since a loaded machine
    # delays the kill.
    arm = f"kill_after={chance.randint(1, 800)}"
    before_first_calls, once_both_trace = (arm, "") if seed % 5 == 0 else ("", f"await=1 {arm}")
    drive(f"""init={folder}/trace
              thread tally={folder}/a {before_first_calls} +a -a
                  arrive await=2 repeat=40000 +a -a end hang end
              tally={folder}/b +b -b {once_both_trace}
              arrive repeat=20000 size={2 ** 62} +b -b end hang""",
          status=KILLED, events="task-clock,page-faults" if seed % 10 < 2 else "none")
    assert "damaged" not in recover(folder / "trace").stderr, f"seed {seed}"
    found = transitions(folder / "trace")
    returned = {phase: int.from_bytes((folder / phase).read_bytes(), sys.byteorder)
                for phase in "ab"}
    for phase, count in returned.items():
        assert found.get(phase, 0) in (count, count + 1), f"seed {seed}, phase {phase}"
    shutil.rmtree(folder)
    return returned


def test_kills_at_random_moments_lose_nothing_that_had_returned():
    count = 20 if product.SANITIZER else product.volume(50, 200)
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(kill_at_random, range(count)))
    assert len({(run["a"], run["b"]) for run in runs}) > count / 4, "the moments are alike"
