"""The examples, built as the manual says against an installed copy, outside the checkout."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest

import otf2_print
import outline
import product

sys.path.append(str(product.SOURCE / "tests/mpi"))
import jobs  # noqa: E402

BUILT = ["C", *os.environ["PPAML_BINDINGS"].split()]
RECIPES = {
    "C": "$CC recursion.c $(pkg-config --cflags --libs ppamltracer) && ./a.out trace",
    "C++": "$CXX recursion.cpp $(pkg-config --cflags --libs ppamltracer) && ./a.out trace",
    "Fortran": "$FC recursion.f90 $(pkg-config --cflags --libs ppamltracer-fortran) && "
               "./a.out trace",
    "Fortran source": "S=$(pkg-config --variable=sourcedir ppamltracer-fortran) && "
                      "$FC $S/ppamltracer_c.f90 $S/ppamltracer.f90 recursion.f90 "
                      "$(pkg-config --libs ppamltracer) && ./a.out trace",
    "Python": "PYTHONPATH=$SITE $TEST_PYTHON recursion.py trace",
    "Python pip": "$TEST_PYTHON -m pip install -q --no-index --no-build-isolation --no-cache-dir "
                  "--target site ./python >&2 && test -f site/ppamltracer/py.typed && "
                  "ls site/ppamltracer_python-$(pkg-config --modversion ppamltracer).dist-info >&2 "
                  "&& PYTHONPATH=site $TEST_PYTHON recursion.py trace",
    "Java": "$PPAML_JDK/bin/java -cp $JAR Recursion.java trace",
}


def fibonacci(n):
    return f"fibonacci([{n}]{fibonacci(n - 1) + fibonacci(n - 2) if n > 1 else ''})"


def make(target, root):
    product.run("make", "-C", product.BUILD, target, f"DESTDIR={root}",
                env={"PATH": os.environ["PATH"]})


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    make("install", root)
    yield root
    make("uninstall", root)
    assert [path for path in root.rglob("*") if not path.is_dir()] == []
    assert list(root.glob("**/*-packages/ppamltracer")) == []


def environment(root):
    def find(name):
        return next(root.rglob(name), Path("missing/missing"))

    env = product.environment() | {
        "PKG_CONFIG_PATH": find("ppamltracer.pc").parent, "PKG_CONFIG_SYSROOT_DIR": root,
        "LD_LIBRARY_PATH": find("libppamltracer.so").parent, "JAR": find("ppamltracer.jar"),
        "SITE": find("_native.so").parent.parent, "TEST_PYTHON": sys.executable}
    del env["PYTHONPATH"], env["PYTHONDONTWRITEBYTECODE"]
    return {name: str(value) for name, value in env.items()}


@pytest.mark.parametrize("recipe", [name for name in RECIPES if name.split()[0] in BUILT])
def test_the_same_program_gives_the_same_calls(root, tmp_path, recipe):
    if recipe == "Python pip":
        product.skip_unless(all(map(importlib.util.find_spec, ["pip", "setuptools", "wheel"])),
                            "needs pip (Debian: python3-pip python3-setuptools python3-wheel)")
    shutil.copytree(next(root.rglob("recursion.c")).parent, tmp_path, dirs_exist_ok=True)
    shutil.copytree(product.SOURCE / "bindings/python", tmp_path / "python")
    product.run("chmod", "-R", "u+w", tmp_path)
    result = product.run("sh", "-c", RECIPES[recipe], cwd=tmp_path, env=environment(root))
    assert result.stdout.split() == ["2432902008176640000", "610"]
    # fibonacci(n) makes 2 F(n + 1) - 1 calls.
    assert otf2_print.calls(tmp_path / "trace") == {"factorial": 21, "fibonacci": 2 * 987 - 1}
    assert outline.of(tmp_path / "trace") == "factorial(" * 21 + ")" * 21 + fibonacci(15)


def configure_stencil(folder, libraries, component, status=0):
    product.need_program("cmake", "cmake")
    product.skip_unless(jobs.OWN.library.exists(), "needs the MPI library")
    shutil.copy(product.SOURCE / "examples/mpi/stencil.c", folder)
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.10)
        project(stencil C)
        find_package(ppamltracer REQUIRED)
        find_package(ppamltracer REQUIRED COMPONENTS {component})
        find_package(MPI REQUIRED)
        add_executable(stencil stencil.c)
        target_link_libraries(stencil PRIVATE ppamltracer::{component} MPI::MPI_C)""")
    return product.run("cmake", f"-Dppamltracer_DIR={libraries}/cmake/ppamltracer",
                       f"-DMPI_C_COMPILER={jobs.OWN.compiler('mpicc')}", ".", cwd=folder,
                       status=status)


def test_cmake_has_a_target_for_the_mpi_library(root, tmp_path):
    libraries = environment(root)["LD_LIBRARY_PATH"]
    configure_stencil(tmp_path, libraries, "mpi" + os.environ["PPAML_MPI_SUFFIX"])
    product.run("make", cwd=tmp_path, env={"PATH": os.environ["PATH"]})
    product.skip_unless(not jobs.obstacle(jobs.OWN), jobs.obstacle(jobs.OWN))
    jobs.run(tmp_path, *jobs.OWN.launch(2), "./stencil", "heat", 3)
    assert otf2_print.calls(tmp_path / "heat")["step"] == 2 * 3


def test_cmake_finds_an_mpi_library_by_its_suffix(root, tmp_path):
    installed = Path(environment(root)["LD_LIBRARY_PATH"])
    copy = shutil.copytree(root, tmp_path / "root", symlinks=True)
    libraries = copy / installed.relative_to(root)
    refusal = configure_stencil(tmp_path, libraries, "mpi-second", status=1).stderr
    assert "libppamltracer-mpi-second" in refusal and "--with-mpi-suffix" in refusal
    (libraries / "libppamltracer-mpi-second.so").symlink_to(jobs.OWN.library.name)
    configure_stencil(tmp_path, libraries, "mpi-second")
    assert "-mpi-second.so" in (tmp_path / "CMakeFiles/stencil.dir/link.txt").read_text()
