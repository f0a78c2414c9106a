"""What users stored with a release must open, whole, in every later one.

The samples are never made again: a new format version gets new ones beside them. They are the
scenarios `oddities` (the trace) and `oddities_then_crash` (the spool), counting task-clock and page
faults. The bounded spool, and the summary recovered from it, are of this script for the survival
tests' driver, with keep = 64K:

    +outer repeat=10 size=7 +inner touch=5 sleep=2 -inner size=0
        repeat=30000 +tiny -tiny end end kill

Its file of blocks is cut after the last that counts. The spool with spans is of these words for
tests/named/words:

    span=open=1 span=s begin=a add=bytes=5 value=v=0.5 begin=b unwind=a thread{ span_end=0 }
        mark=here tag=k=v kill

The automatic spool is of two ranks, with functions, OpenMP and MPI traced, and the throttle on.
Each calls `tiny` 100,000 times, and touches 1,000 pages on two threads in `kernel`. Between two
barriers, rank 1 sleeps 100 ms and sends 12 bytes to rank 0. Then they are killed.
"""

import json
import shutil

import otf2
import pytest

import otf2_print
import product

SAMPLES = product.SOURCE / "tests/record/samples"
SIZES = [0, 31, 32, 2**32, 2**61, 2**64 - 1]


def unpack(name, folder):
    shutil.unpack_archive(SAMPLES / f"{name}.tar.gz", folder)
    return folder / name


def assert_holds_the_oddities(trace, more_inner_calls, unfinished):
    rows = product.rows_by_phase(trace)
    assert rows["outer"]["calls"] == 2 + 1 + unfinished
    assert rows["outer"]["unfinished"] == unfinished
    assert rows["inner"]["calls"] == 2 * 3 + len(SIZES) + 1 + more_inner_calls
    # Two threads slept for seven naps of 2 ms, three of them in `inner`.
    assert rows["outer"]["inclusive_ns"] > 28e6 and rows["inner"]["inclusive_ns"] > 12e6
    assert 0 < rows["outer"]["counters"]["task-clock"]["inclusive"] < 14e6
    sizes = [row["size"] for row in product.report(trace, "--by", "size")["rows"]]
    assert sorted(size for size in sizes if size is not None) == SIZES
    assert "worker" in product.ppaml_trace("report", trace, "--by", "thread").stdout


@pytest.mark.parametrize("version", [1])
def test_a_stored_trace_opens(tmp_path, version):
    trace = unpack(f"trace-{version}", tmp_path)
    assert product.report(trace)["complete"]
    assert_holds_the_oddities(trace, more_inner_calls=0, unfinished=0)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_spool_is_recovered(tmp_path, version):
    trace = unpack(f"spool-{version}", tmp_path)
    assert "damaged" not in product.ppaml_trace("recover", trace).stderr
    # The overlapping call of `inner` is entered twice.
    assert otf2_print.calls(trace) == {"outer": 4, "inner": 13 + 1 + 17000}
    with otf2.reader.open(str(trace / "traces.otf2")) as reader:
        assert {p.name: p.value for p in reader.definitions.location_group_properties}[
            "ppaml::paused_calls"] == 1
    assert_holds_the_oddities(trace, more_inner_calls=17000, unfinished=1)


@pytest.mark.parametrize("name", ["summary-1", "spool-2-bounded"])
def test_stored_totals_open(tmp_path, name):
    trace = unpack(name, tmp_path)
    assert "damaged" not in product.ppaml_trace("recover", trace).stderr
    rows = product.rows_by_phase(trace)
    assert (rows["outer"]["calls"], rows["outer"]["unfinished"]) == (1, 1)
    assert (rows["inner"]["calls"], rows["tiny"]["calls"]) == (10, 300000)
    assert rows["inner"]["min_ns"] > 2e6
    assert 0 < rows["inner"]["counters"]["task-clock"]["inclusive"] < 1e7
    assert rows["inner"]["counters"]["page-faults"]["inclusive"] >= 50
    assert [row["size"] for row in product.report(trace, "--by", "size", "--phase", "inner")[
        "rows"]] == [7]
    shown = otf2_print.calls(trace)
    assert shown["outer"] == 1 and shown["inner"] > 0 and 0 < shown["tiny"] < 3000


def test_stored_spans_and_numbers_open(tmp_path):
    trace = unpack("spool-2-spans", tmp_path)
    rows = product.rows_by_phase(trace)
    assert {phase: (row["span"], row["unfinished"]) for phase, row in rows.items()} == {
        "open": (True, 1), "s": (True, 0), "a": (False, 0), "b": (False, 0)}
    assert rows["a"]["counters"]["bytes"]["inclusive"] == 5
    assert product.report(trace)["trace"]["tags"] == {"k": "v"}
    exported = product.ppaml_trace("export", trace, "--to", "csv", "-o", "-").stdout
    assert ",value,0.5" in exported and ",here," in exported


@pytest.mark.parametrize("is_recovered", [False, True])
def test_stored_functions_and_messages_open(tmp_path, is_recovered):
    trace = unpack("spool-2-automatic", tmp_path)
    if is_recovered:
        product.ppaml_trace("recover", trace)
        assert "Tag: 7, Length: 12" in product.run("otf2-print", trace / "traces.otf2").stdout
    rows = product.rows_by_phase(trace)
    assert rows["tiny"]["calls"] == 200_000 > rows["tiny"]["throttled_calls"] > 0
    assert (rows["kernel"]["file"], rows["kernel"]["line"]) == ("././job.c", 7)
    assert 2000 <= rows["kernel"]["counters"]["page-faults"]["inclusive"] < 2500
    longest = json.loads(product.ppaml_trace("waits", trace, "--format", "json").stdout)["rows"][0]
    assert (longest["call"], longest["rank"], longest["waited_for"]) == ("MPI_Recv", 0, 1)
    assert longest["wait_ns"] == pytest.approx(100e6, rel=0.1)


@pytest.mark.parametrize("harm, words", [
    (lambda path: path.unlink(), "is missing"),
    (lambda path: path.write_bytes(path.read_bytes()[:-9]), "cut short or corrupt")])
def test_a_trace_without_its_summary_is_refused(tmp_path, harm, words):
    trace = unpack("summary-1", tmp_path)
    harm(trace / "traces.summary")
    assert words in product.ppaml_trace("report", trace, status=2).stderr


def test_a_spool_from_a_later_release_is_refused_and_kept(tmp_path):
    trace = unpack("spool-1", tmp_path)
    (trace / "spool/run").write_text("ppamltracer spool 999\n0\n")
    assert "format 999" in product.ppaml_trace("recover", trace, status=2).stderr
    assert list((trace / "spool").glob("*.blocks"))


def test_a_stored_config_file_is_followed(tmp_path):
    env = product.environment(config=SAMPLES / "settings-1.conf")
    product.run(product.BUILD / "tests/record/scenarios", "many_phases", "unused", cwd=tmp_path,
                env=env)
    assert otf2_print.calls(tmp_path / "my trace") == {"phase 10": 2, "phase 12": 1, "phase 7": 2}
    assert product.report(tmp_path / "my trace")["counters"] == ["page-faults", "task-clock"]
