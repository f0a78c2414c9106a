"""Programs on which the analysis is easily misled."""

import json
import os
import re
import shlex

import product
import pytest

CASES = product.need_shared("cases")
LIBRARIES = product.BUILD / ".libs"
product.skip_unless(not product.SANITIZER, "the OpenMP library is not instrumented")


def record(folder, case, *options, **settings):
    compiled = product.run(*shlex.split(os.environ["CC"]), "-O2", *options, CASES / case,
                           f"-I{product.SOURCE}/include", f"-L{LIBRARIES}", "-lppamltracer", "-lm",
                           f"-Wl,-rpath,{LIBRARIES}", cwd=folder, status=None if options else 0)
    if compiled.returncode:
        pytest.skip(f"the compiler lacks {options}")
    product.run("./a.out", cwd=folder,
                env=product.environment(**settings) | {"OMP_NUM_THREADS": "4"})
    return folder / "t"


@pytest.mark.parametrize("keep", ["all", "summary"])
def test_threads_that_do_not_trace_are_noted(tmp_path, keep):
    trace = record(tmp_path, "openmp_faults.c", "-fopenmp", keep=keep)
    for command in ["report", trace], ["diff", trace, trace]:
        assert "which start no phase" in " ".join(product.ppaml_trace(*command).stdout.split())


@pytest.mark.parametrize("keep", ["all", "summary"])
def test_laws_between_the_models(tmp_path, keep):
    trace = record(tmp_path, "laws.c", events="task-clock", keep=keep)
    if "task-clock" not in product.report(trace)["counters"]:
        pytest.skip("needs the task-clock counter")
    result = json.loads(
        product.ppaml_trace("scaling", trace, "--metric=task-clock", "--format=json").stdout)
    rows = {row["phase"]: row for row in result["rows"]}
    print(rows, result["notes"])
    assert rows["square root"]["model"] == "unclear"
    assert rows["square root"]["exponent"] == pytest.approx(0.5, abs=0.2)
    # On a busy machine, the interval may be wide enough for n^3.
    assert rows["n^2.81"]["model"] == "unclear" or rows["n^2.81"]["exponent_high"] >= 3
    if keep == "all":
        assert any(re.search("means of 'one call in five.*faster", note["text"])
                   for note in result["notes"])
