"""The C++ header."""

import errno
import os
import shlex

import outline
import product

PROGRAM = r'''
#include <ppaml/tracer.hpp>
// Objects that were built with 1.0 share their inline functions with these.
static_assert(sizeof(ppaml::phase) == sizeof(ppaml_phase_t), "the layout of 1.0");
static_assert(sizeof(ppaml::tracer) == sizeof(ppaml_tracer_t), "the layout of 1.0");
int main(int, char **argv)
{
    ppaml::tracer tracer(argv[1], "max_dept = 3");
    ppaml::phase phase(tracer, "phase");
    ppaml::scope call(phase, 1);
}
'''


def run_case(name, trace):
    return product.run(product.BUILD / "tests/bindings/cxx_cases", name, trace).stdout.splitlines()


def build_and_run(folder, *flags):
    product.run(*shlex.split(os.environ["CXX"]), "-Wall", "-Wextra", "-Wpedantic", "-Weffc++",
                "-Werror",
                "-I", product.SOURCE / "include", "-o", folder / "program", "-xc++", "-", *flags,
                input=PROGRAM)
    result = product.run(folder / "program", folder / "trace")
    assert not (folder / "trace").exists()
    return result.stderr


def test_an_exception_stops_the_scopes_that_it_leaves(tmp_path):
    run_case("unwind", tmp_path)
    assert outline.of(tmp_path) == "outer(inner([7]inner())outer())"


def test_a_move_takes_the_object_along_and_ends_the_one_replaced(tmp_path):
    run_case("moves", tmp_path / "trace")
    assert outline.of(tmp_path / "trace") == "c()a()b()"
    assert outline.of(tmp_path / "trace-replaced") == "orphan()"


def test_settings_pauses_and_thread_names(tmp_path):
    assert run_case("controls", tmp_path) == [str(tmp_path)]
    assert [thread[1:] for thread in outline.threads(tmp_path)] == [("helper", "shown([2])")]


def test_errors_carry_the_code_and_the_text(tmp_path):
    setting, base, name = run_case("errors", tmp_path)
    assert setting.startswith(f"{-errno.EINVAL} ") and "did you mean 'max_depth'" in setting
    assert base.startswith("5 ") and "PPAMLTRACER_TRACE_BASE" in base
    assert name.startswith("1 ") and "name" in name


def test_disabled_it_needs_no_library(tmp_path):
    assert build_and_run(tmp_path, "-std=c++20", "-DPPAML_DISABLE") == ""


def test_without_exceptions_a_failure_is_printed(tmp_path):
    libraries = product.BUILD / ".libs"
    product.skip_unless((libraries / "libppamltracer.so").exists(), "needs the shared library")
    assert "did you mean 'max_depth'" in build_and_run(
        tmp_path, "-std=c++11", "-fno-exceptions", f"-L{libraries}", f"-Wl,-rpath,{libraries}",
        "-lppamltracer")


def test_named_phases_follow_a_later_tracer_and_spans_move(tmp_path):
    run_case("named", tmp_path)
    assert [calls for _, _, calls in outline.threads(tmp_path)] == ["named(early())", "waiting()"]
    outline.assert_has_numbers(tmp_path, "early")
