"""A bounded run keeps its totals whole through kills, threads, children, ranks and clean-ups."""

import csv
import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import otf2_print
import product
import pytest
from driving import KILLED, command, drive, listing, recover, release, running

LARGE_SIZE = 2**62  # its records are long, so that a ledger comes every few milliseconds


def totals(trace="trace", *options):
    return {phase: row["calls"] for phase, row in product.rows_by_phase(trace, *options).items()}


# A sanitized program takes far longer to reach its first fold.
LATEST_KILL_US = 600_000 if product.SANITIZER else 25_000


def size_of(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())


def kill_at_random(seed):
    """Gives whether the finish began from a ledger."""
    chance = random.Random(seed)
    folder = Path(str(seed))
    folder.mkdir()
    for phase in "ab":
        (folder / phase).write_bytes(bytes(8))
    drive(f"""init={folder}/trace
              thread tally={folder}/a +a -a arrive repeat=2000000 +a +a -a -a end hang end
              tally={folder}/b +b -b await=1 kill_after={chance.randint(1, LATEST_KILL_US)}
              size={LARGE_SIZE} repeat=1000000 +b -b end hang""", status=KILLED, events="none",
          **chance.choice([{"keep": "summary"}, {"keep": "64K"}, {"max_size": "200K"}]))
    had_ledger = any((folder / "trace/spool").glob("*.ledger*"))
    assert "damaged" not in recover(folder / "trace").stderr
    for phase, row in product.rows_by_phase(folder / "trace").items():
        returned = int.from_bytes((folder / phase).read_bytes(), "little")
        assert 2 * row["calls"] - row["unfinished"] in (returned, returned + 1), seed
    otf2_print.calls(folder / "trace")
    shutil.rmtree(folder)
    return had_ledger


def test_kills_at_random_moments_lose_and_double_nothing():
    """Folding takes a third of the time or more, so many fall in the middle of it."""
    count = 10 if product.SANITIZER else product.volume(50, 200)
    with ThreadPoolExecutor(2) as pool:
        had_ledgers = list(pool.map(kill_at_random, range(count)))
    assert any(had_ledgers)


def test_a_torn_ledger_gives_way_to_the_one_before():
    drive(f"init=trace size={LARGE_SIZE} repeat=300000 +a -a end kill", status=KILLED,
          keep="summary", events="none")
    older, _ = sorted(Path("trace/spool").glob("*.ledger*"),
                      key=lambda path: int.from_bytes(path.read_bytes()[4:8], "little"))
    torn = bytearray(older.read_bytes())
    torn[4:8] = (2**20).to_bytes(4, "little")  # as if the next had got only so far
    older.write_bytes(torn)
    assert "damaged" not in recover().stderr
    assert totals() == {"a": 300000}


def test_lost_ledgers_are_damage():
    drive(f"init=trace size={LARGE_SIZE} repeat=160000 +a -a end kill", status=KILLED,
          keep="summary", events="none")
    for ledger in Path("trace/spool").glob("*.ledger*"):
        ledger.unlink()
    assert "damaged" in recover().stderr
    assert not product.report("trace")["totals_complete"]


def test_totals_equal_the_timeline_where_that_is_whole():
    """With real counters: one that follows the clock, and one that does not."""
    drive("""init=trace +main repeat=30 +work sleep=1 touch=3 repeat=500 +a +a -a -a end -work end
             +overlaps -main touch=2 -overlaps done""",
          keep="100M", events="task-clock,page-faults")
    report = product.report("trace")
    assert report["timeline_complete"] and not any("timeline" in note["text"]
                                                   for note in report["notes"])
    product.ppaml_trace("export", "trace", "--to", "csv", "-o", "calls.csv")
    calls = list(csv.DictReader(Path("calls.csv").read_text().splitlines()))
    for row in report["rows"]:
        own = [call for call in calls if call["phase"] == row["phase"]]
        assert row["calls"] == len(own)
        for counter, sums in row["counters"].items():
            assert sums["exclusive"] == sum(int(call[f"{counter}.exclusive"]) for call in own)
            assert sums["inclusive"] == sum(int(call[counter]) for call in own
                                            if call["depth"] == "1")
        assert row["exclusive_ns"] == pytest.approx(
            sum(int(call["exclusive_ns"]) for call in own), abs=2 * len(calls))
    work = product.rows_by_phase("trace")["work"]
    assert work["counters"]["page-faults"]["inclusive"] >= 90
    assert 0 < work["counters"]["task-clock"]["inclusive"] < work["inclusive_ns"] - 25e6


def test_the_size_holds_over_all_threads_in_the_spool_and_the_trace():
    calls = "repeat=150000 +a -a end"
    with running(f"init=trace repeat=4 thread {calls} arrive listen end end await=4 say=ready join",
                 keep="500K", events="none") as program:
        assert sum(path.stat().st_size for path in Path("trace/spool").glob("*.shelf")) < 512000
        assert size_of("trace") < 512000 + 4 * 1.3 * 2**20
        assert totals() == {"a": 600000}
        product.ppaml_trace("export", "trace", "--to", "csv", "-o", "live.csv")
        assert 1000 < len(Path("live.csv").read_text().splitlines()) < 25000
        release(program)
    assert 200_000 < size_of("trace/traces") <= 512000
    assert totals() == {"a": 600000}
    assert "The timeline holds" in product.ppaml_trace("check", "trace").stdout


