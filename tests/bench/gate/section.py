"""How often `compare` is wrong on a loaded machine."""

import collections
import contextlib
import json
import os
import subprocess

import harness
import product

OPTIONAL = True
TRIES, STEPS = 100, 2_000_000


def compare(steps_after, *options):
    spin = harness.program("gate/spin")
    return product.ppaml_trace("compare", "-e", "none", "--format", "json", *options, "--",
                               spin, STEPS, ":::", spin, steps_after, status=None)


def main():
    with contextlib.ExitStack() as load:
        for _ in range(os.cpu_count()):
            load.callback(subprocess.Popen([harness.program("gate/spin"), str(10**12)],
                                           env=product.environment()).kill)
        false = sum(any(row["verdict"] in ("better", "worse")
                        for row in json.loads(compare(STEPS).stdout)["rows"]) for _ in range(TRIES))
        exits = collections.Counter(compare(STEPS * 13 // 10, "--fail-above", 5).returncode
                                    for _ in range(TRIES))
    harness.targets(f"{TRIES} tries of `compare`, with a busy loop on each core", [
        harness.at_most("False verdicts on one program", false, 8, ""),
        harness.at_most(f"A 30% slowdown passes ({exits[1]} fail, {exits[2]} are not judged)",
                        exits[0], 0, "")])
