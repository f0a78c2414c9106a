"""Installs from a copy of the working tree and from its tarball. An ordinary user then uses each,
with the source gone.

The two builds also stand for the two ends of what is supported: Clang with everything that
configure finds, and a cluster node with only a C compiler and a module's otf2-config.
"""

import os
import re
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

import otf2_print
import product
from product import SOURCE

for program in "git", "autoreconf", "clang", "cmake":
    product.need_program(program, program.replace("autoreconf", "autoconf"))
product.skip_unless((SOURCE / ".git").exists(), "needs a git checkout")
pytestmark = pytest.mark.deadline(1800)

TUTORIAL = (SOURCE / "doc/tutorial.md").read_text()
INSTALL, *LESSONS = re.findall(r"^```sh\n(.*?)^```", TUTORIAL, re.M | re.S)
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
QUICKLY = {"CFLAGS": "-O0", "CXXFLAGS": "-O0", "MAKEFLAGS": f"-j{len(os.sched_getaffinity(0))}"}
BARE_TOOLS = """ar as awk basename cat cc chmod cmp cp cut diff dirname expr find grep head install
    ld ln ls make mkdir mktemp mv nm ranlib rm rmdir sed sh sleep sort touch tr uname uniq wc
    xargs""".split()


@pytest.fixture(scope="module")
def top():
    """Unlike pytest's folders, other users can enter this one."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def shell(script, folder, variables, **options):
    return product.run("/bin/sh", "-ec", script, cwd=folder, timeout=1200, umask=0o022,
                       env={"PATH": os.environ["PATH"]} | variables, **options).stdout


def as_user(script, top, **variables):
    folder = Path(tempfile.mkdtemp(dir=top))
    shutil.copytree(SOURCE / "tests/release/consumer", folder, dirs_exist_ok=True)
    (folder / "pairs.c").write_text(re.search(r"^```c\n(.*?)^```", TUTORIAL, re.M | re.S)[1])
    folder.chmod(0o777)
    return folder, shell(f'test "$(id -u)" -ne 0\n{script}', folder,
                         {"PATH": os.defpath, "TMPDIR": folder} | variables, **NOBODY)


def consumers(top, prefix):
    return as_user(f"sh build-and-run.sh {prefix}/bin {prefix}/lib", top)[1].splitlines()


def git_files(checkout, *options):
    names = product.run("git", "ls-files", "-z", *options, cwd=checkout).stdout.split("\0")
    return [name for name in names if (checkout / name).is_file()]


def copy_working_tree(checkout, copy):
    """What a clone would hold if every change were committed. Gives each file's bytes."""
    names = git_files(checkout, "--cached", "--others", "--exclude-standard")
    for name in names:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(checkout / name, copy / name)
    return {name: (copy / name).read_bytes() for name in names}


@pytest.fixture(scope="module")
def copied(top):
    """Installs a copy into top/.local and makes the tarball. Gives the files that git tracks."""
    copy = top / "copy"
    before = copy_working_tree(SOURCE, copy)
    shell(INSTALL + "make dist\nmv *.tar.gz ../release.tar.gz", copy, QUICKLY | {
        "HOME": top, "CC": "clang", "CXX": "clang++",
        "enable_static": "no", "enable_werror": "yes"})
    assert [name for name in before if (copy / name).read_bytes() != before[name]] == []
    shutil.rmtree(copy)
    return git_files(SOURCE)


def make_cluster_node(top):
    """A PATH with few tools, and an OTF2 whose library has a name that only otf2-config knows."""
    tools, module = top / "tools", top / "otf2-module"
    tools.mkdir()
    module.mkdir()
    for name in BARE_TOOLS:
        (tools / name).symlink_to(shutil.which(name))
    for suffix in "so", "a":
        library = product.run("cc", f"-print-file-name=libopen-trace-format2.{suffix}").stdout
        if not library.startswith("/"):
            pytest.skip("needs Debian's libopen-trace-format2-dev")
        (module / f"libotf2-module.{suffix}").symlink_to(library.strip())
    (tools / "otf2-config").write_text(f"""#!/bin/sh
        case $1 in
        --cppflags) echo -I{module} ;;
        --ldflags) echo -L{module} -Wl,-rpath,{module} ;;
        --libs) echo -lotf2-module -lm ;;
        *) exit 1 ;;
        esac""")
    (tools / "otf2-config").chmod(0o755)
    return tools


