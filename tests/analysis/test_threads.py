"""Every output tells a trace's threads apart, also past the 1,000 that get a location each."""

import csv
import io
import json
import re

import product
import pytest
from product import BUILD, environment, ppaml_trace, report, run
from synthetic import Archive

THREADS = product.volume(1100, 20_000)
MOST_BANDS = 1024


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    """One thread after another makes one call."""
    trace = tmp_path_factory.mktemp("requests") / "trace"
    run(BUILD / "tests/analysis/workload", trace, "threads", THREADS,
        env=environment(events="none"))
    return trace


def export(trace, target):
    return ppaml_trace("export", trace, "--to", target, "-o", "-").stdout


def test_the_report_and_the_exports_agree_on_each_thread_s_call(requests):
    rows = report(requests, "--by", "thread")["rows"]
    reported = {row["thread_id"]: row["inclusive_ns"] for row in rows}
    assert len(rows) == len(reported) == THREADS
    assert reported == {int(call["thread_id"]): int(call["duration_ns"])
                        for call in csv.DictReader(io.StringIO(export(requests, "csv")))}
    events = json.loads(export(requests, "perfetto"))["traceEvents"]
    assert reported == {
        event["tid"] - 1: round(1000 * event["dur"]) - event["args"].get("tracer_ns", 0)
        for event in events if event["ph"] == "X"}
    assert {row["thread_id"]: row["thread"] for row in rows}.items() <= {
        event["tid"] - 1: event["args"]["name"]
        for event in events if event["name"] == "thread_name"}.items()


def test_the_page_draws_or_counts_each_thread(requests):
    page = ppaml_trace("html", requests, "-o", "-").stdout
    assert len(set(re.findall(r'"threadId":(\d+)', page))) == MOST_BANDS
    assert f'"bandsLeftOut":{THREADS - MOST_BANDS}' in page


@pytest.mark.parametrize("ours, processes, lines", [
    (True, [0, 0], [["worker", "0", "1"], ["worker", "1", "1"]]),
    (False, [0, 0], [["worker", "0", "1"], ["worker", "4,294,967,296", "1"]]),
    (True, [0, 1], [["a", "worker", "1"], ["b", "worker", "1"]])])
def test_the_table_shows_ids_where_names_are_not_enough(tmp_path, ours, processes, lines):
    with Archive(tmp_path / "trace", ours=ours) as archive:
        for name in "ab"[:max(processes) + 1]:
            archive.process(name)
        for process in processes:
            archive.thread("worker", process).call(0, 10, "serve")
    shown = ppaml_trace("report", tmp_path / "trace", "--by", "thread").stdout
    assert sorted(line.split()[1:4] for line in shown.splitlines()
                  if line.startswith("serve")) == lines
    assert (" ID " in shown) == (processes == [0, 0])
