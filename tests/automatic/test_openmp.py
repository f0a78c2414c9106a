"""record --openmp."""

import json
import re
import shutil
from pathlib import Path

import pytest

import otf2_print
import product
import reading
from building import (INSTRUMENTED, PROGRAMS, WITH_LIBRARY, build, column, is_valid, record)

THREADS, PAGES = 4, 8000
TEAMS = {"OMP_NUM_THREADS": str(THREADS), "OMP_WAIT_POLICY": "passive",
         "OMP_MAX_ACTIVE_LEVELS": "2"}


@pytest.fixture(scope="module", params=["gcc", "clang"])
def compiler(request):
    return request.param


@pytest.fixture(scope="module")
def program(compiler, tmp_path_factory):
    return build(tmp_path_factory.mktemp("regions"), compiler, "regions.c", "-O2", "-g", "-fopenmp",
                 *WITH_LIBRARY)


def run(folder, program, mode, *options):
    return record(folder, *options, "-e", "page-faults", "--", program, mode, variables=TEAMS)


def region_in(function):
    """The place of its first parallel region."""
    before, after = (PROGRAMS / "regions.c").read_text().split(f"void {function}(")
    return f"regions.c:{(before + after.split('#pragma omp parallel')[0]).count(chr(10)) + 1}"


def faults(row, kind="inclusive"):
    return row["counters"]["page-faults"][kind]


@pytest.mark.parametrize("keep", ["all", "summary"])
def test_open_calls_get_the_workers_counts_and_not_their_time(program, tmp_path, keep):
    run(tmp_path, program, "faults", "--openmp", "--keep", keep)
    rows = product.rows_by_phase(tmp_path / "trace")
    region = rows[f"omp parallel {region_in('faults')}"]
    for row in rows["outer"], rows["kernel"], region:
        assert PAGES <= faults(row) < PAGES * 1.1
    assert faults(rows["kernel"], "exclusive") < PAGES * 0.1
    assert region["calls"] == THREADS
    assert rows["outer"]["inclusive_ns"] <= product.report(tmp_path / "trace")["trace"]["length_ns"]
    assert is_valid(tmp_path)


@pytest.mark.parametrize("events", ["none", "page-faults"])
@pytest.mark.parametrize("keep", ["all", "1M"])
def test_open_calls_get_the_workers_amounts(program, tmp_path, keep, events):
    record(tmp_path, "--openmp", "--keep", keep, "-e", events, "--", program, "faults",
           variables=TEAMS)
    outer = product.rows_by_phase(tmp_path / "trace")["outer"]["counters"]
    assert (outer["first"], outer["later"]) == ({"inclusive": 10, "exclusive": 0},
                                                {"inclusive": PAGES - 10, "exclusive": 0})
    listed = product.ppaml_trace("calls", tmp_path / "trace", "--phase=outer", "--format=json")
    assert [row["later"] for row in json.loads(listed.stdout)["rows"]] == [PAGES - 10]
    assert is_valid(tmp_path)


def test_a_call_with_a_gap_shows_no_part_of_its_joined_counts(program, tmp_path):
    record(tmp_path, "--openmp", "--keep=64K", "--", program, "regions", variables=TEAMS)
    assert product.rows_by_phase(tmp_path / "trace")["outer"]["counters"]["work"][
        "inclusive"] == 6000
    listed = product.ppaml_trace("calls", tmp_path / "trace", "--phase=outer", "--format=json")
    assert [row["work"] for row in json.loads(listed.stdout)["rows"]] == [None]


def test_nothing_is_joined_without_the_option(program, tmp_path):
    run(tmp_path, program, "faults")
    rows = product.rows_by_phase(tmp_path / "trace")
    assert set(rows) == {"outer", "kernel"}
    assert faults(rows["kernel"]) < PAGES / 2


def test_the_shared_case(compiler, tmp_path):
    source = product.SHARED / "cases/openmp_faults.c"
    if not source.exists():
        pytest.skip("needs cases/openmp_faults.c from the folder that PPAML_SHARED names")
    run(tmp_path, build(tmp_path, compiler, str(source), "-fopenmp", *WITH_LIBRARY), "", "--openmp")
    assert 40_000 <= faults(product.rows_by_phase(tmp_path / "trace")["kernel"]) < 40_800


