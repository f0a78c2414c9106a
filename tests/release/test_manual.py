"""The manual and the completion keep up with the program."""

import re

import pytest

import headers
import product
from product import SOURCE

COMMANDS = re.findall(r"^  ([a-z]+) ", product.ppaml_trace("--help").stdout, re.M)
PAGES = [*SOURCE.glob("*.md"), *SOURCE.glob("doc/*.md")]
COMPLETE = """
    source "$1"; shift
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _ppaml_trace "$1" "${@: -1}" "${@: -2:1}"
    printf '%s\\n' "${COMPREPLY[@]}"
"""


def man_page(name):
    return re.sub(r"\\f[BIRP]|\\&", "", (SOURCE / "doc/man" / name).read_text()).replace(r"\-", "-")


def section_of(command):
    return re.search(rf'^\.SS "{command} .*?(?=^\.S[SH])', man_page("ppaml-trace.1"),
                     re.M | re.S)[0]


def options_in(text):
    return set(re.findall(r"(?<![\w-])(--[a-z][a-z-]*|-[a-z](?=,))", text)) - {"-h", "--help"}


def options_of(command):
    return options_in("\n".join(re.findall(r"^ {2,6}-.*?(?:  |$)",
                                           product.ppaml_trace(command, "--help").stdout, re.M)))


def complete(*words):
    result = product.run("bash", "-c", COMPLETE, "bash", SOURCE / "src/packaging/completion.bash",
                         product.PPAML_TRACE, *words)
    assert result.stderr == ""
    return set(result.stdout.split())


def test_the_help_lists_the_commands():
    assert {file.stem for file in SOURCE.glob("src/cli/*.c")
            if f"ppaml_command_{file.stem} =" in file.read_text()} == set(COMMANDS)
    assert complete("") == {*COMMANDS, "--help", "--version"}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_the_page_and_the_completion_have_the_same_options(command):
    source = (SOURCE / f"src/cli/{command}.c").read_text()
    long_options = {"--" + name for name in re.findall(r'\{"([a-z-]+)", \w+_argument', source)}
    assert {option for option in options_of(command) if len(option) > 2} == long_options
    entries = re.findall(r"^\.TP\n(.*)", section_of(command), re.M)
    assert options_in("\n".join(entries)) == options_of(command)
    assert complete(command, "-") == long_options | {"--help"}


@pytest.mark.parametrize("command, option", [
    ("report", "--by"), ("report", "--format"), ("export", "--to")])
def test_the_page_and_the_completion_have_every_choice(command, option):
    refusal = product.ppaml_trace(command, "trace", option, "?" * 20, status=2).stderr
    choices = set(re.search(r"choose from (.*)", refusal)[1].split(", "))
    assert complete(command, option, "") == complete(command, option, "=", "") == choices
    entry = re.search(rf'^\.BI "{option} .*?(?=^\.TP|\Z)', section_of(command), re.M | re.S)
    assert set(re.findall(r"^\.BR? (\w+)", entry[0], re.M)) == choices


def test_completion_in_context():
    assert complete("re") == {"record", "recover", "report"}
    assert complete("record", "-e", "cycles,non") == {"cycles,none"}
    assert complete("record", "--repeat", "") == set()
    assert "sleep" in complete("record", "--", "slee")
    assert complete("record", "--", "sleep", "--") == set()
    assert complete("help", "sc") == {"scaling"}
    assert "sleep" in complete("record", "--output", "=", "x", "-e", "cycles", ":", "u", "slee")
    assert complete("record", "-o", "x", "--r") == {"--repeat"}
    assert complete("record", "sleep", "--r") == set()
    # No answer leaves a path to bash.
    assert complete("record", "--", "/usr/bi") == complete("record", "-o", "slee") == set()
    assert complete("no-such-command", "--h") <= {"--help"}


def test_every_setting_is_on_its_page():
    keys = re.findall(r"^ +SETTING\((\w+),", (SOURCE / "src/base/settings.c").read_text(), re.M)
    assert "events" in keys
    assert re.findall(r'^\.TP\n\.B[IR] "(\w+) = ', man_page("ppamltracer.7"), re.M) == keys


def test_every_variable_is_on_its_page():
    source = "".join(file.read_text() for file in SOURCE.glob("src/*/*.c"))
    variables = set(re.findall(r'getenv\("(PPAML\w+)"', source))
    assert variables and variables <= set(re.findall(r"\w+", man_page("ppamltracer.7")))


def test_the_sample_config_file_is_accepted(tmp_path):
    config = tmp_path / "config"
    config.write_text(re.search(r"^\.EX\n(.*?)^\.EE", man_page("ppamltracer.7"), re.M | re.S)[1])
    product.ppaml_trace("record", "-o", tmp_path / "trace", "--", "true",
                        env=product.environment(config=config))


@pytest.mark.parametrize("header", headers.OF_C)
def test_every_function_is_on_its_headers_page(header):
    page = man_page(f"ppaml-{header.replace('common', 'tracer')[:-2]}.3")
    assert headers.exports(header) <= set(re.findall(r"\w+", page))


def test_every_page_that_is_named_exists():
    links = {(page.parent / target).resolve() for page in PAGES
             for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())}
    for page in SOURCE.glob("doc/man/*"):
        text = man_page(page.name)
        links |= {SOURCE / "doc" / name for name in re.findall(r"\b[a-z][a-z-]*\.md\b", text)}
        links |= {page.with_name(f"{name}.{section}")
                  for name, section in re.findall(r"^\.BR (ppaml[a-z-]+) \((\d)\)", text, re.M)}
    assert links and sorted(str(link) for link in links if not link.exists()) == []
