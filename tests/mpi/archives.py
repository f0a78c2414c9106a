"""What otf2-print finds in a job's trace."""

import collections
import re

import otf2_print
import product


def definitions(trace):
    return product.run("otf2-print", "-G", trace / "traces.otf2").stdout


def calls_by_process(trace):
    """{process: {phase: calls}}, after checking that the run is finished and balanced."""
    assert not (trace / "spool").exists()
    process_of = re.findall(r'^LOCATION .* Group: "([^"]*)"', definitions(trace), re.MULTILINE)
    tally = otf2_print.Tally(trace)
    assert tally.enters == tally.leaves
    calls = {process: collections.Counter() for process in process_of}
    for (location, phase), count in tally.enters_at.items():
        calls[process_of[location]][phase] += count
    return calls


def of_ranks(calls):
    """The expected calls_by_process, from {rank: {phase: calls}}."""
    return {f"MPI Rank {rank}": its for rank, its in calls.items()}


def properties(trace):
    text = product.run("otf2-print", "--show-info", "--silent", trace / "traces.otf2").stdout
    return dict(re.findall(r"Property name\s+PPAML::(\w+)\nProperty value\s+(.*)", text))


def is_complete(trace):
    return properties(trace)["COMPLETE"] == "true"
