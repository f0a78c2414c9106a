"""The extension, built with one CPython's headers and loaded by another.

PPAML_PYTHONS may name further interpreters, separated by blanks, each with pip, setuptools and
wheel. Every one then builds a wheel, and every one that the wheel suits runs it.
"""

import functools
import importlib.util
import os
import shlex
import shutil
import sys
import sysconfig
import zipfile

import pytest

import otf2_print
import product

PACKAGE = product.SOURCE / "bindings/python"
LIBRARIES = product.BUILD / ".libs"
PYTHONS = [sys.executable, *os.environ.get("PPAML_PYTHONS", "").split()]
THREADS, CALLS = 4, 2000
# Calls each function of the extension that gives None or a truth value.
PROGRAM = f"""
import sys, sysconfig, threading
import ppamltracer

def references():
    return [sys.getrefcount(constant) for constant in (None, True, False)]

def work(barrier):
    counters = ppamltracer.Counters("task-clock")
    barrier.wait(120)
    for n in range({CALLS}):
        with tracer.phase(f"name {{n}}", size=n), shared.running(), counters:
            shared.start()
            shared.stop()
            decorated()
        counters.clear()
        tracer.resume()
    counters.close()

with ppamltracer.Tracer("trace") as tracer:
    shared, decorated = tracer.create_phase("shared"), tracer.traced("decorated")(lambda: 0)
    before, barrier = references(), threading.Barrier({THREADS})
    threads = [threading.Thread(target=work, args=[barrier]) for _ in range({THREADS})]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for _ in range({CALLS}):
        tracer.pause()
        tracer._open(b"", b"")
    assert all(old - new < {CALLS} / 2 for old, new in zip(before, references()))
assert not sysconfig.get_config_var("Py_GIL_DISABLED") or not sys._is_gil_enabled()
"""


def run_program(python, site, folder):
    folder.mkdir()
    product.run(python, "-c", PROGRAM, cwd=folder,
                env=product.environment() | {"PYTHONPATH": str(site)})
    assert otf2_print.calls(folder / "trace") == {
        "shared": 2 * THREADS * CALLS, "decorated": THREADS * CALLS,
        **{f"name {n}": THREADS for n in range(CALLS)}}


@functools.cache
def is_free_threaded(python):
    script = "import sysconfig; print(sysconfig.get_config_var('Py_GIL_DISABLED'))"
    return product.run(python, "-c", script).stdout == "1\n"


def test_headers_that_take_none_for_immortal(tmp_path):
    """Those of CPython 3.12 do, under the stable ABI too. Before 3.12, None is counted."""
    (tmp_path / "Python.h").write_text("#include_next <Python.h>\n" + "".join(
        f"#undef Py_RETURN_{name.upper()}\n#define Py_RETURN_{name.upper()} return Py_{name}\n"
        for name in ("None", "True", "False", "NotImplemented")))
    site = shutil.copytree(PACKAGE / "ppamltracer", tmp_path / "site/ppamltracer",
                           copy_function=shutil.copyfile).parent
    (site / "ppamltracer").chmod(0o755)
    product.run(*shlex.split(os.environ["CC"]), "-shared", "-fPIC", f"-I{tmp_path}",
                f"-I{sysconfig.get_path('include')}", f"-I{product.SOURCE}/include",
                *PACKAGE.glob("native/*.c"), "-o", site / "ppamltracer/_native.so",
                f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lppamltracer")
    run_program(sys.executable, site, tmp_path / "run")


@pytest.mark.parametrize("builder", PYTHONS)
def test_a_wheel_runs_wherever_its_name_says(tmp_path, builder):
    product.skip_unless(all(map(importlib.util.find_spec, ["pip", "setuptools", "wheel"])),
                        "needs pip (Debian: python3-pip python3-setuptools python3-wheel)")
    shutil.copytree(PACKAGE, tmp_path / "package")
    product.run("chmod", "-R", "u+w", tmp_path)
    (tmp_path / "ppamltracer.pc").write_text(
        f"libdir={LIBRARIES}\nbindir={product.BUILD}\nprefix={product.BUILD}\n"
        "Name: ppamltracer\nDescription: as built\nVersion: 1\n"
        f"Cflags: -I{product.SOURCE}/include\nLibs: -L{LIBRARIES} -lppamltracer\n")
    product.run(builder, "-m", "pip", "wheel", "--no-index", "--no-build-isolation",
                "--no-cache-dir", "./package", cwd=tmp_path,
                env=product.environment() | {"PKG_CONFIG_PATH": str(tmp_path)})
    wheel, = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as files:
        files.extractall(tmp_path / "site")
    assert ("-cp310-abi3-" in wheel.name) != is_free_threaded(builder)
    runners = [builder] if is_free_threaded(builder) else [
        python for python in PYTHONS if not is_free_threaded(python)]
    for number, runner in enumerate(runners):
        run_program(runner, tmp_path / "site", tmp_path / f"run {number}")
