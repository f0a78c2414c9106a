"""Python with no tracer at hand, and with tasks, generators, notebooks and pickling."""

import asyncio
import contextlib
import functools
import gc
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import outline
import ppamltracer
import product
from ppamltracer import Tracer

SITE = {"PYTHONPATH": str(product.BUILD / "bindings/python/site")}
TASKS = """
import asyncio, json, os, sys, time
import ppamltracer

bounds = []

@ppamltracer.traced
def helper():
    pass

@ppamltracer.traced
async def decorated(seconds):
    began = time.perf_counter_ns()
    await asyncio.sleep(seconds)
    return time.perf_counter_ns() - began

async def task(number):
    times = [0, 0, 0, 0]
    bounds.append(times)
    before = time.perf_counter_ns()
    with ppamltracer.phase("block"):
        after = time.perf_counter_ns()
        helper()
        times[2] = await decorated(number * 7919 % 100 / 1000)
        times[0] = time.perf_counter_ns() - after
    times[1] = times[3] = time.perf_counter_ns() - before

async def main():
    await asyncio.gather(*map(task, range(1000)))

with ppamltracer.phase("run"):
    asyncio.run(main())
print(json.dumps(bounds), flush=True)
if sys.argv[1:]:
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("arguments, keep", [([], "all"), (["kill"], "all"), (["kill"], "8M")])
def test_a_thousand_tasks_agree_call_by_call(tmp_path, arguments, keep):
    bounds = json.loads(product.run(
        sys.executable, "-c", TASKS, *arguments, status=-9 if arguments else 0,
        env=product.environment(output=tmp_path / "t", keep=keep) | SITE).stdout)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(product.BUILD))
        calls = ppamltracer.load(tmp_path / "t").sort_values("start_ns")
    for phase, at in ("block", 0), ("decorated", 2):
        spans = calls[calls.phase == phase]
        assert len(spans) == 1000 and set(spans.kind) == {"span"}
        for ns, times in zip(spans.duration_ns, bounds):
            assert times[at] * 0.999 <= ns <= times[at + 1] * 1.001
    assert set(calls[calls.phase == "helper"].path) == {"run/helper"}
    assert product.report(tmp_path / "t")["mishaps"] == []


def test_the_module_follows_the_default_tracer(tmp_path, monkeypatch):
    @ppamltracer.traced("early", size=len)
    def early(text):
        assert ppamltracer.add("bytes", len(text)) and ppamltracer.value("load", 2)

    early("none")
    with Tracer(tmp_path, tags={"a,b": "c=d"}), ThreadPoolExecutor(1) as pool:
        with ppamltracer.phase("outer"):
            early("abc")
        future = pool.submit(time.sleep, 0.01)
        future.add_done_callback(ppamltracer.span("future").end)
        assert ppamltracer.mark("=sent") and ppamltracer.tag("n", 5)
        assert not ppamltracer.add("cycles", 1)
    rows = product.rows_by_phase(tmp_path)
    assert (rows["early"]["calls"], rows["outer"]["counters"]["bytes"]["inclusive"]) == (1, 3)
    assert rows["future"]["span"] and rows["future"]["unfinished"] == 0
    assert product.report(tmp_path)["trace"]["tags"] == {"a,b": "c=d", "n": "5"}
    monkeypatch.setenv("PATH", str(product.BUILD))
    assert list(ppamltracer.load(tmp_path, moments=True).name) == ["load", "=sent"]
    assert ppamltracer.load(tmp_path).level.dtype == "int64"
    for call, error in ((lambda: ppamltracer.add("x", -1), ValueError),
                        (lambda: ppamltracer.mark(1), TypeError)):
        with pytest.raises(error):
            call()


def test_blocks_nest_in_one_coroutine_and_end_when_it_is_cancelled(tmp_path):
    async def waits():
        with tracer.phase("a"), tracer.phase("a"):
            await asyncio.sleep(60)

    with Tracer(tmp_path) as tracer, pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(waits(), 0.01))
    row = product.rows_by_phase(tmp_path)["a"]
    assert (row["span"], row["calls"], row["unfinished"]) == (True, 2, 0)


def test_a_generator_is_charged_only_while_it_runs_and_keeps_its_protocol(tmp_path):
    with Tracer(tmp_path) as tracer:
        @tracer.traced("g")
        def generator():
            try:
                yield (yield 1)
            except KeyError:
                yield "caught"
            finally:
                with tracer.phase("closing"):
                    pass

        running = generator()
        assert next(running) == 1
        with tracer.phase("between"):
            pass
        assert (running.send(2), running.throw(KeyError())) == (2, "caught")
        running.close()
    assert outline.of(tmp_path) == "g()between()g()g()g(closing())"


@pytest.mark.parametrize("case, phase, calls, least_ns, most_ns", [
    ("tasks", "query", 40, 40 * 0.3e9, None), ("generator", "produce", 21, 20e6, 200e6),
    ("notebook", "square", 1, 0, None), ("joblib", "square", 6, 0, None)])
def test_cases_that_once_misled(tmp_path, case, phase, calls, least_ns, most_ns):
    if case == "joblib":
        pytest.importorskip("joblib", reason="needs joblib (Debian: python3-joblib)")
    result = product.run(sys.executable, product.need_shared("cases/python_cases.py"), case,
                         cwd=tmp_path, env=product.environment() | SITE)
    assert result.stdout == ("[0, 1, 4, 9, 16, 25]\n" if case == "joblib" else "")
    row = product.rows_by_phase(tmp_path / "t")[phase]
    assert (row["calls"], row["unfinished"]) == (calls, 0)
    assert least_ns <= row["inclusive_ns"] < (most_ns or float("inf"))


def test_coroutines_behind_decorators_objects_and_context_managers_are_spans(tmp_path):
    tracer = Tracer(tmp_path / "t")

    def behind(finish):
        def decorate(function):
            return functools.wraps(function)(lambda: finish(function()))
        return decorate

    async def nap():
        await asyncio.sleep(0.05)
        return 7

    class Handler:
        async def __call__(self):
            return await nap()

    @contextlib.contextmanager
    def timed(name):
        with tracer.phase(name):
            yield

    @contextlib.contextmanager
    def timed_inside():
        with timed("managed"):
            yield

    async def managed():
        with timed_inside():
            return await nap()

    passed_on = tracer.traced("passed on")(behind(lambda coroutine: coroutine)(nap))
    run_inside = tracer.traced("run inside")(behind(asyncio.run)(nap))
    as_task = tracer.traced("task")(behind(asyncio.ensure_future)(nap))
    handler = tracer.traced("object")(Handler())

    async def main():
        ways = [passed_on, as_task, handler, managed]
        return await asyncio.gather(*(each() for each in ways * 20))

    with tracer:
        assert asyncio.run(main()) == [7] * 80 and run_inside() == 7
        with timed("plain"):
            pass
    rows = product.rows_by_phase(tmp_path / "t")
    assert not rows.pop("plain")["span"]
    assert {phase: (row["span"], row["calls"], row["min_ns"] > 49e6)
            for phase, row in rows.items()} == {
        "passed on": (True, 20, True), "object": (True, 20, True), "managed": (True, 20, True),
        "task": (True, 20, True), "run inside": (True, 1, True)}


@pytest.mark.filterwarnings("error")
def test_a_task_that_is_cancelled_before_it_starts_leaves_no_span_open(tmp_path):
    tracer = Tracer(tmp_path / "t")

    @tracer.traced("job")
    @functools.wraps(asyncio.sleep)
    def job():
        return asyncio.sleep(60)

    async def main():
        task = asyncio.create_task(job())
        task.cancel()
        await asyncio.wait([task])

    with tracer:
        asyncio.run(main())
        gc.collect()
    row = product.rows_by_phase(tmp_path / "t")["job"]
    assert (row["calls"], row["unfinished"]) == (1, 0)


@pytest.mark.parametrize("is_before", [True, False])
def test_only_other_threads_work_during_the_trace_is_missed(tmp_path, is_before):
    work = "thread.start(); thread.join()"
    product.run(sys.executable, "-c", f"""
import threading, time, ppamltracer
def spin():
    while time.thread_time() < 0.1:
        pass
thread = threading.Thread(target=spin)
{work if is_before else ""}
with ppamltracer.phase("a"):
    {"pass" if is_before else work}
""", env=product.environment(output=tmp_path / "t") | SITE)
    assert ("start no phase" in str(product.report(tmp_path / "t")["notes"])) != is_before


def test_a_star_import_replaces_none_of_a_programs_names():
    names = {"add": None, "value": None, "phase": None}
    exec("from ppamltracer import *", names)
    assert (names["add"], names["value"], names["phase"], names["Tracer"]) == (*[None] * 3, Tracer)
