"""The Java package."""

import os
import re
from pathlib import Path

import pytest

import otf2_print
import outline
import product
import static_tls

JDK = Path(os.environ["PPAML_JDK"]) / "bin"
JAR = product.BUILD / "bindings/java/ppamltracer.jar"
PACKAGE = "com.galois.ppaml.tracer."


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    product.run(JDK / "javac", "-cp", JAR, "-d", folder,
                *(Path(__file__).with_name(name) for name in ("Cases.java", "Host.java")))
    return folder


def java(class_path, *arguments, **options):
    return product.run(JDK / "java", "-Xcheck:jni", "-cp", class_path,
                       f"-Djava.library.path={product.BUILD}/.libs", *arguments,
                       **options).stdout.splitlines()


@pytest.fixture(scope="module")
def run_case(classes):
    return lambda name, trace, **settings: java(f"{JAR}:{classes}", "Cases", name, trace,
                                                env=product.environment(**settings))


def test_a_program_for_version_0_2(run_case, tmp_path):
    assert run_case("old", "", trace_base=tmp_path) == []
    assert outline.of(tmp_path) == "old(old())"


def test_the_exceptions_of_version_0_2():
    writer = "Initialization Resolution ProcessDefinition Close PhaseDefinition Entry Exit".split()
    children = {"Runtime": ["Configuration", "Timing", "OTF"], "Timing": ["ClockAcquisition"],
                "Configuration": ["UndefinedTracerBasePath"], "OTF": ["OTFManager", "OTFWriter"],
                "OTFManager": ["OTFManagerInitialization"],
                "OTFWriter": ["OTFWriter" + leaf for leaf in writer]}
    parents = {child + "Exception": parent + "Exception"
               for parent in children for child in children[parent]}
    parents |= {"NativeOutOfMemoryError": "Error", "UnexpectedReturnValueError": "Error"}
    listing = product.run(JDK / "javap", "-cp", JAR, *(PACKAGE + name for name in parents)).stdout
    assert dict(re.findall(r"public class \S+\.(\w+) extends \S+\.(\w+)", listing)) == parents


def test_scopes_sizes_names_and_pauses(run_case, tmp_path):
    assert run_case("scopes", tmp_path) == [str(tmp_path)]
    assert [thread[1:] for thread in outline.threads(tmp_path)] == [
        ("first", f"größe 🙂([{2**40}]größe 🙂())last()")]


def test_errors_carry_the_text_of_the_library(run_case, tmp_path):
    (tmp_path / "file").touch()
    expected = ["UndefinedTracerBasePathException: .*PPAMLTRACER_TRACE_BASE",
                "OTFManagerInitializationException: .*did you mean 'max_depth'",
                f"OTFWriterInitializationException: .*{tmp_path}/file",
                "OTFWriterPhaseDefinitionException: .*16,?384", "IllegalArgumentException: .*NUL",
                "NullPointerException", "IllegalArgumentException: .*negative",
                f"OTFWriterCloseException: .*{tmp_path}/robbed"]
    for line, pattern in zip(run_case("errors", tmp_path), expected, strict=True):
        assert re.match(pattern, line)


def test_use_after_close_throws(run_case, tmp_path):
    closed = ["the scope"] + ["the phase 'early'"] * 3 + ["the tracer"] * 6
    assert run_case("closed", tmp_path) == [
        *(f"IllegalStateException: {what} is closed" for what in closed), "nothing thrown"]
    assert outline.of(tmp_path) == "early()"


def test_closing_under_running_threads(run_case, tmp_path):
    assert run_case("race", tmp_path) == ["IllegalStateException: the tracer is closed"] * 4
    assert otf2_print.calls(tmp_path)["busy"] >= 4


def test_exit_finishes_a_tracer_left_open(run_case, tmp_path):
    run_case("leftOpen", tmp_path)
    assert outline.of(tmp_path) == "phase()"


def test_the_cost_of_jni_is_stated_once_for_each_phase(run_case, tmp_path):
    run_case("repeated", tmp_path)
    listing = product.run("otf2-print", "-G", tmp_path / "traces.otf2").stdout
    costs = re.findall(r'BINDING_NS.*Value: (\S+)', listing, re.I)
    assert len(costs) == 2 and float(costs[0]) == float(costs[1]) > 0


def test_a_second_class_loader(classes, tmp_path):
    first, second = java(classes, "Host", JAR, tmp_path / "own")
    assert first == "traced"
    assert "another classloader" in second and "a loader that the applications share" in second
    assert java(f"{JAR}:{classes}", "Host", JAR, tmp_path / "shared") == ["traced"] * 2


def test_static_tls_that_is_used_up(classes, tmp_path):
    command = [f"{JAR}:{classes}", "Host", JAR, tmp_path / "trace", *static_tls.fillers(tmp_path)]
    message = java(*command)[0]
    assert "static TLS" in message and f"LD_PRELOAD={static_tls.PRELOAD['LD_PRELOAD']}" in message
    assert java(*command, env=product.environment() | static_tls.PRELOAD) == ["traced"] * 2


def test_a_missing_jni_library_names_the_option(classes, tmp_path):
    message = java(classes, f"-Djava.library.path={tmp_path}", "Host", JAR, tmp_path)[0]
    assert "Run with -Djava.library.path=" in message


def test_names_spans_and_numbers_need_no_tracer(run_case, tmp_path):
    assert run_case("named", "") == run_case("named", "", output=tmp_path) == []
    assert {calls for _, _, calls in outline.threads(tmp_path)} == {"outer()", "waiting()"}
    outline.assert_has_numbers(tmp_path, "outer")


def test_an_early_name_has_its_cost_and_a_span_ends_before_its_future(run_case, tmp_path):
    run_case("early", tmp_path)
    rows = product.rows_by_phase(tmp_path)
    assert rows["early"]["overhead_ns"] == rows["own"]["overhead_ns"]
    assert (rows["waiting"]["calls"], rows["waiting"]["unfinished"]) == (2, 0)
