"""What other writers do, and archives that are damaged."""

import csv
import os
import random

import _otf2 as otf2
import pytest
from product import ppaml_trace, report, rows_by_phase
from synthetic import Archive


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "trace"


def times(trace):
    return {phase: (row["calls"], row["unfinished"], row["inclusive_ns"])
            for phase, row in rows_by_phase(trace).items()}


def test_any_name_order_ids_and_tick_rate(trace):
    with Archive(trace, ours=False, name="other", ticks_per_second=250_000_000) as archive:
        for _ in range(3):
            thread = archive.thread()
            thread.call(10, 20, "work")
            thread.call(20, 21, None)
    for argument in trace, f"{trace}/", trace / "other.otf2":
        assert times(argument) == {"work": (3, 0, 120), "region 1000003": (3, 0, 12)}
    assert rows_by_phase(trace)["work"]["overhead_ns"] is None
    assert "--compensate" in ppaml_trace("report", trace, "--compensate", status=2).stderr


@pytest.mark.parametrize("tick_ns", [1, 1000])
def test_times_since_1970_stay_exact(trace, tick_ns):
    now = 1_750_000_000 * 10**9 // tick_ns
    with Archive(trace, ours=False, ticks_per_second=10**9 // tick_ns) as archive:
        archive.thread("idle")
        archive.thread().call(now + 7, now + 10, "late")
        archive.thread().call(now, now + 1, "early")
    exported = ppaml_trace("export", trace, "--to", "csv", "-o", "-").stdout
    assert [(call["phase"], int(call["start_ns"]), int(call["duration_ns"]))
            for call in csv.DictReader(exported.splitlines())] == [
        ("late", 7 * tick_ns, 3 * tick_ns), ("early", 0, tick_ns)]


def test_names_that_are_not_utf8(trace):
    with Archive(trace, ours=False) as archive:
        archive.thread().call(0, 1, "caf?")
    definitions = trace / "traces.def"
    definitions.write_bytes(definitions.read_bytes().replace(b"caf?", b"caf\xe9"))
    assert list(rows_by_phase(trace)) == [r"caf\xe9"]


def test_unbalanced_events(trace):
    with Archive(trace, ours=False) as archive:
        thread = archive.thread()
        thread.leave(0, "never entered")
        thread.enter(10, "outer")
        for _ in range(20):
            thread.enter(20, "skipped")
        thread.leave(50, "outer")
        thread.enter(60, "never left")
        thread.call(70, 90, "inner")
    assert times(trace) == {"outer": (1, 0, 40), "skipped": (20, 20, 30), "never left": (1, 1, 30),
                            "inner": (1, 0, 20)}
    assert "'never entered' has 1 stray stop" in ppaml_trace("check", trace, status=1).stdout


def test_signed_real_and_huge_counters(trace):
    with Archive(trace, ["signed", "real", "huge"], ours=False) as archive:
        thread = archive.thread()
        thread.enter(0, "work", [-5, 0.25, 2**63 + 1])
        thread.leave(9, "work", [-2, 1.75, 2**63 + 4])
    counters = rows_by_phase(trace)["work"]["counters"]
    assert {name: cost["inclusive"] for name, cost in counters.items()} == {
        "signed": 3, "real": 1.5, "huge": 3}


def test_a_counter_that_was_never_recorded_is_absent(trace):
    with Archive(trace, ["cycles"], ours=False) as archive:
        archive.thread().call(0, 1, "work")
    result = report(trace)
    assert result["rows"][0]["counters"]["cycles"]["inclusive"] is None
    assert "cycles was not recorded" in result["notes"][0]["text"]


def test_a_metric_that_is_no_running_total_is_named(trace):
    with Archive(trace, ["watts"], ours=False, mode=otf2.METRIC_ABSOLUTE_POINT) as archive:
        thread = archive.thread()
        thread.enter(0, "work", [80])
        thread.leave(9, "work", [95])
    assert report(trace)["counters"] == []
    assert "watts" in ppaml_trace("report", trace).stdout


def test_calling_contexts(trace):
    with Archive(trace, ours=False) as archive:
        writer, outer, inner = archive.thread().writer, archive.region("f"), archive.region("g")
        otf2.EvtWriter_CallingContextEnter(writer, None, 0, outer, 2)
        otf2.EvtWriter_CallingContextEnter(writer, None, 10, inner, 2)
        otf2.EvtWriter_CallingContextSample(writer, None, 15, inner, 1, 0)
        otf2.EvtWriter_CallingContextLeave(writer, None, 30, inner)
        otf2.EvtWriter_CallingContextLeave(writer, None, 50, outer)
    assert times(trace) == {"f": (1, 0, 50), "g": (1, 0, 20)}
    assert "samples (1)" in ppaml_trace("check", trace).stdout


def test_clock_offsets_are_applied(trace):
    with Archive(trace) as archive:
        archive.thread().call(1000, 2000, "work")
        otf2.Archive_OpenDefFiles(archive.handle)
        writer = otf2.Archive_GetDefWriter(archive.handle, 0)
        otf2.DefWriter_WriteClockOffset(writer, 0, 500, 0.0)
        otf2.DefWriter_WriteClockOffset(writer, 10000, 1500, 0.0)
    exported = ppaml_trace("export", trace, "--to", "csv", "-o", "-").stdout
    assert ",1600,1100,1100,0," in exported.splitlines()[1]


def test_unusable_input(tmp_path):
    (tmp_path / "empty").mkdir()
    for name in "notes.txt", "junk.otf2", "more.otf2":
        (tmp_path / name).write_text("not a trace\n" * 50)
    os.mkfifo(tmp_path / "pipe.otf2")
    with Archive(tmp_path / "future", anchor={"FORMAT": "2"}):
        pass
    for name, words in [("absent", "no such file"), ("empty", "holds no .otf2"), (".", "several"),
                        ("notes.txt", "not an OTF2"), ("junk.otf2", "not an OTF2"),
                        ("pipe.otf2", "not an OTF2"), ("future", "newer ppaml-trace")]:
        for command in "report", "check", "scaling":
            result = ppaml_trace(command, tmp_path / name, status=2)
            assert words in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


@pytest.fixture(scope="module", params=[True, False], ids=["ours", "foreign"])
def several_chunks(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "trace"
    with Archive(path, ours=request.param) as archive:
        thread = archive.thread()
        for time in range(0, 70000, 2):
            thread.call(time, time + 1, "work")
    return path


@pytest.mark.parametrize("name, damage", [
    ("traces/0.evt", lambda data: data[:600001]),
    ("traces/0.evt", lambda data: data[:524288]),
    ("traces/0.evt", lambda data: data[:1000]),
    ("traces/0.evt", lambda data: b""),
    ("traces/0.evt", lambda data: data[:524286] + b"\2\1"),  # It only looks as if it ends well.
    ("traces/0.evt", None),
    ("traces.otf2", lambda data: data[:48]),
    ("traces.otf2", lambda data: data[:52] + b"\xff" + data[53:]),  # Four billion properties.
    ("traces.def", lambda data: data[:100]),
    ("traces.def", None)])
def test_a_file_cut_short_is_a_quick_clear_error(several_chunks, name, damage):
    file = several_chunks / name
    whole = file.read_bytes()
    try:
        file.write_bytes(damage(whole)) if damage else file.unlink()
        error = ppaml_trace("report", several_chunks, status=2).stderr
        assert "damaged" in error and name in error
        assert name in ppaml_trace("check", several_chunks, status=1).stdout
    finally:
        file.write_bytes(whole)


def test_a_trace_needs_a_clock(trace):
    with Archive(trace, ours=False, clock=False) as archive:
        archive.thread().call(0, 1, "work")
    assert "defines no clock" in ppaml_trace("report", trace, status=2).stderr


def test_events_in_any_order_lose_no_call(trace):
    rng, entered = random.Random(7), 0
    with Archive(trace) as archive:
        for _ in range(20):
            thread = archive.thread()
            for time in range(200):
                if rng.random() < 0.55:
                    thread.enter(time, rng.choice("abc"))
                    entered += 1
                else:
                    thread.leave(time, rng.choice("abc"), marks=rng.choice(
                        [(), (), ["suspended"], ["unfinished"], ["continued"]]))
    for by in "phase", "path", "size":
        assert sum(row["calls"] for row in report(trace, "--by", by)["rows"]) == entered


def test_a_sensor_is_no_thread(trace):
    with Archive(trace, ["power"], ours=False, mode=otf2.METRIC_ABSOLUTE_POINT) as archive:
        archive.thread().call(0, 1000, "main")
        sensors = [archive.thread(f"sensor {i}", kind=otf2.LOCATION_TYPE_METRIC) for i in range(4)]
        for sensor in sensors:
            for time in 100, 500, 900:
                sensor.metric(time, [90.0])
    assert report(trace)["trace"]["threads"] == 1
    verdict = ppaml_trace("check", trace).stdout
    assert "on 1 thread." in verdict and "other metrics (12)" in verdict

    readings = trace / "traces" / f"{sensors[0].location}.evt"
    readings.write_bytes(readings.read_bytes()[:-5])
    assert readings.name in ppaml_trace("check", trace, status=1).stdout
