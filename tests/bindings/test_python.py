"""The Python package, within one process."""

import asyncio
import ctypes
import errno
import functools
import gc
import inspect
import mmap
import os
import pickle
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import extension
import outline
import ppamltracer
import product
import static_tls
from ppamltracer import Counters, Phase, Tracer


def run(tracer, name, **size):
    with tracer.phase(name, **size):
        pass


def test_a_program_for_version_0_2(tmp_path):
    tracer = Tracer(report_name_base=str(tmp_path / "trace"))
    assert not (tmp_path / "trace").exists()
    tracer.__exit__(None, None, None)
    with tracer as entered:
        assert entered is tracer and tracer.__enter__() is tracer
        with tracer.create_phase("outer") as outer, Phase(tracer, "inner") as inner:
            with pytest.raises(KeyError), outer.running() as nothing:
                with inner.running(), inner.running():
                    raise KeyError
    assert nothing is None
    assert outline.of(tmp_path / "trace") == "outer(inner(inner()))"
    assert os.listdir(tmp_path) == ["trace"]


@pytest.mark.parametrize("lineage", [
    "UndefinedTracerBasePath Configuration", "ClockAcquisition Timing",
    "OTFManagerInitialization OTFManager OTF",
    *(f"OTFWriter{leaf} OTFWriter OTF" for leaf in [
        "Initialization", "Resolution", "ProcessDefinition", "Close", "PhaseDefinition", "Entry",
        "Exit"])])
def test_the_exceptions_of_version_0_2(lineage):
    classes = [getattr(ppamltracer, name + "Error") for name in lineage.split() + ["Tracer"]]
    assert type(classes[0]()).mro()[:-2] == classes + [Exception]


def test_the_base_from_the_environment(tmp_path, monkeypatch):
    tracer = Tracer(exclude="hidden")
    with pytest.raises(ppamltracer.UndefinedTracerBasePathError, match="PPAMLTRACER_TRACE_BASE"):
        tracer.open()
    for variable in "OUTPUT", "TRACE_BASE":
        with monkeypatch.context() as patch:
            patch.setenv("PPAMLTRACER_" + variable, str(tmp_path / variable))
            with tracer:
                run(tracer, "shown")
                run(tracer, "hidden")
        assert outline.of(tmp_path / variable) == "shown()"


def test_errors_carry_the_text_of_the_library(tmp_path):
    with pytest.raises(ppamltracer.OTFManagerInitializationError, match="mean 'max_depth'"):
        Tracer(tmp_path, max_dept=3).open()
    (tmp_path / "file").touch()
    with pytest.raises(ppamltracer.OTFWriterInitializationError, match=str(tmp_path / "file")):
        Tracer(tmp_path / "file/trace").open()
    with Tracer(tmp_path / "trace") as tracer:
        with pytest.raises(ppamltracer.OTFWriterPhaseDefinitionError, match="16,?384"):
            tracer.phase("x" * 20000)
    with pytest.raises(ppamltracer.OTFWriterCloseError, match=str(tmp_path / "trace")), tracer:
        (tmp_path / "trace").rename(tmp_path / "taken away")
    assert not tracer.is_open


@pytest.mark.parametrize("error, arguments, keywords", [
    (TypeError, [], {}), (TypeError, [7], {}), (ValueError, ["a\0b"], {}),
    (TypeError, ["a"], {"sise": 1}), (TypeError, ["a", 1], {"size": 1}),
    (TypeError, ["a", 1.5], {}), (ValueError, ["a", -1], {}), (ValueError, ["a", 2**64], {})])
def test_bad_arguments(error, arguments, keywords):
    with pytest.raises(error):
        Tracer().phase(*arguments, **keywords)


def test_settings_are_passed_as_they_are(tmp_path):
    folder = tmp_path / ' a "b" # c,'
    with Tracer("unused", output=folder, exclude=["x*", "y"], max_depth=1, strict=False,
                include=None) as tracer:
        for name in "xx", "y", "z":
            with tracer.phase(name):
                run(tracer, "y" if name != "z" else "deep")
    assert tracer.path == str(folder) and outline.of(folder) == "z()"
    with pytest.raises(ValueError, match="line break"):
        Tracer(include="a\nenable = off")


