"""Where the built product is, and how tests and benchmarks run it."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

BUILD = Path(os.environ["PPAML_BUILD"])
SOURCE = Path(os.environ["PPAML_SOURCE"])
SANITIZER = os.environ.get("PPAML_SANITIZER", "")
# Other projects' traces and programs, which are not distributed with this one.
SHARED = Path(os.environ.get("PPAML_SHARED", SOURCE / "../shared"))
PPAML_TRACE = BUILD / "ppaml-trace"


def volume(quick, full):
    """How much a test does: `quick` as a rule, and `full` if PPAML_VOLUME is "full".
    `make check-full` sets that, and runs each test file that names this function."""
    return full if os.environ.get("PPAML_VOLUME") == "full" else quick


def polling(what, seconds=120):
    """The turns of a loop that waits for `what`. Fails the test if the loop outlasts `seconds`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield
        time.sleep(0.01)
    raise TimeoutError(f"waited {seconds} s for {what}")


def wait_until(condition, what, seconds=120):
    """Calls `condition` until it gives something true, and gives that."""
    for _ in polling(what, seconds):
        if result := condition():
            return result


def environment(**settings):
    """This process's environment, with exactly the given ppamltracer settings."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("PPAMLTRACER_")}
    return kept | {"PPAMLTRACER_" + key.upper(): str(value) for key, value in settings.items()}


def run(*command, status=0, env=None, timeout=300, **options):
    """Runs a command to its end, and holds it to an exit status unless that is None."""
    result = subprocess.run(
        [word if isinstance(word, bytes) else str(word) for word in command],
        capture_output=True, encoding="utf-8", errors="backslashreplace",
        env=environment() if env is None else env, timeout=timeout, **options)
    assert status is None or result.returncode == status, (
        f"{command} gave {result.returncode}\n{result.stdout[-4000:]}\n{result.stderr[-4000:]}")
    return result


def ppaml_trace(*arguments, **options):
    return run(PPAML_TRACE, *arguments, **options)


def report(trace, *arguments):
    return json.loads(ppaml_trace("report", trace, "--format", "json", *arguments).stdout)


def rows_by_phase(trace, *arguments):
    return {row["phase"]: row for row in report(trace, *arguments)["rows"]}


def skip_unless(condition, reason):
    if not condition:
        import pytest
        pytest.skip(reason, allow_module_level=True)


def need_program(name, package):
    skip_unless(shutil.which(name), f"needs {name} (Debian: {package})")


def need_shared(name):
    skip_unless((SHARED / name).exists(), f"needs {name} from the folder that PPAML_SHARED names")
    return SHARED / name
