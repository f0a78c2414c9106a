"""Runs driver.c's scripts. The tests work in an empty folder, and trace to `trace` in it."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import product

PROGRAMS = product.BUILD / "tests/survival"
KILLED = -signal.SIGKILL


def command(script, *words):
    """The script is split at white space; further words are taken as they are."""
    return [PROGRAMS / "driver", *script.split(), *words]


def drive(script, *words, under=(), status=0, **settings):
    """Runs the script to its end, behind the command prefix `under`."""
    return product.run(*under, *command(script, *words), status=status,
                       env=product.environment(**settings))


@contextlib.contextmanager
def running(script, under=(), **settings):
    """The script as a process group of its own, once it has said `ready`."""
    # In the background or under nohup, we have inherited ignored signals.
    words = ["env", "--default-signal", *under, *command(script)]
    with subprocess.Popen(words, env=product.environment(**settings),
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True, start_new_session=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def release(process):
    """Lets every `listen` pass, and gives stderr once all that share it have ended."""
    out, errors = process.communicate(timeout=120)
    assert (process.returncode, out) == (0, ""), errors
    # LeakSanitizer says this in a forked child, of each thread that stayed in the parent.
    return re.sub(r"==\d+==Running thread \d+ was not suspended.*\n", "", errors)


def recover(trace="trace", **options):
    return product.ppaml_trace("recover", trace, **options)


def tampering(calls, fault):
    """A command prefix that makes system calls fail, as strace's `inject` spells it."""
    product.need_program("strace", "strace")
    # LeakSanitizer needs ptrace for itself.
    return ["strace", "-f", "-o", "/dev/null", "-E", "ASAN_OPTIONS=detect_leaks=0",
            "-e", f"trace={calls}", "-e", f"inject={calls}:{fault}"]


def listing(folder="."):
    return sorted(os.listdir(folder))


def contents(folder):
    """Every file's bytes and every folder, by path."""
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes()
            for path in Path(folder).rglob("*")}


def is_finished(trace="trace"):
    return set(listing(trace)) - {"traces.summary"} == {"traces", "traces.def", "traces.otf2"}
