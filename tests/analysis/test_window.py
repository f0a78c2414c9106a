"""`calls`, and `--window` in every reader, against intervals cut by hand."""

import csv
import io
import json
import random
import shlex
import subprocess

import product
import pytest
from product import ppaml_trace, report
from synthetic import Archive


def calls(trace, *options):
    return json.loads(ppaml_trace("calls", trace, "--format=json", *options).stdout)["rows"]


def write_random(path, rng):
    """Gives each call's (start, end, path, index). The counter runs at 2 a nanosecond."""
    made, started = [], {}

    def fill(thread, start, end, callers):
        edges = sorted(rng.sample(range(start, end + 1), min(6, end - start + 1)))
        for begin, stop in zip(edges[::2], edges[1::2]) if len(callers) < 3 else []:
            phase = rng.choice("ab") + str(len(callers))
            index = started[phase] = started.get(phase, -1) + 1
            made.append((begin, stop, "/".join([*callers, phase]), index))
            thread.enter(begin, phase, [2 * begin], size=7)
            fill(thread, begin, stop, [*callers, phase])
            thread.leave(stop, phase, [2 * stop])

    with Archive(path, ["work"]) as archive:
        fill(archive.thread(), 0, 200, [])
    return made


@pytest.mark.parametrize("seed", range(12))
def test_a_window_clips_the_calls_at_its_edges(tmp_path, seed):
    rng = random.Random(seed)
    made = write_random(tmp_path, rng)
    low, high = sorted(rng.sample(sorted({edge + rng.randrange(2) for call in made
                                          for edge in call[:2]}), 2))
    window = f"--window={low}ns:{high}ns"
    cut = sorted((max(start, low), min(end, high) - max(start, low), path, index,
                  start < low or end > high)
                 for start, end, path, index in made if start < high and end > low)
    listed = calls(tmp_path, window)
    assert sorted((row["start_ns"], row["duration_ns"], row["path"], row["index"], row["clipped"])
                  for row in listed) == cut
    assert all(row["work"] == (None if row["clipped"] else 2 * row["duration_ns"])
               for row in listed)
    for by in "path", "path,size":
        for row in report(tmp_path, window, "--by", by)["rows"]:
            own = [(ns, clipped) for _, ns, path, _, clipped in cut if path == row["path"]]
            inner = sum(ns for _, ns, path, *_ in cut if path.rpartition("/")[0] == row["path"])
            whole = [ns for ns, clipped in own if not clipped]
            assert (row["calls"], row["uncounted_calls"]) == (len(own), len(own) - len(whole))
            assert row["inclusive_ns"] == row["exclusive_ns"] + inner == sum(ns for ns, _ in own)
            assert row["counters"]["work"]["inclusive"] == (2 * sum(whole) if whole else None)
            assert (row["min_ns"], row["at_least"]) == (min(whole, default=None), False)
    exported = ppaml_trace("export", tmp_path, window, "--to=csv", "-o-").stdout
    assert sorted(exported.splitlines()) == sorted(
        ppaml_trace("calls", tmp_path, window, "--format=csv").stdout.splitlines())
    assert ppaml_trace("export", tmp_path, window, "--to=perfetto", "-o-").stdout.count(
        '"clipped"') == sum(call[-1] for call in cut)


def test_the_slowest_calls_and_their_surroundings(tmp_path):
    trace = tmp_path / "it's a trace"
    made = write_random(trace, random.Random(1))
    assert [row["duration_ns"] for row in calls(trace, "--slowest", 4, "--phase", "?1")] == sorted(
        (end - start for start, end, path, _ in made if path[-1] == "1"), reverse=True)[:4]
    command = ppaml_trace("calls", trace, "--slowest", 1).stdout.splitlines()[-1]
    shown = subprocess.check_output(f"PATH={product.BUILD} {command} --format csv", shell=True,
                                    text=True)
    assert len(list(csv.DictReader(io.StringIO(shown)))) == len(made)


@pytest.mark.parametrize("window, starts", [
    (":0.5s", [100]), (" 500 MS : ", [900]), ("-200ms:", [900]), ("-1h:-0.5s", [100])])
def test_times_as_people_write_them(tmp_path, window, starts):
    with Archive(tmp_path) as archive:
        thread = archive.thread()
        for ms in 100, 900:
            thread.call(ms * 10**6, ms * 10**6 + 5, "a")
    assert [row["start_ns"] / 1e6 for row in calls(tmp_path, "--window", window)] == starts
    for bad, words in ("1s", "FROM:TO"), ("1:2", "FROM:TO"), ("2ms:1ms", "empty"), ("2s:", "1 s"):
        assert words in ppaml_trace("report", tmp_path, "--window", bad, status=2).stderr


def test_the_surroundings_of_a_call_that_holds_very_many_are_the_slowest(tmp_path):
    with Archive(tmp_path / "trace") as archive:
        thread = archive.thread()
        thread.enter(0, "main")
        for time in range(20_000):
            thread.call(10 * time, 10 * time + 5, "step")
        thread.leave(10**6, "main")
    command = ppaml_trace("calls", tmp_path / "trace", "--slowest", 1).stdout.splitlines()[-1]
    assert len(calls(*shlex.split(command)[2:])) == 20