def test_the_wait_at_the_barrier(program, tmp_path):
    waited_ns = float(run(tmp_path, program, "late", "--openmp").stdout)
    barrier = f"omp barrier {region_in('late')}"
    assert column(tmp_path, "inclusive_ns")[barrier] >= 0.9 * waited_ns
    waits = sorted(thread.times[2] - thread.times[1]
                   for thread in reading.Trace(tmp_path / "trace").threads)
    assert sum(waits[1:]) - 3 * waits[0] == pytest.approx(
        waited_ns, rel=0.1, abs=3 * waits[0])


def test_each_thread_has_the_region_and_its_barriers(program, tmp_path):
    run(tmp_path, program, "barriers", "--openmp")
    place = region_in("barriers")
    wait = f"+omp barrier {place} -omp barrier {place}"
    once = f"+omp parallel {place} {wait} +between -between {wait} -omp parallel {place}"
    assert reading.Trace(tmp_path / "trace").scripts() == [" ".join([once] * 3)] * THREADS


def test_every_construct_still_works(program, tmp_path):
    result = run(tmp_path, program, "constructs", "--openmp")
    assert result.stdout.split() == [str(each) for each in (
        4950, 4950, 4950, 1, 2, 4950, 4, 36 * 4950)]
    calls = otf2_print.calls(tmp_path / "trace")
    assert sorted(count for phase, count in calls.items() if phase.startswith("omp parallel")) == [
        2] + [THREADS] * 7


def test_with_functions_and_no_debug_information(compiler, tmp_path):
    program = build(tmp_path, compiler, "regions.c", INSTRUMENTED[1], "-fopenmp", *WITH_LIBRARY)
    run(tmp_path, program, "faults", "--openmp", "--functions")
    rows = product.rows_by_phase(tmp_path / "trace")
    assert [phase for phase in rows if re.fullmatch(r"omp parallel faults\+0x\w+", phase)]
    assert PAGES <= faults(rows["faults"]) < PAGES * 1.2


def test_each_plugin_keeps_its_own_runtime_and_its_own_names(tmp_path):
    """Python's wheels bring copies of libgomp under other names."""
    libgomp = Path(product.run("gcc", "-print-file-name=libgomp.so.1").stdout.strip())
    (tmp_path / "libcopy.so.1").write_bytes(
        libgomp.read_bytes().replace(b"libgomp.so.1\0", b"libcopy.so.1\0"))
    for name, library in ("first", "-lgomp"), ("second", "./libcopy.so.1"), ("third", "-lgomp"):
        shutil.copy(PROGRAMS / "parallel_plugin.c", tmp_path / f"{name}.c")
        product.run("gcc", "-c", "-O2", "-g", "-fPIC", "-fopenmp", f"{name}.c",
                    PROGRAMS / "orphan.c", cwd=tmp_path)
        product.run("gcc", "-shared", f"{name}.o", "orphan.o", library, f"-Wl,-rpath,{tmp_path}",
                    "-o", f"{name}.so", cwd=tmp_path)
    result = record(tmp_path, "--openmp", "--", build(tmp_path, "gcc", "loader.c"), "./first.so",
                    "./second.so", "./third.so", variables=TEAMS)
    assert result.stdout.split() == ["9900"] * 3
    calls = {phase.split(":")[0]: count
             for phase, count in otf2_print.calls(tmp_path / "trace").items()}
    for name in "first", "second", "third":
        assert calls[f"omp parallel {name}.c"] == 2 * THREADS


def build_plugin(folder, compiler, *flags):
    shared = ["-O2", "-g", "-shared", "-fPIC", "-fopenmp"]
    return build(folder, compiler, "parallel_plugin.c", *shared, *flags,
                 build(folder, compiler, "orphan.c", *shared, name="orphan.so"), name="plugin.so")


def test_a_library_may_link_it(tmp_path):
    """The C library then comes before it."""
    plugin = build_plugin(tmp_path, "gcc", *WITH_LIBRARY, "-lppamltracer-openmp")
    program = build(tmp_path, "gcc", "loader.c", "-Wl,--no-as-needed", plugin)
    assert record(tmp_path, "--", program, plugin, variables=TEAMS).stdout == "9900\n"
    assert 2 * THREADS in otf2_print.calls(tmp_path / "trace").values()


def test_the_wait_for_copyprivate_is_a_barrier(compiler, tmp_path):
    plugin = build_plugin(tmp_path, compiler)
    result = record(tmp_path, "--openmp", "--", build(tmp_path, "gcc", "loader.c"), plugin,
                    variables=TEAMS)
    assert result.stdout == "9900\n"
    waited_ns, = (ns for phase, ns in column(tmp_path, "inclusive_ns").items()
                  if phase.startswith("omp barrier"))
    assert waited_ns > 2 * 50e6  # the other threads wait twice for so long
