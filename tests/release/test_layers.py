"""Dependencies point one way, as the table of modules in doc/architecture.md says."""

import graphlib
import re

import pytest

from product import SOURCE

MODULES = {folder.name for folder in (SOURCE / "src").iterdir() if folder.is_dir()}
TABLE = re.findall(r"^\| `src/(\w+)` \|.*\|(.*)\|$",
                   (SOURCE / "doc/architecture.md").read_text(), re.M)
USES = {module: re.findall(r"`(\w+)`", uses) for module, uses in TABLE}
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.*?)[>"]', re.M)
# Both rely on clang-format: only what is outside a function starts in the first column.
DEFINITION = re.compile(
    r"^(?!static|extern|typedef)(?=\w)[^;={\n]*?\b(ppaml_\w+)(?:\([^;{]*\)\n{|(?:\[\w*\])* =|;)",
    re.M)
BODY = re.compile(r"^{$.*?^}$", re.M | re.S)


def reachable(module):
    return {module}.union(*map(reachable, USES[module]))


def includes(folder):
    """Each (file, header), with the header's path from src/ if it is there."""
    for file in sorted(folder.rglob("*")):
        if file.suffix in (".c", ".h", ".cpp", ".hpp") and "node_modules" not in file.parts:
            for header in INCLUDE.findall(file.read_text()):
                beside = (file.parent / header).resolve()
                if beside.exists() and beside.is_relative_to(SOURCE.resolve() / "src"):
                    header = str(beside.relative_to(SOURCE.resolve() / "src"))
                yield str(file.relative_to(SOURCE)), header


def trespasses(folder, allowed):
    return [(file, header) for file, header in includes(folder)
            if header.split("/")[0] in MODULES - allowed]


def code_of(file):
    """Without comments and strings."""
    return re.sub(r'/\*.*?\*/|//[^\n]*|"(\\.|[^"\\\n])*"|\'(\\.|[^\'\\])\'', "", file.read_text(),
                  flags=re.S)


def needs_by_file(src):
    """What each file includes, or takes a function or a variable from. x.c and x.h are one, x."""
    def unit(file):
        return str(file.resolve().relative_to(src.resolve()).with_suffix(""))

    code = {file: code_of(file) for file in src.rglob("*.[ch]") if "node_modules" not in file.parts}
    homes = {name: file for file in code if file.suffix == ".c"
             for name in DEFINITION.findall(code[file])}
    needs = {unit(file): set() for file in code}
    for file in code:
        headers = [folder / header for header in INCLUDE.findall(file.read_text())
                   for folder in (file.parent, src) if (folder / header).is_file()]
        # A header may declare what several files define, so only its inline bodies count.
        uses = code[file] if file.suffix == ".c" else " ".join(BODY.findall(code[file]))
        definers = [homes[name] for name in re.findall(r"\w+", uses) if name in homes]
        needs[unit(file)] |= set(map(unit, headers + definers)) - {unit(file)}
    return needs


def cycle_in(needs):
    """Files of which each needs the next, or None."""
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]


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


def test_the_spools_format_knows_nothing_of_a_runs_folder():
    needs = needs_by_file(SOURCE / "src")
    rooms = {needed.rpartition("/")[0] for file in needs if file.startswith("spool/format/")
             for needed in needs[file]}
    assert "base" in rooms and "spool/run" not in rooms


def test_there_is_no_cycle_of_files():
    assert cycle_in(needs_by_file(SOURCE / "src")) is None


@pytest.mark.parametrize("a_c, is_cycle", [
    ('#include "b.h"\n', True),
    ("void ppaml_a(void)\n{\n    ppaml_b();\n}\n", True),
    ("int *ppaml_a = ppaml_table;\n", True),
    ('/* ppaml_b() */\nchar *ppaml_a = "ppaml_b";\n', False)])
def test_a_cycle_would_be_seen(tmp_path, a_c, is_cycle):
    (tmp_path / "a.h").write_text("void ppaml_b(void);\n")
    (tmp_path / "a.c").write_text(a_c)
    (tmp_path / "b.h").touch()
    (tmp_path / "b.c").write_text(
        '#include "a.h"\nint ppaml_table[] = {1};\nvoid ppaml_b(void)\n{\n}\n')
    assert bool(cycle_in(needs_by_file(tmp_path))) == is_cycle
