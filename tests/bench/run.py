"""Runs the benchmark's sections: the ones named, or all that are not marked OPTIONAL."""

import importlib
import os
import platform
import re
import sys
from pathlib import Path

import harness


def main(names):
    known = sorted(path.parent.name for path in Path(__file__).parent.glob("*/section.py"))
    for name in names:
        if name not in known:
            sys.exit(f"there is no benchmark section '{name}'; choose from: {' '.join(known)}")
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
          f"Linux {platform.release()}; medians of {harness.ROUNDS} interleaved rounds")
    for name in names or known:
        section = importlib.import_module(name + ".section")
        if names or not getattr(section, "OPTIONAL", False):
            section.main()


if __name__ == "__main__":
    main(sys.argv[1:])
