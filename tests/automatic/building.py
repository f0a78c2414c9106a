"""Builds the programs as their users would, and records them."""

import re

import product
import reading

PROGRAMS = product.SOURCE / "tests/automatic/programs"
LIBRARIES = product.BUILD / ".libs"
INSTRUMENTED = ["-g", "-finstrument-functions"]
WITH_LIBRARY = [f"-I{product.SOURCE}/include", f"-L{LIBRARIES}", "-lppamltracer",
                f"-Wl,-rpath,{LIBRARIES}"]


def build(folder, compiler, sources, *flags, name="program"):
    product.need_program(compiler, "g++ gfortran clang libomp-dev")
    product.run(compiler, *(PROGRAMS / each for each in sources.split()), "-o", name, *flags,
                cwd=folder)
    return folder / name


def record(folder, *arguments, status=0, variables=None, **settings):
    """Into folder/trace."""
    return product.ppaml_trace("record", *arguments, cwd=folder, status=status,
                               env=product.environment(**settings) | (variables or {}))


def script(folder):
    """The starts and stops of the only thread."""
    [only] = reading.Trace(folder / "trace").scripts()
    return only


def column(folder, field, *arguments):
    return {phase: row[field]
            for phase, row in product.rows_by_phase(folder / "trace", *arguments).items()}


def line_of(source, text):
    [number] = [number for number, line in enumerate(
        (PROGRAMS / source).read_text().splitlines(), 1) if re.search(text, line)]
    return number


def is_valid(folder):
    """By libotf2's own checks."""
    result = product.run("otf2-print", "-Werror", "--silent", folder / "trace/traces.otf2")
    return result.stderr == ""
