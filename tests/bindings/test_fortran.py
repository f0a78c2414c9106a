"""The Fortran module."""

import ctypes
import errno
import os
import shlex

import pytest

import outline
import product

PAGES = 200
WIDE = "-fdefault-integer-8"
LIBRARIES = product.BUILD / ".libs"


def compile_fortran(folder, *arguments):
    product.run(*shlex.split(os.environ["FC"]), *arguments, f"-L{LIBRARIES}",
                f"-Wl,-rpath,{LIBRARIES}", "-lppamltracer", cwd=folder)
    return folder / "a.out"


@pytest.fixture(scope="module", params=["32-bit", "64-bit", "64-bit, from source"])
def run_case(request, tmp_path_factory):
    """The same cases, with each size of default integer."""
    program = product.BUILD / "tests/bindings/fortran_cases"
    if request.param != "32-bit":
        cases = product.SOURCE / "tests/bindings/fortran_cases.f90"
        module = product.SOURCE / "bindings/fortran"
        program = compile_fortran(tmp_path_factory.mktemp("wide"), WIDE, "-fopenmp", *(
            [module / "ppamltracer_c.f90", module / "ppamltracer.f90", cases]
            if "source" in request.param else
            ["-I", product.BUILD, cases, "-lppamltracer-fortran"]))
    return lambda name, trace="", **settings: product.run(program, name, trace,
                                                          env=product.environment(**settings))


def test_names_lose_their_padding_and_sizes_are_of_either_kind(run_case, tmp_path):
    assert run_case("names", tmp_path).stdout == f"{tmp_path}|\n"
    assert outline.of(tmp_path) == f"two words([3]two([{2**40}])two())"


def test_openmp_threads_register_and_run_phases(run_case, tmp_path):
    run_case("openmp", trace_base=tmp_path)
    assert {name: calls for _, name, calls in outline.threads(tmp_path)} == {
        "t" * n: f"shared({'p' * n}())" * 250 for n in range(1, 5)}


def test_errors_go_to_errmsg_or_else_to_standard_error(run_case, tmp_path):
    result = run_case("errors", tmp_path)
    setting, last_error, unopened, sizes, success = result.stdout.splitlines()
    assert setting == f"{-errno.EINVAL} {last_error}" and "did you mean 'max_depth'" in setting
    assert unopened.startswith(f"{-errno.EINVAL} ") and sizes == "0 0"
    assert success == "0 untouched"
    assert result.stderr.count("PPAMLTRACER_TRACE_BASE") == 1
    assert result.stderr.count("ppamltracer: " + unopened.split(" ", 1)[1]) == 1


def test_counter_sets(run_case):
    result = run_case("counters")
    names, counted, cleared, bad_index, *table, last = result.stdout.splitlines()
    assert names == "2 task-clock page-faults"
    faults, coverage = counted.split()
    assert 1 <= int(faults) < 2 * PAGES and coverage == "1.0"  # huge pages make it fewer
    assert cleared == "0"
    assert bad_index == f"{-errno.EINVAL} there is no event 3; the set has 2, counted from 1"
    assert any("page-faults" in line and "987" in line for line in table)
    assert last == "after the table" and result.stderr.splitlines() == table


def test_rates(run_case):
    faults, ipc, flops = run_case("rates").stdout.splitlines()
    count, rate, cpu_seconds, real_seconds = map(float, faults.split())
    assert 1 <= count < 2 * PAGES and real_seconds > 0
    assert rate == pytest.approx(count / cpu_seconds)
    # Whether these can be counted depends on the machine; the C functions say.
    library, scratch = ctypes.CDLL(str(LIBRARIES / "libppamltracer.so")), (ctypes.c_double * 4)()
    assert int(ipc.split()[0]) == library.ppaml_ipc_rate(scratch)
    assert int(flops.split()[0]) == library.ppaml_flops_rate(2, scratch)


def test_a_wide_index_does_not_wrap_around(tmp_path):
    (tmp_path / "main.f90").write_text('''
        use ppamltracer
        type(ppaml_counters_t) :: counters
        integer :: count, stat
        call ppaml_counters_open(counters, 'task-clock')
        call ppaml_counters_read(counters, 2**32 + 1, count, stat=stat)
        print '(i0, 1x, i0)', stat, len(ppaml_counters_name(counters, 2**32 + 1))
        end''')
    program = compile_fortran(tmp_path, WIDE, "-I", product.BUILD, "main.f90",
                              "-lppamltracer-fortran")
    assert product.run(program).stdout == f"{-errno.EINVAL} 0\n"


@pytest.mark.parametrize("options, comm_kind", [([], 4), ([WIDE], 4), ([WIDE], 8)])
def test_init_mpi_hands_on_the_communicator(tmp_path, options, comm_kind):
    """The C function is a stand-in; tests/mpi runs the real one."""
    (tmp_path / "stand_in.c").write_text(r'''
        #include <stdio.h>
        int ppaml_tracer_init_mpi_fortran(void *tracer, const char *base, int comm)
        {
            return -fprintf(stderr, "%s|%d", base, comm);
        }''')
    (tmp_path / "main.f90").write_text(f'''
        use ppamltracer
        type(ppaml_tracer_t) :: tracer
        integer :: stat
        call ppaml_tracer_init_mpi(tracer, 'base   ', 1140850688_{comm_kind}, stat)
        print '(i0)', stat
        end''')
    product.run(*shlex.split(os.environ["CC"]), "-c", "stand_in.c", cwd=tmp_path)
    result = product.run(compile_fortran(
        tmp_path, *options, "-I", product.BUILD, "main.f90", "stand_in.o",
        "-lppamltracer-fortran-mpi", "-lppamltracer-fortran"))
    assert (result.stderr, result.stdout) == ("base|1140850688", "-15\n")


def test_names_spans_and_numbers_need_no_tracer(run_case, tmp_path):
    assert "an amount cannot be called 'cycles'" in run_case("named", output=tmp_path).stdout
    assert {calls for _, _, calls in outline.threads(tmp_path)} == {"outer(inner()left())",
                                                                    "waiting()"}
    outline.assert_has_numbers(tmp_path, "inner")
