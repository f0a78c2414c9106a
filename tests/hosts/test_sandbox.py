"""Programs under seccomp filters: none dies of counting, and harmless filters cost no counter."""

import errno
import json
import resource

import pytest

import otf2_print
import product

SANDBOXED = product.BUILD / "tests/hosts/sandboxed"
NOTHING_NOTICED = "SIGCHLD 0, SIGSYS 0, forks 0, children 0"
KILLS, UNTESTED = "seccomp filter would kill", "seccomp filter could not be tested"


def allow_core_files():
    _, most = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (most, most))


def run(folder, steps, *command, status=0, **settings):
    result = product.run(SANDBOXED, *steps.split(), *command, cwd=folder, status=status,
                         env=product.environment(**settings), preexec_fn=allow_core_files)
    assert list(folder.glob("core*")) == []
    return result


def counted_threads(folder):
    events = product.run("otf2-print", folder / "t/traces.otf2").stdout.splitlines()
    return len({line.split()[1] for line in events if line.startswith("METRIC")})


@pytest.mark.parametrize("filters, cause", [
    ("perf=kill", KILLS), ("perf=kill-thread", KILLS), ("perf=trap", KILLS),
    ("acct=kill perf=kill acct=trap", KILLS), ("perf=kill prctl=refuse", KILLS),
    ("perf=refuse", "as containers do"),
    ("perf=kill fork=refuse", UNTESTED), ("perf=kill fork=zero", UNTESTED)])
def test_the_program_is_timed_without_counters(tmp_path, filters, cause):
    result = run(tmp_path, filters + " init work thread done")
    assert result.stdout == NOTHING_NOTICED + "\n"
    assert result.stderr.count("\n") == 1 and cause in result.stderr
    assert otf2_print.calls(tmp_path / "t") == {"work": 2}
    assert counted_threads(tmp_path) == 0


def test_a_fork_that_traps_reaches_the_programs_handler_once(tmp_path):
    result = run(tmp_path, "perf=kill fork=trap init work done")
    assert result.stdout == NOTHING_NOTICED.replace("SIGSYS 0", "SIGSYS 1") + "\n"
    assert UNTESTED in result.stderr and otf2_print.calls(tmp_path / "t") == {"work": 1}


def test_without_events_no_child_is_made(tmp_path):
    result = run(tmp_path, "perf=kill fork=kill init work thread done", events="none")
    assert result.stderr == "" and otf2_print.calls(tmp_path / "t") == {"work": 2}


def test_a_harmless_filter_keeps_the_counters(tmp_path):
    result = run(tmp_path, "acct=kill init work thread done set rate", events="page-faults")
    assert (result.stdout, result.stderr) == (f"0 \n0 \n{NOTHING_NOTICED}\n", "")
    assert counted_threads(tmp_path) == 2


@pytest.mark.parametrize("earlier", ["", "acct=kill"])
def test_a_filter_after_init_costs_only_new_threads_their_counters(tmp_path, earlier):
    result = run(tmp_path, earlier + " init work perf=kill work thread done", events="page-faults")
    assert KILLS in result.stderr and otf2_print.calls(tmp_path / "t") == {"work": 3}
    assert counted_threads(tmp_path) == 1


def test_strict_fails_the_init(tmp_path):
    assert KILLS in run(tmp_path, "perf=kill init", events="page-faults", strict="on",
                        status=1).stderr


@pytest.mark.parametrize("rule", ["perf=kill", "ioctl=kill"])
def test_sets_and_rates_fail_with_the_cause(tmp_path, rule):
    *failures, noticed = run(tmp_path, rule + " set rate").stdout.splitlines()
    assert len(failures) == 2 and noticed == NOTHING_NOTICED
    assert all(line.startswith(f"{-errno.EACCES} ") and KILLS in line for line in failures)


def test_the_events_command_gives_the_cause(tmp_path):
    result = run(tmp_path, "perf=kill exec", product.PPAML_TRACE, "events", "--format", "json")
    rows = {row["event"]: row for row in json.loads(result.stdout)["rows"]}
    # getrusage gives these.
    assert [name for name in rows if rows[name]["available"]] == ["context-switches"]
    assert KILLS in rows["cycles"]["problem"] and KILLS in rows["task-clock"]["problem"]
