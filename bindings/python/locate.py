"""Tells configure about the Python that runs this file.

headers       the folder of Python.h; fails if that is missing or this Python is too old
site PREFIX   the folder for packages, relative to PREFIX
"""

import os
import site
import sys
import sysconfig


def headers() -> str:
    folder = sysconfig.get_path("include")
    if sys.hexversion < 0x030A0000 or not os.path.exists(os.path.join(folder, "Python.h")):
        sys.exit("this Python is older than 3.10, or has no headers")
    return folder


def packages(prefix: str) -> str:
    """A folder that Python searches if the prefix has one, such as Debian's dist-packages."""
    for folder in site.getsitepackages():
        relative = os.path.relpath(folder, prefix)
        if relative.startswith("lib"):
            return relative
    suffix = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    return "lib/python%d.%d%s/site-packages" % (*sys.version_info[:2], suffix)


if __name__ == "__main__":
    print(headers() if sys.argv[1] == "headers" else packages(sys.argv[2]))
