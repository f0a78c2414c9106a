"""Keyword arguments as the library's lines of key = value."""

import os
import re
from collections.abc import Mapping, Sequence

Setting = str | os.PathLike[str] | bool | int | Sequence[str] | Mapping[str, object] | None


def to_text(settings: Mapping[str, Setting]) -> bytes:
    return os.fsencode("".join(f"{key} = {_quote(key, _spell(value))}\n"
                               for key, value in settings.items() if value is not None))


def _spell(value: Setting) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return ",".join("=".join(re.sub(r"[\\,=]", r"\\\g<0>", str(part)) for part in pair)
                        for pair in value.items())
    if isinstance(value, (Sequence, set, frozenset)):
        return ",".join(value)
    return str(value)


def _quote(key: str, text: str) -> str:
    quote = "'" if '"' in text else '"'
    if any(character in text for character in (quote, "\n", "\r", "\0")):
        raise ValueError(f"{key} cannot be {text!r}: a setting holds no line break or NUL, "
                         "and only one kind of quote")
    return quote + text + quote
