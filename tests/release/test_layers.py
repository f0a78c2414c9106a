"""Dependencies point one way, as the table of modules in doc/architecture.md says."""

import graphlib
import re

import pytest

from product import SOURCE

MODULES = {folder.name for folder in (SOURCE / "src").iterdir() if folder.is_dir()}
TABLE = re.findall(r"^\| `src/(\w+)` \|.*\|(.*)\|$",
                   (SOURCE / "doc/architecture.md").read_text(), re.M)
USES = {module: re.findall(r"`(\w+)`", uses) for module, uses in TABLE}


def reachable(module):
    return {module}.union(*map(reachable, USES[module]))


def includes(folder):
    """Each (file, header), with the header's path from src/ if it is there."""
    for file in sorted(folder.rglob("*")):
        if file.suffix in (".c", ".h", ".cpp", ".hpp") and "node_modules" not in file.parts:
            for header in re.findall(r'^\s*#\s*include\s*[<"](.*?)[>"]', file.read_text(), re.M):
                beside = (file.parent / header).resolve()
                if beside.exists() and beside.is_relative_to(SOURCE.resolve() / "src"):
                    header = str(beside.relative_to(SOURCE.resolve() / "src"))
                yield str(file.relative_to(SOURCE)), header


def trespasses(folder, allowed):
    return [(file, header) for file, header in includes(folder)
            if header.split("/")[0] in MODULES - allowed]


def test_the_table_has_every_module_and_no_cycle():
    assert set(USES) == MODULES
    assert list(graphlib.TopologicalSorter(USES).static_order())[0] in ("base", "packaging")


@pytest.mark.parametrize("module", sorted(MODULES))
def test_a_module_includes_only_what_it_uses(module):
    assert trespasses(SOURCE / "src" / module, reachable(module)) == []


@pytest.mark.parametrize("folder", ["include", "bindings", "examples"])
def test_the_outside_sees_only_public_headers(folder):
    assert trespasses(SOURCE / folder, set()) == []


def test_a_trespass_would_be_seen():
    assert trespasses(SOURCE / "src/record", reachable("record") - {"spool"})
