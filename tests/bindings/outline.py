"""A trace as python3-otf2 reads it, in a form that a test can spell out."""

from pathlib import Path

import otf2

import product


def threads(trace):
    """(process, thread, calls) for each thread with calls. The calls are written `outer(inner())`,
    a size `name([3])`, and a Leave that the program did not make `!)`."""
    calls = {}
    with otf2.reader.open(str(Path(trace) / "traces.otf2")) as reader:
        for location, event in reader.events:
            if isinstance(event, otf2.events.Enter):
                text = event.region.name + "("
            elif isinstance(event, otf2.events.Leave):
                traits = {each.name for each in event.attributes or ()} - {"ppaml::skipped"}
                text = "!)" if traits else ")"
            elif isinstance(event, otf2.events.ParameterUnsignedInt):
                text = f"[{event.value}]"
            else:
                continue
            calls.setdefault(location, []).append(text)
        return [(location.group.name, location.name, "".join(texts))
                for location, texts in calls.items()]


def of(trace):
    """The calls of a trace with one thread."""
    (_, _, calls), = threads(trace)
    return calls


def assert_has_numbers(trace, phase):
    """Each binding's case adds 3 bytes in the phase, and gives a value, a mark and a tag."""
    assert product.rows_by_phase(trace)[phase]["counters"]["bytes"]["inclusive"] == 3
    assert product.report(trace)["trace"]["tags"] == {"k": "v"}
    exported = product.ppaml_trace("export", trace, "--to", "csv", "-o", "-").stdout
    assert ",value,1," in exported and ",mark,," in exported
