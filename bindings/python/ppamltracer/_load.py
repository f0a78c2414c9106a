"""A trace as a pandas table, by way of `ppaml-trace export`."""

import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from typing import TYPE_CHECKING

from . import _native
from ._errors import OTFError

if TYPE_CHECKING:
    import pandas  # type: ignore[import]


def load(trace: str | os.PathLike[str]) -> "pandas.DataFrame":
    """One row for each call in `trace`, a folder or an anchor file from any OTF2 writer."""
    try:
        import pandas
    except ImportError as error:
        raise ImportError("ppamltracer.load needs pandas; install it") from error
    with tempfile.TemporaryDirectory() as folder:
        calls = os.path.join(folder, "calls.csv")
        _export(os.path.abspath(trace), calls)
        # A converter keeps a name such as "NA" or "007" as it is.
        return pandas.read_csv(calls, dtype={"size": "UInt64", "unfinished": bool},
                               converters=dict.fromkeys(["process", "thread", "phase"], _name),
                               encoding_errors="backslashreplace")


@functools.lru_cache(maxsize=4096)
def _name(field: str) -> str:
    """Takes off the apostrophe that keeps a spreadsheet from running a name as a formula."""
    return re.sub(r"^'(?=[ \n]*[=+\-@\t\r])", "", field)


def _export(trace: str, output: str) -> None:
    command = shutil.which("ppaml-trace", path=os.pathsep.join([*os.get_exec_path(),
                                                                _native.BINDIR]))
    if not command:
        raise FileNotFoundError("ppamltracer.load needs the command ppaml-trace; put it on PATH")
    result = subprocess.run([command, "export", trace, "--to", "csv", "-o", output],
                            stderr=subprocess.PIPE, errors="backslashreplace")
    if result.returncode:
        raise OTFError(result.stderr.strip() or f"{command} ended with status {result.returncode}")
    sys.stderr.write(result.stderr)