def test_switched_off(tmp_path):
    with Tracer(tmp_path / "trace", enable=False) as tracer:
        run(pickle.loads(pickle.dumps(tracer)), "phase")
    assert tracer.path is None and os.listdir(tmp_path) == []


def test_sizes_names_pauses_and_explicit_stops(tmp_path):
    with Tracer(tmp_path) as tracer:
        run(tracer, "größe 🙂", size=2**64 - 1)
        run(tracer, "n", size=numpy.int64(0))
        run(tracer, "n", size=None)
        tracer.pause()
        run(tracer, "paused")
        tracer.resume()
        phase = tracer.create_phase("p")
        phase.start(4)
        with phase.running(size=5):
            phase.start()
            phase.stop()
        phase.stop()
    assert outline.of(tmp_path) == f"größe 🙂([{2**64 - 1}])n([0])n()p([4]p([5]p()))"


def test_the_decorator_records_whenever_the_tracer_is_open(tmp_path):
    tracer = Tracer(tmp_path / "trace")

    @tracer.traced("count", size=lambda n, step=1: n)
    def count(n, step=1):
        """Counts down."""
        return n and 1 + count(n - step)

    assert count(5) == 5 and count.__doc__ == "Counts down."
    for n in 1, 2:
        with tracer:
            assert count(n, step=1) == n
            assert tracer.traced(os.path.basename)("a/b") == "b"
        assert count(5) == 5
    assert outline.of(tmp_path / "trace.old") == "count([1]count([0]))basename()"
    assert outline.of(tmp_path / "trace") == "count([2]count([1]count([0])))basename()"


def test_the_decorator_follows_generators_and_coroutines(tmp_path):
    with Tracer(tmp_path) as tracer:
        @tracer.traced("generator")
        def generator():
            run(tracer, (yield 1))

        @tracer.traced("coroutine")
        async def coroutine():
            await asyncio.sleep(0)
            run(tracer, "resumed")
            return 2

        async def asynchronous_generator():
            yield

        started = generator()
        assert next(started) == 1
        with pytest.raises(StopIteration):
            started.send("sent")
        assert inspect.iscoroutinefunction(coroutine) and asyncio.run(coroutine()) == 2
        for unsuitable in asynchronous_generator, Tracer, staticmethod(run):
            with pytest.raises(TypeError, match="cannot trace"):
                tracer.traced(unsuitable)
    assert {thread: calls for _, thread, calls in outline.threads(tmp_path)} == {
        "Main thread": "generator()generator(sent())resumed()", "Spans": "coroutine()"}


@pytest.mark.parametrize("name, function, size, words", [
    (None, property(len), None, "directly on a function"),
    ("named", property(len), None, "directly on a function"),
    ("named", classmethod(len), None, "directly on a function"),
    (None, functools.partial(len), None, "has no name; give one"),
    ("named", len, 3, "size must be a function")])
def test_a_misused_decorator_fails_at_once(name, function, size, words):
    with pytest.raises(TypeError, match=words):
        Tracer().traced(name, size=size)(function)


def test_a_block_used_as_a_decorator_points_to_the_decorator():
    with pytest.raises(TypeError, match="use traced"):
        Tracer().phase("step")(len)


def test_each_thread_has_its_own_calls(tmp_path):
    barrier = threading.Barrier(4)

    def work(n):
        tracer.name_thread(f"worker {n}")
        with tracer.phase("outer", size=n):
            barrier.wait(120)
            for _ in range(100):
                run(tracer, "inner")

    with Tracer(tmp_path) as tracer, ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert {name: calls for _, name, calls in outline.threads(tmp_path)} == {
        f"worker {n}": f"outer([{n}]{'inner()' * 100})" for n in range(4)}


def test_a_c_extension_shares_the_tracer(tmp_path):
    with Tracer(tmp_path) as tracer, tracer.phase("in Python"):
        extension.call_back(tracer.capsule, lambda: run(tracer, "called back"))
        path = ctypes.CDLL(str(product.BUILD / ".libs/libppamltracer.so")).ppaml_tracer_path
        path.restype = ctypes.c_char_p
        assert path(ctypes.c_void_p(tracer.address)) == bytes(tmp_path)
    assert outline.of(tmp_path) == "in Python(in C(called back()))"


