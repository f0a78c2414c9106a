"""A phase around an OpenMP loop, whose other threads are not counted."""

import os
import shlex

import product
import pytest

CASES = product.need_shared("cases")
LIBRARIES = product.BUILD / ".libs"


def record(folder, case, *options, **settings):
    compiled = product.run(*shlex.split(os.environ["CC"]), "-O2", *options, CASES / case,
                           f"-I{product.SOURCE}/include", f"-L{LIBRARIES}", "-lppamltracer",
                           f"-Wl,-rpath,{LIBRARIES}", cwd=folder, status=None)
    if compiled.returncode:
        pytest.skip(f"cannot build with {options}: {compiled.stderr}")
    product.run("./a.out", cwd=folder,
                env=product.environment(**settings) | {"OMP_NUM_THREADS": "4"})
    return folder / "t"


@pytest.mark.parametrize("keep", ["all", "summary"])
def test_threads_that_do_not_trace_are_noted(tmp_path, keep):
    trace = record(tmp_path, "openmp_faults.c", "-fopenmp", keep=keep)
    for command in ["report", trace], ["diff", trace, trace]:
        assert "which start no phase" in " ".join(product.ppaml_trace(*command).stdout.split())
