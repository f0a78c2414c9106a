"""The Fortran module."""

import ctypes
import errno
import os
import shlex

import pytest

import outline
import product

PAGES = 200
LIBRARIES = product.BUILD / ".libs"


def run_case(name, trace="", **settings):
    return product.run(product.BUILD / "tests/bindings/fortran_cases", name, trace,
                       env=product.environment(**settings))


def test_names_lose_their_padding_and_sizes_are_of_either_kind(tmp_path):
    assert run_case("names", tmp_path).stdout == f"{tmp_path}|\n"
    assert outline.of(tmp_path) == f"two words([3]two([{2**40}])two())"


def test_openmp_threads_register_and_run_phases(tmp_path):
    run_case("openmp", trace_base=tmp_path)
    assert {name: calls for _, name, calls in outline.threads(tmp_path)} == {
        "t" * n: f"shared({'p' * n}())" * 250 for n in range(1, 5)}


def test_errors_go_to_errmsg_or_else_to_standard_error(tmp_path):
    result = run_case("errors", tmp_path)
    setting, last_error, unopened, sizes, success = result.stdout.splitlines()
    assert setting == f"{-errno.EINVAL} {last_error}" and "did you mean 'max_depth'" in setting
    assert unopened.startswith(f"{-errno.EINVAL} ") and sizes == "0 0"
    assert success == "0 untouched"
    assert result.stderr.count("PPAMLTRACER_TRACE_BASE") == 1
    assert result.stderr.count("ppamltracer: " + unopened.split(" ", 1)[1]) == 1


def test_counter_sets():
    result = run_case("counters")
    names, counted, cleared, bad_index, *table, last = result.stdout.splitlines()
    assert names == "2 task-clock page-faults"
    faults, coverage = counted.split()
    assert 1 <= int(faults) < 2 * PAGES and coverage == "1.0"  # huge pages make it fewer
    assert cleared == "0"
    assert bad_index == f"{-errno.EINVAL} there is no event 3; the set has 2, counted from 1"
    assert any("page-faults" in line and "987" in line for line in table)
    assert last == "after the table" and result.stderr.splitlines() == table


def test_rates():
    faults, ipc, flops = run_case("rates").stdout.splitlines()
    count, rate, cpu_seconds, real_seconds = map(float, faults.split())
    assert 1 <= count < 2 * PAGES and real_seconds > 0
    assert rate == pytest.approx(count / cpu_seconds)
    # Whether these can be counted depends on the machine; the C functions say.
    library, scratch = ctypes.CDLL(str(LIBRARIES / "libppamltracer.so")), (ctypes.c_double * 4)()
    assert int(ipc.split()[0]) == library.ppaml_ipc_rate(scratch)
    assert int(flops.split()[0]) == library.ppaml_flops_rate(2, scratch)


def test_init_mpi_hands_on_the_communicator(tmp_path):
    """The C function is a stand-in; tests/mpi runs the real one."""
    (tmp_path / "stand_in.c").write_text(r'''
        #include <stdio.h>
        int ppaml_tracer_init_mpi_fortran(void *tracer, const char *base, int comm)
        {
            return -fprintf(stderr, "%s|%d", base, comm);
        }''')
    (tmp_path / "main.f90").write_text('''
        use ppamltracer
        type(ppaml_tracer_t) :: tracer
        integer :: stat
        call ppaml_tracer_init_mpi(tracer, 'base   ', 1140850688, stat)
        print '(i0)', stat
        end''')
    product.run(*shlex.split(os.environ["CC"]), "-c", "stand_in.c", cwd=tmp_path)
    product.run(*shlex.split(os.environ["FC"]), "-I", product.BUILD, "main.f90", "stand_in.o",
                f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lppamltracer-fortran-mpi",
                "-lppamltracer-fortran", cwd=tmp_path)
    result = product.run(tmp_path / "a.out")
    assert (result.stderr, result.stdout) == ("base|1140850688", "-15\n")
