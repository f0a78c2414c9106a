"""record --functions."""

import re
import signal

import otf2
import pytest

import otf2_print
import product
from building import (INSTRUMENTED, LIBRARIES, PROGRAMS, WITH_LIBRARY, build, column, is_valid,
                      line_of, record, script)

FIB_15_CALLS = 2 * 987 - 1  # fib(n) makes 2 fib(n + 1) - 1 calls
FIB_CALLS = {"main": 1, "fib": FIB_15_CALLS, "second_file": 1, "helper (calls.c)": 1,
             "helper (second.c)": 2}
BUILDS = ["gcc -O0 -no-pie -fno-pie", "gcc -O2 -D_FORTIFY_SOURCE=2 -pie -fpie", "clang -O2"]


def build_calls(folder, command, *flags):
    compiler, *options = command.split()
    return build(folder, compiler, "calls.c second.c", *options, "-pthread", *flags)


@pytest.fixture(scope="module", params=BUILDS)
def program(request, tmp_path_factory):
    return build_calls(tmp_path_factory.mktemp("calls"), request.param, *INSTRUMENTED)


@pytest.fixture(scope="module")
def one_program(tmp_path_factory):
    return build_calls(tmp_path_factory.mktemp("one"), "gcc -O2", *INSTRUMENTED)


def test_calls_and_their_places(program, tmp_path):
    record(tmp_path, "--functions", "--", program, "fib", 15)
    assert otf2_print.calls(tmp_path / "trace") == FIB_CALLS
    assert is_valid(tmp_path)
    with otf2.reader.open(str(tmp_path / "trace/traces.otf2")) as reader:
        places = {region.name: (region.source_file, region.begin_line_number)
                  for region in reader.definitions.regions}
    rows = product.rows_by_phase(tmp_path / "trace")
    for name, source, text in [("fib", "calls.c", "^static long fib"),
                               ("helper (second.c)", "second.c", "^static void helper")]:
        file, line = places[name]
        assert (tmp_path / file).samefile(PROGRAMS / source)
        assert line - line_of(source, text) in (0, 1)  # the name, or the brace under it
        assert (rows[name]["file"], rows[name]["line"]) == (file, line)


def test_counts_equal_uftraces(program, tmp_path):
    product.need_program("uftrace", "uftrace")
    record(tmp_path, "--functions", "--", program, "fib", 21, throttle="off")
    product.run("uftrace", "record", "--no-libcall", "--no-event", program, "fib", 21, cwd=tmp_path)
    listing = product.run("uftrace", "report", "--no-pager", "-f", "call", cwd=tmp_path).stdout
    theirs = {name: int(calls) for calls, name in re.findall(r"(?m)^ +(\d+) +(\w+)$", listing)}
    ours = otf2_print.calls(tmp_path / "trace")
    ours["helper"] = ours.pop("helper (calls.c)") + ours.pop("helper (second.c)")
    assert ours == theirs


@pytest.mark.parametrize("mode, expected", [
    ("jumps", "+main +jumps +dive +dive +dive -dive -dive -dive +tiny -tiny -jumps -main"),
    ("signals", "+main +signals +raises +handler -handler -raises +tiny -tiny -signals -main"),
    ("leaves", "+main +leaves -leaves -main")])
def test_functions_that_never_return(program, tmp_path, mode, expected):
    record(tmp_path, "--functions", "--", program, mode)
    assert script(tmp_path) == expected


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_exceptions(tmp_path, compiler, level):
    record(tmp_path, "--functions", "--",
           build(tmp_path, compiler, "exceptions.cpp", level, *INSTRUMENTED))
    thrower, after = "void thrower<int>(int)", "+afterwards() -afterwards()"
    assert script(tmp_path).replace("shapes::", "") == (
        f"+main +catcher() +middle() +{thrower} -{thrower} -middle() {after} {after} "
        f"+Guard::~Guard() -Guard::~Guard() -catcher() {after} -main")


def test_fortran(tmp_path):
    record(tmp_path, "--functions", "--", build(tmp_path, "gfortran", "calls.f90", *INSTRUMENTED))
    assert otf2_print.calls(tmp_path / "trace") == {
        "main": 1, "MAIN": 1, "solver::relax": 3, "show": 1}


def test_libraries_that_come_and_go(one_program, tmp_path):
    plugins = [build(tmp_path, "gcc", "plugin.c", "-shared", "-fpic", f"-DINNER={name}",
                     *INSTRUMENTED, name=f"{name}.so") for name in ("one", "two")]
    record(tmp_path, "--functions", "--", one_program, "load", *plugins, plugins[0])
    assert otf2_print.calls(tmp_path / "trace") == {
        "main": 1, "load": 3, "entry": 2, "one": 2, "entry (two.so)": 1, "two": 1}


@pytest.mark.parametrize("mode, caller", [("stack", "on_small_stack"), ("fork", "main"),
                                          ("vfork", "main")])
def test_small_stacks_fork_handlers_and_vfork(tmp_path, mode, caller):
    library = build(tmp_path, "gcc", "hosts.c plugin.c", "-DLIBRARY", "-shared", "-fPIC",
                    *INSTRUMENTED, name="library.so")
    record(tmp_path, "--functions", "--", "timeout", "--signal=KILL", 120,
           build(tmp_path, "gcc", "hosts.c", library, "-pthread", *INSTRUMENTED), mode)
    rows = product.report(tmp_path / "trace", "--by", "path")["rows"]
    assert {row["path"] for row in rows} == {"main", caller, f"{caller}/entry",
                                             f"{caller}/entry/inner",
                                             *["main/on_signal"] * (mode == "fork")}


