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


def load(trace: str | os.PathLike[str], *, moments: bool = False) -> "pandas.DataFrame":
    """One row for each call and span in `trace`, a folder or an anchor file from any OTF2 writer.
    With `moments`, one for each value and mark instead."""
    try:
        import pandas
    except ImportError as error:
        raise ImportError("ppamltracer.load needs pandas; install it") from error
    with tempfile.TemporaryDirectory() as folder:
        calls = os.path.join(folder, "calls.csv")
        _export(os.path.abspath(trace), calls)
        # A converter keeps a name such as "NA" or "007" as it is.
        texts = dict.fromkeys(["process", "thread", "phase", "host", "path"], _name)
        rows = pandas.read_csv(calls, converters=texts, encoding_errors="backslashreplace", dtype={
            "size": "UInt64", "rank": "Int64", "index": "Int64", "thread_id": "Int64"})
    rows = rows[rows["kind"].isin(["value", "mark"]) == moments].reset_index(drop=True)
    if moments:
        return rows[["kind", "process", "rank", "host", "thread", "thread_id", "phase", "start_ns",
                     "value"]].rename(columns={"phase": "name"})
    # The moments' empty fields have made these real numbers.
    whole = [name for name in rows.select_dtypes("float") if (rows[name] % 1 == 0).all()]
    return rows.astype({**dict.fromkeys(whole, "int64"), "thread_id": "int64",
                        "unfinished": bool}).drop(columns="value")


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
