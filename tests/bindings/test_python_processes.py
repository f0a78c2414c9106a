"""The Python package, across processes."""

import os
import sys
from pathlib import Path

import pytest

import outline
import product

POOL = [sys.executable, "-W", "error", Path(__file__).with_name("pool.py")]
ENVIRONMENT = product.environment() | {"PYTHONPATH": str(product.BUILD / "bindings/python/site")}


def assert_all_workers_in(trace):
    threads = outline.threads(trace)
    assert sorted(calls for _, _, calls in threads) == [
        "parent()", "task([0])", "task([1])", "task([2])"]
    assert len({process for process, _, _ in threads}) == 4
    assert os.listdir(trace.parent) == [trace.name]


def is_complete(trace):
    lines = product.run("otf2-print", "-I", trace / "traces.otf2").stdout.split()
    return lines[lines.index("PPAML::COMPLETE") + 3] == "true"


@pytest.mark.parametrize("route", ["joined", "terminated", "passed"])
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_every_worker_is_in_the_trace(tmp_path, method, route):
    result = product.run(*POOL, tmp_path / "trace", method, route, env=ENVIRONMENT)
    assert_all_workers_in(tmp_path / "trace")
    assert result.stderr == ""
    assert is_complete(tmp_path / "trace")


@pytest.mark.parametrize("body, complete, verdict", [
    ("pass", True, "well nested"), ("phase.start()", False, "unfinished"),
    ("phase.stop()", True, "1 stray stop")])
def test_a_killed_worker_is_judged_by_its_calls(tmp_path, body, complete, verdict):
    (tmp_path / "main.py").write_text(f"""if True:
        import multiprocessing, signal, ppamltracer
        def work(phase):
            phase.start(), phase.stop()
            {body}
            signal.raise_signal(signal.SIGKILL)
        if __name__ == "__main__":
            with ppamltracer.Tracer("trace") as tracer:
                worker = multiprocessing.get_context("spawn").Process(
                    target=work, args=[tracer.create_phase("task")])
                worker.start(), worker.join()
        """)
    product.run(sys.executable, "main.py", cwd=tmp_path, env=ENVIRONMENT)
    assert is_complete(tmp_path / "trace") == complete
    assert verdict in product.ppaml_trace("check", tmp_path / "trace", status=None).stdout


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_tasks_of_a_module_that_is_imported_late_and_enters_its_tracer(tmp_path, method):
    (tmp_path / "tasks.py").write_text("""if True:
        import ppamltracer
        tracer = ppamltracer.Tracer("trace")
        def task(n):
            with tracer, tracer.phase("task", n):
                pass
        """)
    product.run(sys.executable, "-c", f"""if True:
        import multiprocessing, tasks
        with tasks.tracer, multiprocessing.get_context("{method}").Pool(1) as pool:
            pool.map(tasks.task, range(3))
            pool.close()
            pool.join()
        """, cwd=tmp_path, env=ENVIRONMENT)
    assert outline.of(tmp_path / "trace") == "task([0])task([1])task([2])"
    assert sorted(os.listdir(tmp_path)) == ["tasks.py", "trace"]


def test_workers_under_record(tmp_path):
    product.ppaml_trace("record", "-o", tmp_path / "trace", "--", *POOL, tmp_path / "unused",
                        "spawn", "joined", env=ENVIRONMENT)
    assert_all_workers_in(tmp_path / "trace")


def test_the_ranks_of_a_job_share_a_trace(tmp_path):
    """The tracer's own run_id must not take the place of the launcher's."""
    rank = """if True:
        import os, subprocess, sys, ppamltracer
        with ppamltracer.Tracer("trace") as tracer, tracer.phase("rank " + os.environ["PMI_RANK"]):
            if os.environ["PMI_RANK"] == "0":
                subprocess.run(sys.orig_argv, env=os.environ | {"PMI_RANK": "1"}, check=True)
        """
    product.run(sys.executable, "-c", rank, cwd=tmp_path,
                env=ENVIRONMENT | {"PMIX_NAMESPACE": "job", "PMI_RANK": "0", "PMI_SIZE": "2"})
    assert sorted(calls for _, _, calls in outline.threads(tmp_path / "trace")) == [
        "rank 0()", "rank 1()"]


def test_exit_finishes_a_tracer_left_open(tmp_path):
    product.run(sys.executable, "-c", """if True:
        import ppamltracer
        tracer = ppamltracer.Tracer("trace")
        tracer.open()
        tracer.traced("phase")(print)()
        """, cwd=tmp_path, env=ENVIRONMENT)
    assert outline.of(tmp_path / "trace") == "phase()"


POOLS_WITH_NO_TRACER = """
import multiprocessing, sys
import ppamltracer

@ppamltracer.traced
def task(number):
    pass

if __name__ == "__main__":
    multiprocessing.set_forkserver_preload(["ppamltracer"])
    for name in sys.argv[2:]:
        with ppamltracer.phase(name):
            pass
    for _ in range(2):
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            pool.map(task, range(20), 1)
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@pytest.mark.parametrize("under, first", [([product.PPAML_TRACE, "record", "--"], []),
                                          ([], ["parent"])])
def test_workers_share_the_default_tracers_trace(tmp_path, method, under, first):
    (tmp_path / "pools.py").write_text(POOLS_WITH_NO_TRACER)
    product.run(*under, sys.executable, "pools.py", method, *first, cwd=tmp_path,
                env=ENVIRONMENT | {"PPAMLTRACER_OUTPUT": "trace"})
    report = product.report(tmp_path / "trace")
    assert {row["phase"]: row["calls"] for row in report["rows"]} == {"task": 40} | dict.fromkeys(
        first, 1)
    assert report["complete"] and sorted(os.listdir(tmp_path)) == ["pools.py", "trace"]


def test_the_programs_that_python_starts_are_no_workers(tmp_path):
    product.run(sys.executable, "-c", "import ppamltracer, subprocess, sys\n"
                "for words in sys.argv[2:]: subprocess.run([sys.argv[1], *words.split()])",
                product.BUILD / "tests/named/words", "begin=a end=a", "begin=b end=b kill",
                env=ENVIRONMENT | {"PPAMLTRACER_OUTPUT": str(tmp_path / "trace")})
    report = product.report(tmp_path / "trace")
    assert [row["phase"] for row in report["rows"]] == ["b"] and not report["complete"]