@pytest.mark.parametrize("settings", [{"keep": "summary"}, {"keep": "64K"}, {"max_size": "64K"}])
def test_later_threads_are_pooled(settings):
    drive("init=trace repeat=1100 thread +a -a end join end done", events="none", **settings)
    report = product.report("trace", "--by", "thread")
    assert report["trace"]["threads"] == 1100 and report["totals_complete"]
    assert [row["calls"] for row in report["rows"] if "pooled" in row["thread"]] == [100]
    assert len(report["rows"]) == 1001
    assert product.rows_by_phase("trace")["a"]["across"]["ran"] == 1000
    assert "start no phase" not in str(report["notes"])
    otf2_print.calls("trace")


@pytest.mark.parametrize("keep", ["summary", "64K"])
def test_each_child_has_totals_of_its_own(keep):
    drive("""init=trace +parent repeat=30000 +a -a end repeat=2 fork -parent repeat=20000 +a -a end
             end end reap -parent done""", keep=keep)
    report = product.report("trace", "--by", "process", "--phase", "a")
    assert sorted(row["calls"] for row in report["rows"]) == [20000, 20000, 30000]
    assert report["complete"] and not report["mishaps"]


def drive_ranks(script, **settings):
    """Three ranks, one after another. Gives what they said."""
    return "".join(product.run(*command(script), env=product.environment(
        run_id="job", events="none", **settings) | {
        "OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": "3"}).stderr
        for rank in range(3))


def test_only_the_ranks_named_keep_a_timeline():
    drive_ranks("init=trace repeat=100 +a -a end done", keep_ranks=" 1 - 1, 7,")
    assert otf2_print.Tally("trace").enters_at == {(1, "a"): 100}
    assert [row["calls"] for row in product.report("trace", "--by", "process")["rows"]] == [100] * 3
    assert "2 of 3 processes have none" in product.ppaml_trace("check", "trace").stdout


def test_at_max_size_all_ranks_count_on_and_one_says_so():
    said = drive_ranks("init=trace repeat=50000 +a -a end done", max_size="300K")
    assert len(said.splitlines()) == 1 and "max_size" in said
    report = product.report("trace", "--by", "process")
    assert [row["calls"] for row in report["rows"]] == [50000] * 3
    assert [report[field] for field in ("complete", "totals_complete", "timeline_complete")] == [
        False, True, False]


def test_max_size_ends_a_bounded_timeline_too():
    result = drive("init=trace +main repeat=200000 +a -a end -main done", min_duration="1ns",
                   max_size="300K", events="none")
    assert "max_size" in result.stderr and size_of("trace/traces") < 307200
    assert totals() == {"main": 1, "a": 200000}
    assert otf2_print.calls("trace")["main"] == 1
    verdict = " ".join(product.ppaml_trace("check", "trace", status=1).stdout.split())
    assert "The timeline is cut short" in verdict and ": the latest calls" not in verdict


def test_a_call_that_outlasts_the_timeline_is_not_called_unfinished():
    drive("init=trace +main repeat=200000 +a -a end -main done", max_size="300K", events="none")
    slowest = json.loads(
        product.ppaml_trace("calls", "trace", "--slowest", 1, "--format", "json").stdout)
    main, = slowest["rows"]
    assert (main["unfinished"], main["at_least"]) == (0, 0)
    assert main["duration_ns"] == product.rows_by_phase("trace")["main"]["inclusive_ns"]
    assert "never ended" not in product.ppaml_trace("calls", "trace", "--phase", "main").stdout


@pytest.mark.parametrize("after", ["", "repeat=5000 +a -a end"])
def test_a_timeline_that_a_clean_up_took_is_a_fault(after):
    with running(f"init=trace repeat=400000 +a -a end say=ready listen {after} done",
                 keep="10M", events="none") as program:
        for path in Path("trace/spool").glob("*.shelf"):
            path.unlink()
        release(program)
    report = product.report("trace")
    assert "timeline was removed" in str(report["notes"]) and report["totals_complete"]
    product.ppaml_trace("check", "trace", status=1)


def test_a_reader_that_is_overtaken_catches_up():
    script = f"init=trace +main size={LARGE_SIZE} +a -a say=ready repeat +a -a end"
    with running(script, keep="128K", events="none"):
        reports = [product.report("trace", "--phase", "main") for _ in range(20)]
    calls = [report["trace"]["calls"] for report in reports]
    assert calls == sorted(calls) and "damaged" not in str([each["notes"] for each in reports])


@pytest.mark.parametrize("after", ["", "repeat=50000 +a -a end"])
def test_a_clean_up_loses_no_totals(after):
    with running(f"init=trace repeat=400000 +a -a end say=ready listen {after} done",
                 keep="summary", events="none") as program:
        for path in Path("trace").rglob("*"):
            if path.is_file():
                path.unlink()
        release(program)
    assert totals() == {"a": 450000 if after else 400000}


def test_a_rerun_replaces_a_trace_with_its_summary():
    for _ in range(3):
        product.ppaml_trace("record", "--keep", "Summary", "--", *command("init=unused +a -a"))
    assert listing() == ["trace", "trace.old"]
    assert "traces.summary" in listing("trace")
    assert "--keep cannot be '1K'" in product.ppaml_trace(
        "record", "--keep", "1K", "--", "true", status=2).stderr


def test_the_report_of_a_large_trace_names_what_takes_the_bytes():
    drive("init=trace repeat=100000 +big -big +small repeat=8 +big -big end -small end done",
          events="none")
    (note,) = (note["text"] for note in product.report("trace")["notes"]
               if "The trace takes" in note["text"])
    assert "'big' 90%, 'small' 10%" in note and "PPAMLTRACER_KEEP" in note
