"""Archives from Score-P and EZTrace, against their published figures and otf2-print."""

import collections
import re

import pytest
from product import need_program, need_shared, ppaml_trace, report, rows_by_phase, run

need_program("otf2-print", "otf2-tools")
TRACES = need_shared("traces")
EVENT = re.compile(r'^([A-Z_0-9]+) +(\d+) +(\d+) +(?:Region: "(.*)" <)?', re.MULTILINE)


def calculate(anchor):
    """Phase -> [calls, inclusive ns, exclusive ns]. A Leave ends its region's latest Enter."""
    figures = collections.defaultdict(lambda: [0, 0.0, 0.0])
    stacks, latest = collections.defaultdict(list), {}
    printed = run("otf2-print", "-A", anchor).stdout
    ns = 1e9 / int(re.search(r"Ticks per Seconds: (\d+)", printed)[1])

    def close(stack, at, time):
        name, start = stack.pop(at)
        figures[name][0] += 1
        if all(name != other for other, _ in stack):
            figures[name][1] += (time - start) * ns

    for kind, location, tick, region in EVENT.findall(printed):
        stack, time = stacks[location], int(tick)
        if stack:
            figures[stack[-1][0]][2] += (time - latest[location]) * ns
        latest[location] = time
        if kind == "ENTER":
            stack.append((region, time))
        elif kind == "LEAVE":
            close(stack, max(i for i, (name, _) in enumerate(stack) if name == region), time)
    for location, stack in stacks.items():
        while stack:
            close(stack, -1, latest[location])
    return figures


@pytest.mark.parametrize("name, calls", [
    ("pipit-pingpong", 42), ("pipit-pingpong-papi", 42), ("tracer-stencil32", 1251),
    ("fastotf2-mi300", 40), ("eztrace-pthread", 45)])
def test_calls_and_times(name, calls):
    expected, rows = calculate(next((TRACES / name).glob("*.otf2"))), rows_by_phase(TRACES / name)
    assert {phase: row["calls"] for phase, row in rows.items()} == {
        phase: figures[0] for phase, figures in expected.items()}
    assert sum(row["calls"] for row in rows.values()) == calls
    for phase, (count, inclusive, exclusive) in expected.items():
        # Each timestamp is rounded to a nanosecond.
        assert rows[phase]["inclusive_ns"] == pytest.approx(inclusive, abs=count)
        assert rows[phase]["exclusive_ns"] == pytest.approx(exclusive, abs=calls)


def test_the_published_counters():
    published = re.findall(r"^\| (main|MPI_\w+).*? \| (\d+) \| (\d+) \| (\d+) \| (\d+) \|$",
                           (TRACES / "README.md").read_text(), re.MULTILINE)
    rows = rows_by_phase(TRACES / "pipit-pingpong-papi")
    rows["main"] = rows.pop("int main(int, char**)")
    assert {name: [int(figure) for figure in figures] for name, *figures in published} == {
        name: [row["calls"], *(row["counters"][counter]["inclusive"] for counter in
                               ["PAPI_TOT_CYC", "PAPI_L2_TCM", "PAPI_BR_MSP"])]
        for name, row in rows.items()}
    assert rows["main"]["counters"]["PAPI_TOT_CYC"]["exclusive"] == 2454193


def test_what_is_not_analysed_is_named():
    assert "received (32)" in ppaml_trace("check", TRACES / "pipit-pingpong").stdout
    result = report(TRACES / "fastotf2-mi300")
    assert result["counters"] == [] and len(result["trace"]["other_metrics"]) == 29
    assert "asynchronous and other metrics (72584)" in result["notes"][0]["text"]


def test_regions_never_left_fail_the_check():
    assert "2 mismatched" in ppaml_trace("check", TRACES / "tracer-stencil32", status=1).stdout


def test_ranks_and_hosts():
    rows = report(TRACES / "tracer-stencil32", "--by", "process", "--phase", "MPI_Init")["rows"]
    assert [row["rank"] for row in rows] == list(range(32))
    assert [row["host"] for row in rows[:2]] == ["quartz1", "quartz2"]
