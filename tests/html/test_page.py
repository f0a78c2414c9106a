"""The page in a real browser: its figures against `report`, and its controls."""

import json
import re
import shutil
import signal
import sys

import otf2
import pytest

import product
from browser import Keys
from looking import calls_in_view, choose, frames, nanoseconds, table, tooltips, whole, window

sys.path.append(str(product.SOURCE / "tests/analysis"))
from synthetic import Archive  # noqa: E402

WORKLOAD = product.BUILD / "tests/html/workload"
HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def record(tmp_path):
    def run_workload(case, size=0, status=0, **settings):
        product.run(WORKLOAD, case, tmp_path / case, size, status=status,
                    env=product.environment(**settings))
        return tmp_path / case
    return run_workload


@pytest.fixture(scope="module")
def sorting(tmp_path_factory):
    trace = tmp_path_factory.mktemp("sorting") / "trace"
    product.run(product.BUILD / "examples/algorithms/sorting", trace)
    return trace


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """16 ranks of 2 threads. Each makes 10 steps of 1 ms; a step computes for 0.2 ms plus 40 µs a
    rank, at 2 flops a nanosecond."""
    folder = tmp_path_factory.mktemp("job") / "trace"
    with otf2.writer.open(str(folder), timer_resolution=10**9, chunk_size_events=1 << 18) as trace:
        define = trace.definitions
        step, compute = define.region("step"), define.region("compute")
        member = define.metric_member("flops", metric_mode=otf2.MetricMode.ACCUMULATED_START,
                                      value_type=otf2.Type.UINT64)
        flops = define.metric_class([member], otf2.MetricOccurrence.SYNCHRONOUS_STRICT)
        node = define.system_tree_node("node1", class_name="node")
        for rank in range(16):
            process = define.location_group(f"MPI Rank {rank}", system_tree_parent=node)
            busy = 200_000 + 40_000 * rank
            for thread in range(2):
                events = trace.event_writer(f"Thread {thread}", group=process)
                for i in range(10):
                    for after, done, move, region in [
                            (0, 0, events.enter, step), (0, 0, events.enter, compute),
                            (busy, 1, events.leave, compute), (10**6, 1, events.leave, step)]:
                        events.metric(i * 10**6 + after, flops, 2 * busy * (i + done))
                        move(i * 10**6 + after, region)
    return folder


def assert_agrees_with_report(page, trace):
    report, shown = product.report(trace), table(page)
    assert list(shown) == [row["phase"] for row in report["rows"]] != []
    for row in report["rows"]:
        cells = shown[row["phase"]]
        assert whole(cells["", "Calls"][0]) == row["calls"]
        times = {("Time", "Inclusive"): "inclusive_ns", ("Time", "Exclusive"): "exclusive_ns",
                 ("One call", "Min"): "min_ns", ("One call", "Median"): "p50_ns",
                 ("One call", "p99"): "p99_ns", ("One call", "Max"): "max_ns"}
        for column, field in times.items():
            assert whole(cells[column][1]) == row[field]
            assert nanoseconds(cells[column][0]) == pytest.approx(row[field], rel=0.005)
        assert cells["Time", "Inclusive"][0].startswith("at least") == row["at_least"]
        if row["overhead_ns"] is not None:
            assert whole(cells["Time", "Overhead"][1]) == row["overhead_ns"]
        for counter, costs in row["counters"].items():
            assert whole(cells[counter, "Inclusive"][1]) == costs["inclusive"]
            assert whole(cells[counter, "Exclusive"][1]) == costs["exclusive"]
    # Of messages, a report says that there are some, and the page what came of them.
    assert [text for text in page.texts("#warnings li, #remarks li")
            if "waited" not in text and "partners had come" not in text] == [
        note["text"] for remarks in (False, True) for note in report["notes"]
        if (note["kind"] == "remark") == remarks and "waited" not in note["text"]]
    calls = sum(row["calls"] for row in report["rows"])
    assert whole(page.texts("#figures strong")[1]) == calls
    assert sum(calls_in_view(page)) == calls


