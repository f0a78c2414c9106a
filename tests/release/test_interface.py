"""The libraries export what the headers declare, and the headers suit every user's compiler."""

import os
import re
import shlex
import shutil

import pytest

import headers
import product

LIBRARY = product.BUILD / ".libs/libppamltracer.so"
MPI_LIBRARIES = list(product.BUILD.glob(".libs/libppamltracer-mpi*.so"))
CORE = [name for name in headers.OF_C if name != "mpi.h"]
COMPILERS = {"c99": (os.environ["CC"], "c"), "c++11": (os.environ.get("CXX") or "c++", "c++")}
MACROS = """
    ppaml_phase_t phase = {0, 0};
    PPAML_STATS_DECLARE(sizes, 4, 1);
    PPAML_SCOPE_SIZED(&phase, 2);
    PPAML_SCOPE(&phase);
    if (PPAML_STATS_COUNT(sizes, 1) || PPAML_STATS_PRINT(sizes, stdout))
        return 1;
"""


def symbols(library, *options):
    listing = product.run("nm", "--defined-only", "--extern-only", *options, library).stdout
    return set(re.findall(r"^\w+ [^A] (\S+)$", listing, re.M))


def compile_strictly(folder, standard, source, *options):
    compiler, language = COMPILERS[standard]
    if not shutil.which(shlex.split(compiler)[0]):
        pytest.skip("needs a C++ compiler (Debian: g++)")
    return product.run(*shlex.split(compiler), f"-std={standard}", "-pedantic-errors", "-Wall",
                       "-Wextra", "-Wshadow", "-Wundef", "-Wconversion", "-Werror",
                       f"-I{headers.INCLUDE}", "-x", language, "-", *options,
                       input=source, cwd=folder)


def program_that_uses_everything():
    names = sorted(headers.exports(*CORE))
    return "".join([
        *(f"#include <ppaml/{name}>\n" for name in CORE),
        "static volatile uintptr_t address;\nint main(void)\n{", MACROS,
        *(f"address = (uintptr_t)&{name};\n" for name in names), "return 0;\n}\n"])


def test_the_library_exports_the_headers_and_two_private_entries():
    if not LIBRARY.exists():
        pytest.skip("needs a shared build")
    versions = dict(symbol.split("@@") for symbol in symbols(LIBRARY, "--dynamic"))
    for private in "team", "client":
        assert versions.pop(f"ppaml_private_{private}_services") == "PPAMLTRACER_PRIVATE"
    assert set(versions) == headers.exports(*CORE)
    assert all(re.fullmatch(r"PPAMLTRACER_\d+\.\d+", node) for node in versions.values())
    assert "[libppamltracer.so.0]" in product.run("readelf", "--dynamic", LIBRARY).stdout


if MPI_LIBRARIES:
    @pytest.mark.parametrize("library", MPI_LIBRARIES)
    def test_the_mpi_library_exports_its_header(library):
        assert {symbol.split("@@")[0] for symbol in symbols(library, "--dynamic")} == (
            headers.exports("mpi.h"))


def test_a_static_link_takes_no_name_of_the_programs():
    modules = re.findall(r"lib(\w+)\.la", re.search(
        r"^libppamltracer_la_LIBADD = (.*\\\n)*.*", (product.BUILD / "Makefile").read_text(),
        re.M)[0])
    names = set().union(*(symbols(product.BUILD / f".libs/lib{name}.a") for name in modules))
    assert headers.exports(*CORE) <= names
    assert [name for name in names if not name.startswith("ppaml_")] == []


@pytest.mark.parametrize("switch", ["-UPPAML_DISABLE", "-DPPAML_DISABLE"])
@pytest.mark.parametrize("header, standard", [
    (header, standard) for header in headers.ALL for standard in COMPILERS
    if (header != "mpi.h" or MPI_LIBRARIES) and (header in headers.OF_C or standard == "c++11")])
def test_a_header_stands_alone(tmp_path, header, standard, switch):
    compile_strictly(tmp_path, standard, f"#include <ppaml/{header}>\n" * 2, switch, "-c",
                     *shlex.split(os.environ["PPAML_MPI_CFLAGS"]))


@pytest.mark.parametrize("standard", COMPILERS)
@pytest.mark.parametrize("switch", ["-DPPAML_DISABLE", "-DPPAML_DISABLE="])
def test_a_disabled_program_needs_no_library(tmp_path, standard, switch):
    compile_strictly(tmp_path, standard, program_that_uses_everything(), switch)
    assert product.run(tmp_path / "a.out", cwd=tmp_path).stdout == ""


@pytest.mark.parametrize("standard", COMPILERS)
@pytest.mark.parametrize("switch", ["-UPPAML_DISABLE", "-DPPAML_DISABLE=0"])
def test_an_enabled_program_asks_for_each_function_by_its_c_name(tmp_path, standard, switch):
    compile_strictly(tmp_path, standard, program_that_uses_everything(), switch, "-c", "-o", "a.o")
    wanted = product.run("nm", "--undefined-only", tmp_path / "a.o").stdout.split()
    assert {name for name in wanted if "ppaml" in name} == headers.exports(*CORE)
