"""What ./bootstrap asks of a machine that has nothing, with stand-ins for apt-get and sudo."""

import shutil

import pytest

import product

BUILD_PACKAGES = ["gcc", "libc6-dev", "make", "autoconf", "automake", "libtool", "pkgconf",
                  "libopen-trace-format2-dev", "zlib1g-dev", "libpfm4-dev", "libdw-dev"]
APT = {"apt-get": 'echo "apt-get $*" >>calls; exit 100'}
SUDO = {"sudo": 'echo sudo >>calls; exec "$@"'}


def bootstrap(folder, user, programs):
    """Runs `demo` up to its failure, and gives its last line and the calls to the stand-ins."""
    shutil.copy(product.SOURCE / "bootstrap", folder)
    for name in "dirname", "env":
        (folder / name).symlink_to(shutil.which(name))
    for name, script in {"id": f"echo {user}", **programs}.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    (folder / "calls").touch()
    result = product.run("/bin/sh", folder / "bootstrap", "demo", env={"PATH": str(folder)},
                         status=1)
    return result.stderr.splitlines()[-1].split(), (folder / "calls").read_text().splitlines()


@pytest.mark.parametrize("user, programs", [(0, {}), (1000, SUDO), (1000, APT)])
def test_it_names_what_it_cannot_install(tmp_path, user, programs):
    assert bootstrap(tmp_path, user, programs) == (BUILD_PACKAGES, [])


@pytest.mark.parametrize("user, sudo_calls", [(0, 0), (1000, 2)])
def test_it_installs_only_what_is_missing(tmp_path, user, sudo_calls):
    present = {name: "" for name in ["cc", "make", "otf2-config"]}
    named, calls = bootstrap(tmp_path, user, APT | SUDO | present)
    assert named == ["autoconf", "automake", "libtool", "pkgconf"]
    assert calls[-1].endswith(" install --no-install-recommends " + " ".join(named))
    assert calls.count("sudo") == sudo_calls


def test_it_stops_if_the_install_did_not_help(tmp_path):
    assert bootstrap(tmp_path, 0, {"apt-get": ""})[0] == BUILD_PACKAGES
