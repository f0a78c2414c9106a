"""Ranks and threads held against each other, in `report`, `diff` and `scaling --over`."""

import json

import pytest
from product import ppaml_trace, report, rows_by_phase, volume
from synthetic import Archive

STEPS, MS = 20, 10**6
# The milliseconds of a rank's work in a step; None is no call.
SHAPES = {"even": lambda rank, ranks, step: 40 / ranks,
          "amdahl": lambda rank, ranks, step: 10 + 30 / ranks,
          "rotate": lambda rank, ranks, step: 40 * (rank == step % ranks),
          "first": lambda rank, ranks, step: 40 * (rank == 0),
          "alone": lambda rank, ranks, step: 40 if rank == 0 else None}


def write_job(path, shape, ranks=4, steps=STEPS, anchor=None, **properties):
    with Archive(path, anchor=anchor) as archive:
        for rank in range(ranks):
            thread = archive.thread(process=archive.process(
                f"Rank {rank}", f"node{rank // 2}", rank=rank, transition_ns=1.0, **properties))
            for step in range(steps):
                thread.enter(50 * MS * step, "step")
                if (ms := SHAPES[shape](rank, ranks, step)) is not None:
                    thread.call(50 * MS * step, 50 * MS * step + int(ms * MS), "work")
                thread.leave(50 * MS * (step + 1), "step")
    return path


def rows(*arguments, **options):
    return json.loads(ppaml_trace(*arguments, "--format", "json", **options).stdout)["rows"]


@pytest.mark.parametrize("by", ["phase", "path"])
@pytest.mark.parametrize("shape, ran, least, most, imbalance, by_call", [
    ("even", 4, 200, 200, 0, 0), ("first", 4, 0, 800, 300, 300), ("alone", 1, 0, 800, 300, None),
    ("rotate", 4, 200, 200, 0, 300)])
def test_one_row_compares_the_ranks(tmp_path, by, shape, ran, least, most, imbalance, by_call):
    trace = write_job(tmp_path / "trace", shape)
    assert rows_by_phase(trace, "--by", by)["work"]["across"] == {
        "unit": "rank", "of": 4, "ran": ran, "min_ns": least * MS, "mean_ns": 200 * MS,
        "max_ns": most * MS, "slowest": 0, "imbalance_percent": imbalance,
        "call_imbalance_percent": by_call}
    assert {row["imbalance_percent"] for row in rows("report", trace, "--by", "process")
            if row["phase"] == "work"} == {imbalance}


def test_threads_are_compared_among_those_that_ran_the_phase(tmp_path):
    with Archive(tmp_path / "trace") as archive:
        archive.thread("main").call(0, 50, "read")
        archive.thread("one").call(0, 100, "work")
        archive.thread("two").call(0, 300, "work")
    across = rows_by_phase(tmp_path / "trace")["work"]["across"]
    assert [across[field] for field in ("unit", "of", "ran", "mean_ns", "slowest",
                                        "imbalance_percent")] == ["thread", 3, 2, 200, "two", 50]


def test_a_trace_that_was_cut_short_has_no_imbalance(tmp_path):
    trace = write_job(tmp_path / "trace", "first", anchor={"COMPLETE": "false"}, end="died")
    across = rows_by_phase(trace)["work"]["across"]
    assert (across["imbalance_percent"], across["call_imbalance_percent"]) == (None, None)
    assert {row["imbalance_percent"] for row in rows("report", trace, "--by", "rank")} == {None}


