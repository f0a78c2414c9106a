"""`scaling` on exact instruction counts, from an arm64 kernel with an emulated PMU."""

import json
import os
import shutil
import sys

import product

sys.path.append(str(product.SOURCE / "tests/counters"))
import test_guest as guest  # noqa: E402

WORKLOAD = "tests/analysis/workload"


def test_each_model_is_named(tmp_path):
    configured_in_place = (product.SOURCE / "config.status").exists()
    product.skip_unless(not configured_in_place, "needs a build folder outside the source folder")
    guest.cross_build()
    product.run("make", WORKLOAD, cwd=guest.CROSS, env={"PATH": os.environ["PATH"]})
    shutil.copy(guest.CROSS / WORKLOAD, tmp_path)
    script = tmp_path / "in-guest.sh"
    script.write_text("#!/bin/sh\nexport PPAMLTRACER_EVENTS=instructions\n"
                      "./workload /tmp/trace growth && cp -r /tmp/trace .\n")
    script.chmod(0o755)
    product.run(guest.RUNNER, script, cwd=tmp_path, timeout=900,
                env=product.environment() | {"PMU_TIMEOUT": "600"})
    result = product.ppaml_trace("scaling", tmp_path / "trace", "--metric", "instructions",
                                 "--format", "json")
    rows = {row["phase"]: row for row in json.loads(result.stdout)["rows"]}
    assert {phase: row["model"] for phase, row in rows.items()} == {
        model: model for model in ["n", "n log n", "n^2", "n^3", "2^n"]}
    assert abs(rows["n"]["exponent"] - 1) < 0.01 and abs(rows["2^n"]["base"] - 2) < 0.01
