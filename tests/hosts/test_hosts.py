"""Plugin hosts, allocators and programs with little room: none dies or hangs of the tracer."""

import otf2_print
import product
import pytest
from reading import Trace

PROGRAMS = product.BUILD / "tests/hosts"


def run(folder, program, *arguments, timeout=300, **settings):
    return product.run(PROGRAMS / program, *arguments, cwd=folder, timeout=timeout,
                       env=product.environment(**settings))


@pytest.mark.parametrize("way", ["lend", "borrow", "unload"])
def test_a_plugin_with_its_own_copy_of_the_library(tmp_path, way):
    assert run(tmp_path, "two_copies", PROGRAMS / ".libs/second_copy.so", way).stderr == ""
    trace = Trace(tmp_path / "trace")
    assert trace.scripts() == ["+outer +inner -inner -outer"]
    assert trace.complete and trace.threads[0].name == "inner"


@pytest.mark.parametrize("descriptors", range(6))
def test_done_with_few_descriptors_finishes_or_says_why_not(tmp_path, descriptors):
    result = run(tmp_path, "cramped", "descriptors", descriptors, events="none")
    assert "child" not in result.stderr
    if result.stdout != "0 \n":
        assert result.stdout.startswith("1 ") and "ulimit -n" in result.stdout
        product.ppaml_trace("recover", tmp_path / "trace")
    assert otf2_print.calls(tmp_path / "trace") == {"work": 5}


def test_a_thread_that_one_tracer_refused_is_traced_by_another(tmp_path):
    run(tmp_path, "cramped", "retry")
    assert otf2_print.calls(tmp_path / "other") == {"work": 10}
    process, = Trace(tmp_path / "trace").processes
    assert process["dropped"] == 2 and "ulimit -n" in process["drop_cause"]


def test_exit_from_a_handler_that_interrupts_the_counting_of_a_lost_call(tmp_path, monkeypatch):
    # Such an exit runs the finish, which allocates, as doc/robustness.md says.
    monkeypatch.setenv("TSAN_OPTIONS", "report_signal_unsafe=0")
    run(tmp_path, "cramped", "exit")
    assert otf2_print.calls(tmp_path / "trace") == {"work": 5}


if not product.SANITIZER:  # a sanitizer brings its own malloc, and larger frames
    @pytest.mark.parametrize("events", ["none", "auto", "page-faults,cpu-migrations,PAPI_TOT_CYC"])
    def test_no_function_needs_16_kib_of_stack(tmp_path, events):
        for _ in "a free folder", "one to move aside":
            needs = run(tmp_path, "cramped", "stack", events=events).stdout.split()
            assert len(needs) == 3 and all(100 < int(each) < 16384 for each in needs), needs
        assert otf2_print.calls(tmp_path / "trace") == {"work": 100000}

    @pytest.mark.parametrize("settings", [{}, {"exclude": "nothing*"}])
    def test_a_traced_malloc_registers_its_phase_on_first_use(tmp_path, settings):
        run(tmp_path, "allocator", "register", timeout=120, **settings)
        assert otf2_print.calls(tmp_path / "trace")["malloc"] >= 1

    def test_an_allocator_with_fork_handlers(tmp_path):
        run(tmp_path, "allocator", "fork", timeout=120)
        assert len(Trace(tmp_path / "trace").phases) == 20000
