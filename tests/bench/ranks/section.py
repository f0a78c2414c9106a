"""How the time and memory of `report` grow with the ranks."""

import functools
import sys

import harness
import product

sys.path.append(str(product.SOURCE / "tests/analysis"))
from synthetic import Archive  # noqa: E402

OPTIONAL = True
SIZES = 512, 4096


def write(path, ranks):
    with Archive(path) as archive:
        for rank in range(ranks):
            thread = archive.thread(process=archive.process(f"Rank {rank}", rank=rank))
            for call in range(100):
                thread.call(10_000 * call, 10_000 * call + rank, f"phase {call % 20}")
    return path


def main():
    with harness.scratch() as folder:
        few, many = harness.interleave({
            ranks: functools.partial(harness.measure, product.PPAML_TRACE, "report",
                                     write(folder / str(ranks), ranks))
            for ranks in SIZES}).values()
    harness.targets(f"`report` on 4,096 ranks ({many['seconds']:.2f} s, {many['peak_mib']:.0f} MiB)"
                    " / on 512", [harness.at_most(name, many[key] / few[key], 10) for name, key in
                                  [("Time", "seconds"), ("Memory", "peak_mib")]])