def test_a_capsule_keeps_its_tracer_alive():
    tracer = Tracer()
    capsule, alive = tracer.capsule, weakref.ref(tracer)
    del tracer
    assert alive() and extension.call_back(capsule, lambda: 3) == 3
    del capsule
    assert not alive()


def test_nothing_leaks(tmp_path):
    def work():
        for size in range(1000, 3000):
            run(tracer, "phase", size=size)
            with tracer.create_phase("phase").running(size):
                extension.call_back(tracer.capsule, tuple)
        gc.collect()
        return sys.getallocatedblocks()

    with Tracer(tmp_path) as tracer:
        assert abs(work() - work()) < 100


def test_a_pickle_is_the_open_tracer_and_never_reopens_a_finished_trace(tmp_path):
    with Tracer(tmp_path / "trace") as tracer:
        saved = pickle.dumps((tracer, tracer.create_phase("phase")))
        copy, phase = pickle.loads(saved)
        with phase.running():
            assert copy is tracer
    assert not pickle.loads(saved)[0].is_open and not Tracer(tmp_path / "trace").is_open
    assert os.listdir(tmp_path) == ["trace"] and outline.of(tmp_path / "trace") == "phase()"


def test_counter_sets():
    pages = 500
    memory = mmap.mmap(-1, 2 * pages * mmap.PAGESIZE)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    counters = Counters(["task-clock", "page-faults"])
    with counters:
        for page in range(pages):
            memory[page * mmap.PAGESIZE] = 1
    memory[:] = bytes(len(memory))
    assert counters.names == ("task-clock", "page-faults")
    assert pages <= counters.read()["page-faults"] < pages + 50
    assert counters.coverage() == {"task-clock": 1, "page-faults": 1}
    counters.clear()
    counters.preset("page-faults", 987)
    assert counters.read() == {"task-clock": 0, "page-faults": 987}
    assert "987" in str(counters)
    with ThreadPoolExecutor() as other_thread:
        assert other_thread.submit(counters.start).exception().errno == errno.EPERM
    counters.close()
    with pytest.raises(ValueError, match="closed"):
        counters.read()


def test_a_count_that_is_absent_is_none():
    with Counters("task-clock,no-such-event") as counters:
        assert counters.read()["no-such-event"] is None
    with pytest.raises(ppamltracer.TracerError, match="no-such-event") as caught:
        Counters("no-such-event")
    assert caught.value.errno == errno.ENOENT


def test_load(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(product.BUILD), prepend=":")
    names = ["NA", "007", "=1+1", "'quoted", 'a,"b"\nc', "größe"]
    with Tracer(tmp_path / "trace", events="page-faults") as tracer:
        tracer.create_phase("never stopped").start()
        for name in names:
            run(tracer, name, size=2**40 + 1)
    calls = ppamltracer.load(tmp_path / "trace")
    assert list(calls.phase) == names + ["never stopped"]
    assert list(calls.unfinished) == [False] * 6 + [True]
    assert list(calls["size"].fillna(0)) == [2**40 + 1] * 6 + [0] and calls["size"].hasnans
    assert calls.exclusive_ns.sum() == calls.duration_ns.max() and "page-faults" in calls
    with pytest.raises(ppamltracer.OTFError, match="missing"):
        ppamltracer.load(tmp_path / "missing")


def test_pandas_is_optional(monkeypatch):
    product.run(sys.executable, "-B", "-c",
                "import sys; sys.modules['pandas'] = None; import ppamltracer",
                cwd=product.BUILD / "bindings/python/site")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="needs pandas"):
        ppamltracer.load("trace")


def test_static_tls_that_is_used_up(tmp_path):
    command = [sys.executable, "-c", """if True:
        import contextlib, ctypes, sys
        for filler in sys.argv[1:]:
            with contextlib.suppress(OSError):
                ctypes.CDLL(filler)
        import ppamltracer""", *static_tls.fillers(tmp_path)]
    site = product.BUILD / "bindings/python/site"
    message = product.run(*command, cwd=site, status=1).stderr.splitlines()[-1]
    assert "static TLS" in message and f"LD_PRELOAD={static_tls.PRELOAD['LD_PRELOAD']}" in message
    product.run(*command, cwd=site, env=product.environment() | static_tls.PRELOAD)
