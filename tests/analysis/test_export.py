"""Exports, read back by Python's own modules."""

import collections
import csv
import gzip
import io
import json
import resource

import model
import pytest
from product import ppaml_trace, report, rows_by_phase
from synthetic import AWKWARD_NAMES, Archive


@pytest.fixture(scope="module")
def modelled(tmp_path_factory):
    path = tmp_path_factory.mktemp("random") / "trace"
    return path, model.random_trace(path, seed=3, overlap=0.1)


@pytest.fixture(params=["out", "out.gz"])
def export(request, tmp_path):
    def run(trace, form, *arguments):
        file = tmp_path / request.param
        ppaml_trace("export", trace, "--to", form, "-o", file, *arguments)
        data = file.read_bytes()
        return (gzip.decompress(data) if file.suffix == ".gz" else data).decode()
    return run


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_csv_has_each_call_and_the_reports_sums(modelled, export):
    trace, calls = modelled
    lines = read_csv(export(trace, "csv"))
    assert [(line["process"], line["thread"], line["phase"], int(line["depth"]), line["size"],
             [int(line[name]) for name in ["duration_ns", *model.COUNTERS]]) for line in lines] == [
        (call.process, call.thread, call.phase, call.depth,
         "" if call.size is None else str(call.size), call.inclusive) for call in calls]
    for phase, row in rows_by_phase(trace).items():
        own = [line for line in lines if line["phase"] == phase]
        assert sum(int(c["duration_ns"]) for c in own if c["depth"] == "1") == row["inclusive_ns"]
        assert sum(int(c["exclusive_ns"]) for c in own) == row["exclusive_ns"]
        assert sum(int(c["page-faults.exclusive"]) for c in own) == \
            row["counters"]["page-faults"]["exclusive"]


def test_perfetto_has_the_reports_sums_and_nests(modelled, export):
    trace, calls = modelled
    events = json.loads(export(trace, "Perfetto"))["traceEvents"]
    ends = {event["id"]: event["ts"] for event in events if event["ph"] == "e"}
    slices = [event for event in events if event["ph"] in "Xb"]
    assert ends and len(slices) == len(calls)
    for phase, row in rows_by_phase(trace).items():
        outermost = [s for s in slices if s["name"] == phase and s["args"]["depth"] == 1]
        assert row["inclusive_ns"] == sum(
            round(1000 * (s["dur"] if s["ph"] == "X" else ends[s["id"]] - s["ts"]))
            - s["args"].get("tracer_ns", 0) for s in outermost)
        assert row["counters"]["page-faults"]["inclusive"] == \
            sum(s["args"]["page-faults"] for s in outermost)

    open_until = collections.defaultdict(list)
    for event in sorted((s for s in slices if s["ph"] == "X"), key=lambda s: (s["ts"], -s["dur"])):
        start, end = round(1000 * event["ts"]), round(1000 * (event["ts"] + event["dur"]))
        stack = open_until[event["tid"]] = [t for t in open_until[event["tid"]] if t > start]
        assert all(end <= outer_end for outer_end in stack)
        stack.append(end)

    assert {e["args"]["name"] for e in events if e["name"] == "thread_name"} == \
        {call.thread for call in calls}
    track = [e["args"]["thread 1"] for e in events
             if e["ph"] == "C" and e["name"] == "page-faults" and e["tid"] == 1]
    own = [call for call in calls if call.thread == "worker 0.0"]
    assert track == sorted(track)
    assert track[-1] == own[-1].start[2] + own[-1].inclusive[2] - min(c.start[2] for c in own)


def test_folded_stacks_have_the_reports_sums(modelled, export):
    rows = report(modelled[0], "--by", "path")["rows"]
    for metric, cost in [("time", lambda row: row["exclusive_ns"]),
                         ("page-faults", lambda row: row["counters"]["page-faults"]["exclusive"])]:
        assert export(modelled[0], "folded", "--metric", metric).splitlines() == [
            f"{row['path'].replace('/', ';')} {cost(row)}" for row in rows if cost(row)]


def test_a_number_that_ends_a_name_is_not_a_folded_cost(tmp_path, export):
    with Archive(tmp_path / "trace") as archive:
        thread = archive.thread()
        thread.enter(0, "step 2")
        thread.call(0, 30, "cfl 0.5")
        thread.call(30, 50, "level 2 of 3d")
        thread.leave(90, "step 2")
    assert export(tmp_path / "trace", "folded").splitlines() == [
        "step_2 40", "step_2;cfl_0.5 30", "step_2;level 2 of 3d 20"]


def test_names_stay_text(tmp_path, export):
    trace = tmp_path / "trace"
    with Archive(trace, ["=counter"]) as archive:
        archive.process("@process")
        thread = archive.thread('thread, "one"')
        for i, name in enumerate(AWKWARD_NAMES):
            thread.call(i, i + 1, name)
    lines = read_csv(export(trace, "csv"))
    assert [line["phase"] for line in lines] == [
        "'" + name if name[0] in "=+-@" else name for name in AWKWARD_NAMES]
    assert (lines[0]["process"], lines[0]["thread"], lines[0]["'=counter"]) == (
        "'@process", 'thread, "one"', "")
    events = json.loads(export(trace, "perfetto"))["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "X"] == AWKWARD_NAMES
    folded = export(trace, "folded").splitlines()
    assert len(folded) == len(AWKWARD_NAMES)
    assert all(line.isprintable() and ";" not in line and line.endswith(" 1") for line in folded)
    assert "absent" in ppaml_trace("export", trace, "--to", "folded", "--metric", "=counter",
                                   "-o", "-", status=2).stderr


@pytest.mark.parametrize("name", ["kept.csv", "kept.csv.gz"])
def test_a_failed_export_keeps_the_earlier_file(modelled, tmp_path, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    file = tmp_path / name
    file.write_text("precious")
    result = ppaml_trace("export", modelled[0], "--to", "csv", "-o", file, status=2,
                         preexec_fn=limit_file_size)
    assert "ulimit -f" in result.stderr
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == "precious"


def test_a_link_stays_a_link_and_a_folder_is_refused(modelled, tmp_path):
    (tmp_path / "real").touch()
    (tmp_path / "link").symlink_to("real")
    ppaml_trace("export", modelled[0], "--to", "csv", "-o", tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").stat().st_size > 0
    assert "is a folder" in ppaml_trace("export", modelled[0], "--to", "csv", "-o", tmp_path,
                                        status=2).stderr


@pytest.mark.parametrize("command", [["export", "--to", "csv"], ["html"]])
def test_the_trace_is_never_the_output(tmp_path, command):
    trace = tmp_path / "trace"
    with Archive(trace) as archive:
        archive.thread().call(0, 10, "work")
    (tmp_path / "link").symlink_to(trace / "traces.otf2")
    for name in "traces.otf2", "traces.def", "traces/0.evt", "../link":
        refusal = ppaml_trace(*command, trace, "-o", trace / name, status=2)
        assert "a part of the trace" in refusal.stderr
    (trace / "traces.out").touch()
    ppaml_trace(*command, trace, "-o", trace / "traces.out")
    ppaml_trace("check", trace)
