"""Threads and forked children all reach the trace, once each."""

import product
import pytest
from driving import drive, is_finished, recover, release, running
from reading import Trace, calls_by_thread, transitions

FEW_DESCRIPTORS = ["prlimit", "--nofile=256"]
COUNTERS = "task-clock,page-faults"


def test_many_short_threads():
    count = product.volume(400, 10000)
    result = drive(f"init=trace repeat={count // 4} repeat=4 thread +a -a end end join end "
                   "open=200 done", under=FEW_DESCRIPTORS)
    assert result.stdout + result.stderr == ""
    locations = calls_by_thread()  # past 1,000, threads share them
    assert min(count, 1000) <= len(locations) <= min(count, 1004)
    assert [sum(each) for each in zip(*locations)] == [count, count]
    rows = product.report("trace", "--by", "thread")["rows"]
    assert [row["calls"] for row in rows] == [1] * count


def test_500_live_threads_leave_the_program_its_descriptors():
    result = drive("init=trace repeat=500 thread +a sleep=1 -a arrive hang end end "
                   "await=500 open=150 done", under=FEW_DESCRIPTORS, events=COUNTERS)
    assert result.stdout == "" and len(result.stderr.splitlines()) == 1
    trace = Trace()
    assert trace.scripts() == ["+a -a"] * 500 and trace.complete
    marked = ["counters_absent" in thread.properties for thread in trace.threads]
    assert 0 < sum(marked) < 500
    for thread, absent in zip(trace.threads, marked):
        assert thread.times[1] - thread.times[0] >= 900_000
        assert [bool(totals) for totals in thread.totals] == [not absent] * 2


def test_done_while_threads_have_exited_are_blocked_or_still_trace():
    drive("""init=trace
             thread +exited -exited end join
             thread +blocked -blocked +waiting arrive hang end
             thread +late -late arrive await=5 +late -late end
             thread repeat=1000 +busy -busy end arrive repeat=100000 +busy -busy end end
             thread repeat=1000 +slow -slow end arrive repeat +slow -slow sleep=0 end end
             await=4 done arrive sleep=20""")
    assert is_finished()
    found = transitions()
    assert found.pop("busy") >= 2000 and found.pop("slow") >= 2000
    assert found == {"exited": 2, "blocked": 2, "waiting": 1, "late": 2}


@pytest.mark.parametrize("ending", ["done join", "exit=0"])
def test_the_end_races_with_first_calls_and_thread_exits(ending):
    for turn in range(10):
        result = drive(f"init={turn} +a -a repeat=8 thread repeat={turn * 500 + 1} +b -b end end "
                       f"end {ending}", events="none")
        assert result.stdout + result.stderr == ""
        assert is_finished(str(turn)) and transitions(turn)["a"] == 2


def test_done_on_two_threads_at_once():
    drive("init=trace +a -a thread done end done join")
    assert is_finished() and transitions() == {"a": 2}


def test_threads_are_named():
    drive("init=trace +a -a thread name=first name=writer +b -b end join thread +c -c end join")
    assert [thread.name for thread in Trace().threads] == ["Main thread", "writer", "Thread 2"]


def test_a_name_for_each_task_takes_no_memory():
    limit = [] if product.SANITIZER else ["prlimit", f"--data={24 << 20}"]  # theirs is vast
    result = drive(f"init=trace repeat=30000 name={'x' * 1000} end name=last +a -a done",
                   under=limit, events="none")
    assert result.stdout + result.stderr == ""
    assert [thread.name for thread in Trace().threads] == ["last"]


def test_fork_inside_a_phase_while_other_threads_trace():
    result = drive("""init=trace +outer
                      repeat=2 thread arrive repeat=40 repeat=1000 +a -a end sleep=1 end end end
                      await=2 repeat=20 +before -before fork +child -child -outer _exit=0 end end
                      reap join -outer done""", events="none")
    assert result.stdout + result.stderr == ""
    assert transitions() == {"outer": 2, "a": 160000, "before": 40, "child": 40}
    trace = Trace(events=False)
    assert [process["end"] for process in trace.processes] == ["done"] + ["vanished"] * 20
    assert trace.complete and not any(map(trace.stray_stops, trace.threads))


def test_child_is_a_process_of_its_own_with_fresh_counters():
    drive("init=trace +a touch=3000 -a fork +a touch=300 -a end reap +a -a", events=COUNTERS)
    trace = Trace()
    parent, child = trace.threads
    assert trace.scripts() == ["+a -a +a -a", "+a -a"] and trace.phases == ["a"]
    assert len({process["pid"] for process in trace.processes}) == 2
    assert parent.times[1] <= child.times[0] <= child.times[1] <= parent.times[2]
    start, stop = (totals["page-faults"] for totals in child.totals)
    assert start < 300 <= stop - start < 3000


def test_child_that_outlives_its_parent_finishes_the_trace():
    with running("init=trace +a fork listen +child -child fork +grandchild -grandchild end end "
                 "-a done say=ready") as parent:
        assert parent.wait() == 0
        assert not is_finished()
        assert "child is still running" in release(parent)
    assert is_finished()
    assert Trace().scripts() == ["+a -a", "+child -child", "+grandchild -grandchild"]


def test_child_finishes_the_trace_of_a_parent_that_was_killed():
    with running("init=trace +a fork say=ready listen +child -child end hang") as parent:
        parent.kill()
        parent.wait()
        parent.communicate(timeout=120)
    assert Trace().scripts() == ["+a -a:uncounted:unfinished", "+child -child"]


def test_done_in_a_child_leaves_the_parent_tracing():
    drive("init=trace +a fork +b -b done +c -c end reap -a done")
    assert Trace().scripts() == ["+a -a", "+b -b"]


def test_child_that_only_execs_is_not_in_the_trace():
    drive("init=trace +a fork exec=true end reap -a done")
    trace = Trace()
    assert trace.scripts() == ["+a -a"] and trace.complete


def test_no_descriptor_survives_exec():
    show = "exec=ls /proc/$$/fd"
    plain = drive("", show).stdout
    busy = "init=trace +a thread repeat=100000 +b -b end hang end"
    assert drive(busy, show).stdout == plain
    assert drive(f"{busy} fork +c", show, "end", "reap", "_exit=0").stdout == plain
    recover()
    assert transitions()["c"] == 1
