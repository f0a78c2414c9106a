"""Builds the extension against the installed library, which pkg-config finds."""

import glob
import json
import shlex
import subprocess
import sysconfig

from setuptools import Extension, setup  # type: ignore[import]

# A free-threaded Python has no stable ABI, so its wheel serves only its own version.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")


def pkg_config(option: str) -> str:
    try:
        return subprocess.check_output(["pkg-config", option, "ppamltracer"], text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        raise SystemExit("pkg-config cannot find the ppamltracer library. Install both, and add "
                         "PREFIX/lib/pkgconfig to PKG_CONFIG_PATH.")


setup(
    ext_modules=[Extension(
        "ppamltracer._native",
        sources=sorted(glob.glob("native/*.c")),
        depends=["native/native.h"],
        define_macros=[("PPAML_BINDIR", json.dumps(pkg_config("--variable=prefix") + "/bin",
                                                   ensure_ascii=False))],
        extra_compile_args=["-fvisibility=hidden", "-fno-plt",
                            *shlex.split(pkg_config("--cflags"))],
        extra_link_args=shlex.split(pkg_config("--libs")),
        runtime_library_dirs=[pkg_config("--variable=libdir")],
        py_limited_api=STABLE_ABI)],
    options={"bdist_wheel": {"py_limited_api": "cp310"} if STABLE_ABI else {},
             "build_ext": {"force": True}},
)
