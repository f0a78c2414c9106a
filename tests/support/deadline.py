"""A pytest plugin that fails a test which hangs, and kills the processes under it.

It covers every wait with no limit of its own, such as a read from a pipe. A test that needs longer
says so: `@pytest.mark.deadline(seconds)`.
"""

import contextlib
import os
import signal
from pathlib import Path

import pytest

SECONDS = 600
# Cleaning up after the failure may hang too, so the alarm repeats.
REPEAT_SECONDS = 30


def parents():
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):  # it has ended
            found[int(stat.parent.name)] = int(stat.read_bytes().rpartition(b")")[2].split()[1])
    return found


def kill_descendants():
    parent_of = parents()
    family = [os.getpid()]
    for ancestor in family:
        family += [pid for pid, parent in parent_of.items() if parent == ancestor]
    for pid in family[1:]:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def pytest_configure(config):
    config.addinivalue_line("markers", "deadline(seconds): how long a test and its fixtures get")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    marker = item.get_closest_marker("deadline")
    seconds = marker.args[0] if marker else SECONDS

    def expire(number, frame):
        kill_descendants()
        pytest.fail(f"the test passed its deadline of {seconds} s")

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds, REPEAT_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