@pytest.fixture(scope="module")
def unpacked(top, copied):
    """Installs the tarball into top/opt. Gives what configure said."""
    tools, source = make_cluster_node(top), top / "source"
    source.mkdir()
    product.run("tar", "xf", top / "release.tar.gz", "--strip-components=1", "-C", source)
    said = shell(f"./configure --prefix={top}/opt && make install", source,
                 QUICKLY | {"PATH": tools})
    shutil.rmtree(source)
    return said


def test_the_copy_has_what_is_not_yet_committed(tmp_path):
    shell("""git init checkout && cd checkout
             echo ignored >.gitignore && echo old >edited && touch deleted && git add .
             echo new >edited && touch untracked ignored && rm deleted""", tmp_path, {})
    assert copy_working_tree(tmp_path / "checkout", tmp_path / "copy") == {
        ".gitignore": b"ignored\n", "edited": b"new\n", "untracked": b""}


def test_the_tutorial_works_from_a_checkout(top, copied):
    folder, said = as_user("".join(LESSONS), top, HOME=top)
    assert otf2_print.calls(folder / "trace.old") == {"fill": 30, "count": 30}
    assert otf2_print.calls(folder / "trace") == {"count": 30}
    assert otf2_print.calls(folder / "fast") == {"fill": 30, "count": 30}
    assert re.search(r"^fill +30 ", said, re.M)
    assert re.search(r"^count .* (better|same|inconclusive|worse)\b", said, re.M)
    assert (folder / "pairs.html").read_text().lower().startswith("<!doctype html>")
    # Every build gave the same answer.
    answers = re.findall(r"^(\d+) pairs$", said, re.M)
    assert answers == answers[:1] * 4


def test_cmake_finds_an_install_that_was_moved(top, copied):
    assert consumers(top, top / ".local") == ["PASS: pkg-config, shared", "PASS: cmake, shared"]
    shutil.copytree(top / ".local", top / "moved", symlinks=True)
    _, said = as_user(f"cmake -DCMAKE_PREFIX_PATH={top}/moved . && make VERBOSE=1 && "
                      "./consumer trace", top)
    assert "moved/include" in said and "moved/lib" in said and "/.local/" not in said


def test_the_manual_and_the_completion_are_installed(top, copied):
    share = top / ".local/share"
    installed = {file.name for file in share.rglob("*")}
    assert [name for name in copied if name.startswith("doc/") and not name.endswith(".mk")
            and Path(name).name not in installed] == []
    script = f"source {share}/bash-completion/completions/ppaml-trace && complete -p ppaml-trace"
    assert "_ppaml_trace" in product.run("bash", "-c", script).stdout


def test_the_tarball_has_all_but_the_hidden_files(top, copied):
    with tarfile.open(top / "release.tar.gz") as tarball:
        shipped = {name.partition("/")[2] for name in tarball.getnames()}
    assert [name for name in copied if name not in shipped and "/." not in "/" + name] == []


def test_the_tarball_needs_only_a_c_compiler_and_otf2_config(top, unpacked):
    assert re.search(r"bindings: +none\n +MPI: +no", unpacked)
    assert "-lotf2-module" in (top / "opt/lib/pkgconfig/ppamltracer.pc").read_text()
    assert consumers(top, top / "opt") == [
        f"PASS: {tool}, {linkage}" for tool in ("pkg-config", "cmake")
        for linkage in ("shared", "static")]
