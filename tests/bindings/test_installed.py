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
