"""Programs built as users build them, with MPI's own compiler wrappers."""

import re

import pytest

import jobs
import product
from archives import calls_by_process, of_ranks

LIBRARIES = product.BUILD / ".libs"
INCLUDE = f"-I{product.SOURCE}/include"


def need(path, what):
    if not path.exists():
        pytest.skip(f"needs {what}")
    return path


def linking(mpi):
    need(mpi.library, "the MPI library as a shared library")
    return [INCLUDE, mpi.library, f"-L{LIBRARIES}", "-lppamltracer",
            f"-Wl,--disable-new-dtags,-rpath,{LIBRARIES}:{mpi.library.parent}"]


def test_fortran(mpi, tmp_path):
    need(LIBRARIES / "libppamltracer-fortran.so", "the Fortran binding as a shared library")
    product.run(mpi.compiler("mpifort"), product.SOURCE / "tests/mpi/ranks.f90", "-o", "ranks",
                f"-I{product.BUILD}", f"-L{LIBRARIES}", "-lppamltracer-fortran-mpi",
                "-lppamltracer-fortran", mpi.library,
                f"-Wl,--disable-new-dtags,-rpath,{LIBRARIES}:{mpi.library.parent}", cwd=tmp_path)
    jobs.run(tmp_path, *mpi.launch(3), "./ranks")
    assert calls_by_process(tmp_path / "even") == of_ranks({0: {"work": 1}, 1: {"work": 3}})
    assert calls_by_process(tmp_path / "odd") == of_ranks({0: {"work": 2}})


def test_a_disabled_program_needs_no_library(mpi, tmp_path):
    product.run(mpi.compiler("mpicc"), "-std=c99", "-DPPAML_DISABLE", INCLUDE, "-o", "stencil",
                product.SOURCE / "examples/mpi/stencil.c", cwd=tmp_path)
    assert "after 2 steps" in jobs.run(tmp_path, *mpi.launch(1), "./stencil", "heat", 2).stdout
    assert not (tmp_path / "heat").exists()


def test_the_core_does_not_link_mpi():
    core = need(LIBRARIES / "libppamltracer.so", "shared libraries")
    assert "MPI_" not in product.run("nm", "-D", core).stdout
    assert "libmpi" not in product.run("readelf", "-d", core).stdout


def test_no_name_is_also_the_cores():
    """A static link would silently take one of the two for both."""
    def names(files):
        listing = product.run("nm", "--defined-only", "--extern-only", *files).stdout
        return set(re.findall(r"^\w+ \w (ppaml_\w+)$", listing, re.MULTILINE))

    need(jobs.OWN.library, "the MPI library")
    ours = names(file for source in product.SOURCE.glob("src/mpi/*.c")
                 for file in product.BUILD.glob(f"src/mpi/**/*-{source.stem}.o"))
    modules = [LIBRARIES / f"lib{name}.a"
               for name in ("base", "counters", "stats", "spool", "archive", "record")]
    assert "ppaml_tracer_init_mpi" in ours and ours & names(modules) == set()


def test_the_cxx_constructor(mpi, tmp_path):
    (tmp_path / "ranks.cpp").write_text("""
        #include <ppaml/mpi.h>
        #include <ppaml/tracer.hpp>
        int main() {
            MPI_Init(nullptr, nullptr);
            { ppaml::tracer tracer("t", MPI_COMM_WORLD); PPAML_REGION("work"); }
            return MPI_Finalize();
        }""")
    product.run(mpi.compiler("mpicxx"), "-std=c++11", "ranks.cpp", *linking(mpi), cwd=tmp_path)
    jobs.run(tmp_path, *mpi.launch(2), "./a.out")
    assert calls_by_process(tmp_path / "t") == of_ranks({0: {"work": 1}, 1: {"work": 1}})


@pytest.mark.parametrize("keep", ["all", "summary"])
def test_a_phase_of_one_rank_is_unbalanced(mpi, tmp_path, keep):
    product.run(mpi.compiler("mpicc"), product.need_shared("cases/ranks.c"), *linking(mpi),
                cwd=tmp_path)
    jobs.run(tmp_path, *mpi.launch(4), "./a.out", "alone", keep=keep)
    across = product.rows_by_phase(tmp_path / "t")["work"]["across"]
    assert (across["ran"], across["imbalance_percent"]) == (1, pytest.approx(300))