def test_merge_sort_has_its_figures_and_three_charts(page, show, sorting):
    assert_agrees_with_report(page, show(sorting))
    choose(page, "merge_sort")
    row = product.rows_by_phase(sorting)["merge_sort"]
    assert sum(whole(calls) for _, calls in tooltips(page, "#histogram rect")) == row["calls"]

    by_depth = product.report(sorting, "--by", "depth", "--phase", "merge_sort")["rows"]
    columns = tooltips(page, "#depths rect")
    assert [(title, whole(calls), nanoseconds(time)) for title, calls, time in columns] == [
        (f"Depth {row['depth']}", row["calls"], pytest.approx(row["exclusive_ns"], rel=0.005))
        for row in by_depth]

    fits = json.loads(product.ppaml_trace("scaling", sorting, "--format", "json").stdout)["rows"]
    fit, = [row for row in fits if row["phase"] == "merge_sort"]
    assert f"Exponent {fit['exponent']:.2f}" in page.text("#scaling figcaption")
    unclear = fit["model"] == "unclear" and "clean power" not in fit["reason"]
    assert ("No clear model" in page.text("#scaling figcaption")) == unclear
    assert len(tooltips(page, "#scaling circle")) >= 5
    assert len(page.texts("#scaling .curve")) == (not unclear)


def test_a_threaded_run_is_sorted_searched_and_zoomed(page, show, record):
    trace = show(record("threads", events="task-clock,page-faults"))
    assert_agrees_with_report(page, trace)
    assert {f"worker {i}" for i in range(1, 5)} <= set(page.texts("#rate-band option"))
    rows = product.rows_by_phase(trace)

    page.click("#table th[scope=col] button")
    assert list(table(page)) == ["load", "request", "solve", "wait"]
    page.click("#table th[scope=col] button")
    assert list(table(page)) == ["wait", "solve", "request", "load"]
    page.click("#table th[scope=col]:nth-child(4) button")
    assert list(table(page)) == sorted(rows, key=lambda name: -rows[name]["exclusive_ns"])

    page.type("body", "/", " LO")
    assert list(table(page)) == ["load"]
    assert len(page.texts("#frames .dimmed")) == 3
    page.type("#search", Keys.BACKSPACE * 3)
    assert len(table(page)) == 4

    total = sum(row["exclusive_ns"] for row in rows.values())
    assert frames(page)["solve"] == pytest.approx(rows["solve"]["inclusive_ns"] / total, rel=1e-3)
    page.click("#frames [aria-label^=request]")
    assert page.text("#chosen") == "request"
    assert "wait" not in frames(page)
    assert frames(page)["solve"] == pytest.approx(
        rows["solve"]["inclusive_ns"] / rows["request"]["inclusive_ns"], rel=1e-3)
    page.click("#flame-reset")
    page.type("#flame-weight", "page-faults")
    faults = {name: row["counters"]["page-faults"]["exclusive"] for name, row in rows.items()}
    assert frames(page)["load"] == pytest.approx(faults["load"] / sum(faults.values()), rel=1e-3)


def test_a_crash_is_recovered_and_said(page, show, record):
    assert_agrees_with_report(page, show(record("crash", status=-signal.SIGKILL)))
    assert "died" in page.text("#warnings")
    assert table(page)["checkpoint"]["", "Unfinished"][0] == "1"
    page.type("#band-scroller", Keys.DOWN)
    assert page.text("#tooltip strong") == "simulate"
    assert "Unfinished" in page.facts("#tooltip")


@pytest.mark.parametrize("marks, words", [
    (["unfinished", "uncounted"], "at least "), (["unfinished", "uncounted", "end_known"], "")])
def test_an_unfinished_call_is_not_the_fastest(page, show, tmp_path, marks, words):
    with Archive(tmp_path / "trace", ["flops"]) as archive:
        archive.process(end="died")
        thread = archive.thread()
        thread.enter(0, "step", [0])
        thread.leave(700, "step", [9])
        thread.enter(700, "step", [9])
        thread.enter(701, "hang", [9])
        for phase in "hang", "step":
            thread.leave(703, phase, marks=marks)
    assert_agrees_with_report(page, show(tmp_path / "trace"))
    assert page.text("#histogram div") == (
        "Its only finished call took 700 ns. Left out: 1 unfinished call.")
    assert table(page)["step"]["", "Uncounted"][0] == "1"
    assert f"step · {words}703 ns" in page.texts("#frames button")
    choose(page, "hang")
    assert page.text("#histogram div") == f"Its only call never ended. It ran for {words}2 ns."
    page.type("#band-scroller", Keys.DOWN, Keys.RIGHT)
    facts = page.facts("#tooltip")
    assert (facts["Duration"], facts["flops"]) == (f"{words}3 ns", "–")


