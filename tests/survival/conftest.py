import resource
import signal
import subprocess
from pathlib import Path

import product
import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A shell's background job inherits it ignored, and so would the programs under test.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.chdir(tmp_path)
    # Scripts leave threads unjoined on purpose, and each would cost a second's sleep at exit.
    monkeypatch.setenv("TSAN_OPTIONS", "report_thread_leaks=0:atexit_sleep_ms=0")


class Disk:
    """A small tmpfs that only commands behind the prefix `inside` see, as their working folder.
    The test itself reaches it through `path`."""

    def __init__(self, holder, mount_point):
        self.mount_point = mount_point
        self.path = Path(f"/proc/{holder}/root{mount_point}")
        self.inside = ["nsenter", "--target", str(holder), "--user", "--mount",
                       "--preserve-credentials", "env", "--chdir", mount_point]

    def remount(self, options):
        product.run(*self.inside, "mount", "-o", f"remount,{options}", self.mount_point)

    def ppaml_trace(self, *arguments, **options):
        return product.run(*self.inside, product.PPAML_TRACE, *arguments, **options)


@pytest.fixture
def disk(tmp_path, monkeypatch):
    # libotf2 loses a writer whose file it cannot write.
    (tmp_path / "known-leaks").write_text("leak:otf2_*_writer_new\n")
    monkeypatch.setenv("LSAN_OPTIONS",
                       f"suppressions='{tmp_path}/known-leaks':print_suppressions=0")
    mount_point = tmp_path / "disk"
    mount_point.mkdir()
    hold = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && exec cat'
    with subprocess.Popen(["unshare", "--map-root-user", "--mount", "sh", "-c", hold, mount_point],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as holder:
        answer = holder.stdout.readline().strip()
        product.skip_unless(answer == "mounted", f"needs a private mount namespace: {answer}")
        yield Disk(holder.pid, mount_point)
