"""The public headers, and what they declare."""

import re

from product import SOURCE

INCLUDE = SOURCE / "include"
ALL = sorted(header.name for header in (INCLUDE / "ppaml").iterdir())
OF_C = [name for name in ALL if name.endswith(".h")]


def exports(*names):
    """The functions and variables that these headers promise from a library."""
    text = "".join((INCLUDE / "ppaml" / name).read_text() for name in names)
    return {*re.findall(r"^PPAML_API [^(]*\b(ppaml_\w+)\(", text, re.M),
            *re.findall(r"^extern .* (ppaml_\w+);", text, re.M)}