def test_a_stripped_program_gives_offsets(one_program, tmp_path):
    product.run("strip", one_program, "-o", tmp_path / "bare")
    record(tmp_path, "--functions", "--", "./bare", "fib", 15)
    [address] = re.findall(r"(\w+) t fib$", product.run("nm", one_program).stdout, re.MULTILINE)
    assert otf2_print.calls(tmp_path / "trace")[f"bare+{int(address, 16):#x}"] == FIB_15_CALLS


def test_include_and_exclude(one_program, tmp_path):
    record(tmp_path, "--functions", "--", one_program, "fib", 15, include="helper*,fib,main",
           exclude="fib")
    assert otf2_print.calls(tmp_path / "trace") == {
        "main": 1, "helper (calls.c)": 1, "helper (second.c)": 2}


def test_a_program_without_the_flag_is_told(tmp_path):
    result = record(tmp_path, "--functions", "--", build_calls(tmp_path, "gcc"), "fib", 3)
    assert "-finstrument-functions" in result.stderr


def test_a_programs_own_phases_are_in_the_same_tree(tmp_path):
    record(tmp_path, "--functions", "--",
           build(tmp_path, "gcc", "marked.c", *INSTRUMENTED, *WITH_LIBRARY))
    assert script(tmp_path) == "+main +by_hand +inside -inside -by_hand -main"


@pytest.mark.parametrize("keep", ["all", "summary"])
def test_a_marked_phase_stays_apart_from_a_function_of_its_name(tmp_path, keep):
    twins = build(tmp_path, "gcc", "twins.c", *INSTRUMENTED, *WITH_LIBRARY)
    record(tmp_path, "--functions", "--keep", keep, "--", twins)
    assert column(tmp_path, "calls") == {"main": 1, "solve": 1, "solve (automatic)": 2,
                                         "marks_itself": 1000, "marks_itself (automatic)": 1000}
    record(tmp_path, "--functions", "--keep", keep, "--", twins, exclude="marks_itself")
    assert column(tmp_path, "calls").keys() == {"main", "solve", "solve (automatic)"}


def test_the_library_can_be_linked(tmp_path):
    program = build_calls(tmp_path, "gcc", *INSTRUMENTED, f"-L{LIBRARIES}",
                          "-lppamltracer-functions", f"-Wl,-rpath,{LIBRARIES}")
    product.run(program, "fib", 15, cwd=tmp_path)
    assert not (tmp_path / "trace").exists()
    product.run(program, "fib", 15, cwd=tmp_path, env=product.environment(output="trace"))
    assert otf2_print.calls(tmp_path / "trace") == FIB_CALLS


@pytest.mark.parametrize("keep", ["256M", "64K", "summary"])
@pytest.mark.parametrize("mode, threads, status", [
    ("many", 1, 0), ("threads", 3, 0), ("killed", 1, -signal.SIGKILL)])
def test_a_tiny_function_is_counted_exactly(one_program, tmp_path, keep, mode, threads, status):
    record(tmp_path, "--functions", "--keep", keep, "--", one_program, mode, 3_000_000,
           status=status)
    row = product.rows_by_phase(tmp_path / "trace")["tiny"]
    assert row["calls"] == threads * 3_000_000
    assert row["throttled_calls"] > row["calls"] / 2
    assert column(tmp_path, "throttled_calls")["many"] == 0
    if keep == "256M":
        assert otf2_print.calls(tmp_path / "trace")["tiny"] == row["calls"] - row["throttled_calls"]


def test_a_function_that_calls_others_is_never_throttled(one_program, tmp_path):
    record(tmp_path, "--functions", "--", one_program, "fib", 24)
    assert otf2_print.calls(tmp_path / "trace")["fib"] == 2 * 75025 - 1


def test_the_users_settings_come_before_the_defaults(one_program, tmp_path):
    (tmp_path / "settings").write_text("Throttle = Off\r\n")
    record(tmp_path, "--functions", "--", one_program, "many", 100_000, config="settings")
    assert otf2_print.calls(tmp_path / "trace")["tiny"] == 100_000


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_headers_add_no_functions_and_names_need_no_libstdcxx(tmp_path, compiler):
    record(tmp_path, "--functions", "--",
           build(tmp_path, compiler, "marked.cpp", "-fno-exceptions", "-Wl,--as-needed",
                 *INSTRUMENTED, *WITH_LIBRARY))
    assert script(tmp_path) == (
        "+main +region +sized +scope +load(int) -load(int) -scope -sized -region -main")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_classes_overlap_no_function(tmp_path, compiler):
    record(tmp_path, "--functions", "--",
           build(tmp_path, compiler, "marked.cpp", "-DWITH_CLASSES", *INSTRUMENTED, *WITH_LIBRARY))
    report = product.report(tmp_path / "trace", "--by", "path")
    assert not report["mishaps"]
    assert "main/region/sized/scope/class/load(int)" in [row["path"] for row in report["rows"]]