def test_the_summary_names_the_clock(page, show, tmp_path):
    with Archive(tmp_path / "trace") as archive:
        archive.process(clock_order="fast")
        archive.thread().call(0, 10, "lookup")
    show(tmp_path / "trace")
    assert page.facts("#facts")["Clock"] == "fast" and "'lookup'" in page.text("#warnings")


def test_threads_of_one_name_are_told_apart(page, show, tmp_path):
    with Archive(tmp_path / "trace", ["flops"]) as archive:
        for start in 0, 100:
            thread = archive.thread("worker")
            thread.enter(start, "serve", [0])
            thread.leave(start + 90, "serve", [5])
    show(tmp_path / "trace")
    assert [text for text in page.texts("option") if "worker" in text] == ["worker #0", "worker #1"]


def test_an_empty_trace_says_so(page, show, record):
    show(record("tree", 0))
    assert page.find("#nothing").is_displayed()
    assert page.texts("#figures strong")[1] == "0"
    assert page.texts("table, canvas") == []


def test_a_score_p_trace(page, show):
    assert_agrees_with_report(page, show(product.need_shared("traces/pipit-pingpong-papi")))
    assert whole(table(page)["MPI_Send"]["PAPI_TOT_CYC", "Inclusive"][1]) == 12452840
    assert "Score-P" in page.facts("#facts")["Recorded by"]
    assert page.texts("#figures strong")[3] == "–"


def test_messages_and_waits(page, show, tmp_path):
    samples = product.SOURCE / "tests/record/samples"
    shutil.unpack_archive(samples / "spool-2-automatic.tar.gz", tmp_path)
    product.ppaml_trace("recover", tmp_path / "spool-2-automatic")
    show(tmp_path / "spool-2-automatic")
    rank, waited_for, wait, *rest = page.texts("#waits tbody tr:first-child td")
    assert [rank, waited_for, *rest] == ["0", "1", "1", "late sender", "MPI_Recv", "main"]
    assert nanoseconds(wait) == pytest.approx(100e6, rel=0.1)
    assert page.text("#message-note") == "Arrows show 1 message."
    tiny = table(page)["tiny"]
    assert whole(tiny["", "Calls"][0]) == 200_000
    throttled = product.rows_by_phase(tmp_path / "spool-2-automatic")["tiny"]["throttled_calls"]
    assert whole(tiny["", "Throttled"][0]) == throttled > 0


def test_a_counter_that_was_never_read_is_no_zero_in_the_flame_graph(page, show, tmp_path):
    with otf2.writer.open(str(tmp_path / "trace"), timer_resolution=10**9) as trace:
        define = trace.definitions
        member = define.metric_member("cycles", metric_mode=otf2.MetricMode.ACCUMULATED_START)
        define.metric_class([member], otf2.MetricOccurrence.SYNCHRONOUS_STRICT)
        process = define.location_group("Process", system_tree_parent=define.system_tree_node("n"))
        events = trace.event_writer("Thread", group=process)
        events.enter(0, define.region("work"))
        events.leave(9, define.region("work"))
    show(tmp_path / "trace")
    page.type("#flame-weight", "cycles")
    assert page.texts("#frames button") == ["All phases · –"]


def test_names_stay_text(page, show, record, tmp_path):
    show(record("names").rename(tmp_path / "<img src=y>"))
    assert set(table(page)) == {HOSTILE, "<!--<script>", "größe λ \u2028 \\xff", "w" * 4000,
                                "\"quoted\" & 'single' \\ ${name}\nsecond line"}
    choose(page, HOSTILE)
    assert HOSTILE in [title for title, *_ in tooltips(page, "#frames button:not(.root)")]
    page.type("#band-scroller", Keys.DOWN)
    assert page.text("#tooltip strong") == HOSTILE
    assert page.texts("img") == []


