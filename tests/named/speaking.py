"""Runs words.c, and reads what it recorded."""

import csv
import io
import re

import product

KILLED = -9


def say(words, status=0, **settings):
    """With no `output`, the default tracer's base is the folder "trace"."""
    return product.run(product.BUILD / "tests/named/words",
                       *(words.split() if isinstance(words, str) else words), status=status,
                       env=product.environment(**{"output": "trace", "events": "none"} | settings))


def script(trace="trace"):
    """The Enters and Leaves as otf2-print shows them, such as "+a -a"."""
    shown = product.run("otf2-print", f"{trace}/traces.otf2").stdout
    return " ".join(("+" if kind == "ENTER" else "-") + name for kind, name in
                    re.findall(r'^(ENTER|LEAVE) .*?Region: "(.*?)"', shown, re.MULTILINE))


def exported(trace="trace", kind=None):
    text = product.ppaml_trace("export", trace, "--to", "csv", "-o", "-").stdout
    return [row for row in csv.DictReader(io.StringIO(text)) if kind in (None, row["kind"])]


def notes(trace="trace"):
    return " ".join(note["text"] for note in product.report(trace)["notes"])
