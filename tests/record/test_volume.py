"""Traces of many events, counted by otf2-print."""

import os
import re
import shlex

import otf2_print
import product

SCENARIOS = product.BUILD / "tests/record/scenarios"


def test_a_program_written_for_0_2_builds_unchanged_and_runs_twice(tmp_path):
    source = product.need_shared("clients/simple.c")
    libraries = str(product.BUILD / ".libs")
    env = product.environment(output=tmp_path / "trace") | {
        "CPATH": str(product.SOURCE / "include"), "LIBRARY_PATH": libraries,
        "LD_LIBRARY_PATH": libraries}
    sanitizer = ["-fsanitize=" + product.SANITIZER] if product.SANITIZER else []
    product.run(*shlex.split(os.environ["CC"]), *sanitizer, "-std=c99", source, "-lppamltracer",
                cwd=tmp_path, env=env)
    for _ in range(2):
        assert product.run(tmp_path / "a.out", env=env).stdout.endswith(" 317811 \n")
    assert (tmp_path / "trace.old/traces.otf2").exists()

    if product.volume(False, True):  # otf2-print is slow over these 6.7 million records
        tally = otf2_print.Tally(tmp_path / "trace")
        assert tally.enters == tally.leaves == {"fact": 231, "fib": 1664050}
        assert tally.without_metric == 0
    # Recursion is counted once: all of fib's time is its own, and lies within the run.
    fib = product.rows_by_phase(tmp_path / "trace")["fib"]
    definitions = product.run("otf2-print", "-G", tmp_path / "trace/traces.otf2").stdout
    length = int(re.search(r"Length: (\d+)", definitions)[1])
    assert fib["calls"] == 1664050
    assert 0 < fib["inclusive_ns"] == fib["exclusive_ns"] < length


def test_eight_busy_threads_lose_nothing(tmp_path):
    turns = product.volume(30000, 500000)
    product.run(SCENARIOS, "eight_threads", tmp_path, turns, env=product.environment(events="none"))
    tally = otf2_print.Tally(tmp_path)
    assert tally.enters_at == {(thread, phase): turns
                               for thread in range(8) for phase in ("outer", "inner")}
    assert tally.leaves == tally.enters


def test_recursion_has_no_depth_limit(tmp_path):
    product.run(SCENARIOS, "deep", tmp_path)
    assert otf2_print.calls(tmp_path) == {"outer": 200000}
    assert product.rows_by_phase(tmp_path)["outer"]["unfinished"] == 0


def test_two_tracers_keep_their_calls_apart(tmp_path):
    product.run(SCENARIOS, "two_tracers", tmp_path / "trace")
    assert otf2_print.calls(tmp_path / "trace") == {"outer": 50001, "inner": 50000}
    assert otf2_print.calls(tmp_path / "trace-other") == {"outer": 50000}