def test_the_table_fits_100_columns(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    lines = ppaml_trace("report", write_job(tmp_path / "trace", "rotate")).stdout.splitlines()
    assert max(map(len, lines)) <= 100
    assert {"least", "mean", "most", "slowest", "imbalance", "call"} <= set(lines[3].split())


def test_many_ranks_have_one_row_a_phase(tmp_path):
    ranks = volume(256, 4096)
    step, work = report(write_job(tmp_path / "trace", "alone", ranks, steps=1))["rows"]
    assert (step["across"]["ran"], work["across"]["imbalance_percent"]) == (
        ranks, pytest.approx(100 * (ranks - 1)))


def test_diff_takes_the_slowest_rank(tmp_path):
    sides = [write_job(tmp_path / str(ranks), "amdahl", ranks) for ranks in (1, 4)]
    for options, percent in ([], -56.25), (["--across", "sum"], 75), (["--across=MEAN"], -56.25):
        row, = rows("diff", *sides, "--phase", "work", *options)
        assert row["change_percent"] == pytest.approx(percent)
    assert "differ in ranks: 1 before and 4 after" in ppaml_trace("diff", *sides).stdout


def test_speedup_over_ranks_and_tags(tmp_path):
    traces = [write_job(tmp_path / str(ranks), "amdahl", ranks, **{"tag::n": str(10 * ranks)})
              for ranks in (4, 1, 2)]
    for over, scale in ("ranks", 1), ("threads", 1), ("n", 10):
        row, = rows("scaling", *traces, "--over", over, "--phase", "work")
        assert [[point[field] for field in ("at", "cost", "speedup", "efficiency")]
                for point in row["points"]] == [
            pytest.approx([scale * ranks, STEPS * MS * ms, 40 / ms, 40 / ms / ranks])
            for ranks, ms in [(1, 40), (2, 25), (4, 17.5)]]
    assert "Speed-up (o)" in ppaml_trace("scaling", tmp_path, "--over", "ranks").stdout
    assert "no tag 'm'" in ppaml_trace("scaling", *traces, "--over", "m", status=2).stderr
    assert "no two" in ppaml_trace("scaling", traces[0], "--over", "ranks", status=2).stderr


def test_several_keys(tmp_path):
    trace = write_job(tmp_path / "trace", "first")
    expected = [("step", "node0", 2000), ("step", "node1", 2000), ("step/work", "node0", 800),
                ("step/work", "node1", 0)]
    for keys in ["--by", "path, Host"], ["--by", "host", "--by", "path"]:
        assert [(row["path"], row["host"], row["inclusive_ns"] / MS)
                for row in rows("report", trace, *keys)] == expected
    assert [row["rank"] for row in rows("report", trace, "--by=rank", "--phase=work")] == [
        0, 1, 2, 3]
    assert [row["phase"] for row in rows("report", trace, "--sort", "imbalance", "--top", 1)] == [
        "work"]


def test_each_level_of_a_multigrid_has_its_own_halo(tmp_path):
    with Archive(tmp_path / "trace") as archive:
        thread = archive.thread()
        for level in range(3):
            thread.enter(100 * level, "cycle")
            thread.call(100 * level, 100 * level + (80 >> level), "halo")
        for level in range(3):
            thread.leave(300, "cycle")
    shown = rows("report", tmp_path / "trace", "--no-fold", "--sort", "first", "--phase", "halo")
    assert [(row["path"], row["inclusive_ns"]) for row in shown] == [
        ("cycle/halo", 80), ("cycle/cycle/halo", 40), ("cycle/cycle/cycle/halo", 20)]


def test_a_folder_of_runs_gives_their_mean(tmp_path):
    for run, (ns, other) in enumerate([(100, "early"), (300, "late")]):
        with Archive(tmp_path / f"run-{run}", ["task-clock"]) as archive:
            thread = archive.thread()
            for phase, start, end in (other, 0, 10), ("work", 10, 10 + ns):
                thread.enter(start, phase, [start // 5])
                thread.leave(end, phase, [end // 5])
    assert {phase: (row["calls"], row["inclusive_ns"], row["off_cpu_ns"], row["max_ns"])
            for phase, row in rows_by_phase(tmp_path).items()} == {
        "work": (1, 200, 160, 300), "early": (0.5, 5, 4, 10), "late": (0.5, 5, 4, 10)}
    assert list(rows_by_phase(tmp_path, "--phase", "late")) == ["late"]
    assert list(rows_by_phase(tmp_path, "--sort", "task-clock.exclusive"))[0] == "work"
    assert "work 200\n" in ppaml_trace("export", tmp_path, "--to", "folded", "-o", "-").stdout


def write_tagged(path, n, phases, counters=(), throttled=None, workers=0):
    with Archive(path, counters) as archive:
        archive.process(**{"tag::n": str(n)})
        thread = archive.thread(**({f"throttled::{archive.region(throttled)}": 9} if throttled
                                   else {}))
        for time, phase in enumerate(phases):
            thread.call(100 * time, 100 * time + 50, phase)
        for _ in range(workers):
            archive.thread().call(0, 100 // workers, "work")


def test_speedups_of_phases_that_are_throttled_or_not_in_every_run(tmp_path):
    write_tagged(tmp_path / "1", 1, ["tiny"])
    write_tagged(tmp_path / "2", 2, ["tiny", "halo"], throttled="tiny")
    assert {row["phase"]: [point["cost"] for point in row["points"]]
            for row in rows("scaling", tmp_path, "--over", "n")} == {"tiny": [50, None],
                                                                     "halo": [50]}
    assert "throttled" in ppaml_trace("scaling", tmp_path, "--over", "n").stdout
    assert len(rows("scaling", tmp_path, "--over", "n", "--phase", "halo")) == 1
    assert "no phase matches" in ppaml_trace("scaling", tmp_path, "--over", "n", "--phase", "x",
                                             status=2).stderr


def test_a_thread_that_only_waits_for_its_workers_is_told_of(tmp_path):
    for workers in 1, 2:
        write_tagged(tmp_path / str(workers), workers, ["main"], workers=workers)
    assert "workers=N" in ppaml_trace("scaling", tmp_path, "--over", "threads").stdout
    assert "workers=N" not in ppaml_trace("scaling", tmp_path, "--over", "n").stdout


def test_a_mean_says_how_its_runs_differ(tmp_path):
    write_tagged(tmp_path / "1", 1, ["a"])
    write_tagged(tmp_path / "2", 2, ["a"], ["faults"])
    notes = " ".join(note["text"] for note in report(tmp_path)["notes"])
    assert "differ in the tag 'n'" in notes and "has 'faults', which is left out" in notes
