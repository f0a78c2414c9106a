"""What configure does where the bindings' tools are missing."""

import os

import product

ONLY_C = ["CXX=/nonexistent", "FC=/nonexistent", "PYTHON=/nonexistent", "JAVA_HOME=/nonexistent"]


def configure(folder, *options, status):
    return product.run(product.SOURCE / "configure", f"--cache-file={folder.parent}/config.cache",
                       *ONLY_C, *options, cwd=folder, status=status)


def test_a_c_compiler_is_enough(tmp_path):
    assert "bindings:  none" in configure(tmp_path, status=0).stdout
    plan = product.run("make", "--dry-run", "install", cwd=tmp_path,
                       env={"PATH": os.environ["PATH"]}).stdout
    assert "libppamltracer.la" in plan and "/nonexistent" not in plan


def test_a_binding_that_was_asked_for_is_not_left_out(tmp_path):
    assert ("cannot build the Fortran binding: no Fortran 2008 compiler"
            in configure(tmp_path, "--enable-fortran", status=1).stderr)