def test_every_thread_of_sixteen_ranks_is_in_sight(page, show, job):
    assert_agrees_with_report(page, show(job))
    bands = page.find("#bands").size
    assert bands["height"] == page.find("#band-extent").size["height"]
    for band in 0, 13, 31:
        page.perform(page.pointer_at("#bands", bands["width"] - 40,
                                     bands["height"] * (band + 0.3) / 32))
        rank, thread = divmod(band, 2)
        assert page.facts("#tooltip") == {
            "Thread": f"MPI Rank {rank} · Thread {thread}", "Start": "9.000000 ms",
            "Duration": "1.00 ms (1,000,000 ns)", "flops": f"{400 + 80 * rank:,},000"}


def test_the_timeline_follows_the_mouse(page, show, job):
    show(job)
    assert window(page) == [0, 10e6]
    page.click("#zoom-in")
    assert window(page) == [2.5e6, 7.5e6]
    page.perform(page.pointer_at("#bands", 800, 50).click_and_hold().move_by_offset(-200, 0)
                 .release())
    start, end = window(page)
    assert 3e6 < start < 4e6 and end - start == pytest.approx(5e6)
    page.control_wheel("#bands", -120)
    assert start < window(page)[0] and window(page)[1] < end
    page.click("#zoom-reset")
    page.perform(page.pointer_at("#bands", page.find("#bands").size["width"] - 40, 5)
                 .double_click())
    assert window(page) == pytest.approx([8.9e6, 10e6])

    # Every thread computes at the start of a step, and none at its end.
    width = page.find("#rates").size["width"]
    for x, rate in (width * 0.3, "64.0 G/s"), (width - 10, "0/s"):
        page.perform(page.pointer_at("#rates", x, 40))
        assert page.facts("#tooltip") == {"flops": rate}
    page.perform(page.pointer_at("#bands", 20, 8).click())
    page.perform(page.pointer_at("#rates", width * 0.3, 40))
    assert page.facts("#tooltip") == {"flops": "2.00 G/s"}


def test_the_keyboard_alone_will_do_in_a_narrow_dark_window(page, show, job):
    show(job, width=380, theme="dark")
    assert page.script("return document.documentElement.scrollWidth") <= 380
    assert page.find("body").value_of_css_property("background-color") == "rgba(15, 18, 23, 1)"

    page.tab_to("#table tbody button")
    page.press(Keys.DOWN)
    assert page.text("#chosen") == "compute"
    page.tab_to("#frames button")
    page.press(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert frames(page)["compute"] == 1
    page.press(Keys.ESCAPE)
    assert frames(page)["compute"] == pytest.approx(0.5)
    page.tab_to("#band-scroller")
    page.press(Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.DOWN)
    assert page.text("#tooltip strong") == "compute"
    assert page.facts("#tooltip")["Start"] == "2.000000 ms"
    page.press(Keys.ENTER)
    assert window(page) == pytest.approx([1.99e6, 2.21e6])
    page.press(Keys.ESCAPE)
    assert window(page) == [0, 10e6]


def test_many_calls_are_merged_and_none_is_lost(page, show, record):
    assert_agrees_with_report(page, show(record("tree", 400_000)))
    single, merged = calls_in_view(page)
    assert single > 1000 and merged > 200_000


def test_deep_recursion_is_cut_and_said(page, show, record):
    show(record("deep", 100_000))
    assert "Left out: 99,936 calls nested below" in page.text("#timeline-note")
    assert "Recurses 100,000 deep" in page.text("#depths figcaption")
    assert sum(whole(calls) for _, calls, _ in tooltips(page, "#depths rect")) == 100_000


def test_threads_past_the_limit_are_left_out_and_said(page, show, record):
    show(record("many-threads", 1100, events="none"))
    assert re.search("^1,024 bands.*Left out: 76 threads", page.text("#timeline-note"))
    assert table(page)["task"]["", "Calls"][0] == "1,100"


def test_phases_past_the_limit_are_left_out_and_said(page, show, record):
    trace = show(record("many-phases", 5000, events="task-clock,page-faults"))
    assert "2,000 costliest of 5,000 phases" in page.text("#table-note")
    assert "Left out: 1,000 call paths" in page.text("#flame-note")
    assert sum(calls_in_view(page)) == 15_000
    last = product.report(trace)["rows"][1999]["phase"]
    page.type("#search", last)
    assert last in table(page)
