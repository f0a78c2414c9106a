"""From the table to one call on the page, and what could mislead on the way."""

import csv
import io
import re
import shlex
import signal
import sys

import pytest

import product
from browser import Keys
from looking import calls_in_view, choose, frames, nanoseconds, table, tooltips, whole, window

sys.path.append(str(product.SOURCE / "tests/analysis"))
from synthetic import Archive  # noqa: E402

MS = 10**6
DIED = ["unfinished", "uncounted", "end_known"]


def service(folder, requests):
    """Four calls a request."""
    product.run(product.BUILD / "tests/html/workload", "service", folder / "service", requests,
                env=product.environment(events="task-clock,page-faults"))
    return folder / "service"


def at_cursor(page):
    facts = page.facts("#tooltip")
    return (page.text("#tooltip strong"), round(nanoseconds(facts["Start"])),
            nanoseconds(facts["Duration"]), nanoseconds(facts["task-clock"]))


def walk_around_the_slowest(page, trace):
    choose(page, "request")
    page.click("#slowest button")
    name, start, ns, _ = slow = at_cursor(page)
    assert (name, ns) == ("request", product.rows_by_phase(trace)["request"]["max_ns"])
    rows = csv.DictReader(io.StringIO(product.ppaml_trace(
        "export", trace, f"--window={start - 20 * MS}ns:{start + int(ns) + MS}ns", "--to=csv",
        "-o-").stdout))
    exported = sorted(((row["phase"], int(row["start_ns"]), int(row["duration_ns"]),
                        int(row["task-clock"] or -1)) for row in rows),
                      key=lambda call: (call[1], -call[2]))
    place = exported.index(slow)
    page.press(Keys.DOWN, Keys.LEFT)
    children = [at_cursor(page)]
    for _ in range(2):
        page.press(Keys.RIGHT)
        children.append(at_cursor(page))
    assert children == exported[place + 1:place + 4]
    page.press(Keys.UP, Keys.LEFT)
    assert at_cursor(page) == exported[place - 4]


def test_a_slow_call_among_a_million(page, show, tmp_path):
    trace = show(service(tmp_path, 250_000))
    assert "Zoom in to see them singly" in page.text("#timeline-note")
    walk_around_the_slowest(page, trace)
    page.driver.back()
    page.settle()
    assert sum(calls_in_view(page)) == 10**6
    for _ in range(8):
        page.click("#zoom-in")
    page.type("#band-scroller", Keys.END)
    assert calls_in_view(page)[0] > 0 and calls_in_view(page)[1] == 0


def test_beyond_what_fits_the_slowest_and_the_end_stay(page, show, tmp_path):
    trace = show(service(tmp_path, 1_500_000))
    walk_around_the_slowest(page, trace)
    page.press(Keys.END)
    assert page.text("#tooltip strong") == "request"
    page.press(Keys.ESCAPE)
    page.press(Keys.HOME, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)
    assert "cannot hold all" in page.text("#timeline-note")
    page.press("+" * 6)
    if page.texts("#timeline-note code"):
        show(trace, *shlex.split(page.text("#timeline-note code"))[3:5])
    assert "cannot hold" not in page.text("#timeline-note") and sum(calls_in_view(page)) > 1000


def test_long_names_are_whole_and_told_apart(page, show, tmp_path):
    with Archive(tmp_path / "trace") as archive:
        thread = archive.thread()
        for i in range(2000):
            thread.call(3000 * i, 3001 * i + 1,
                        f"{'a::b<c>::' * 30}kernel{i}{'(int, char)' * 9}{i}.")
    show(tmp_path / "trace")
    shown = page.texts("#table tbody button")
    assert len(set(shown)) == len(shown) and "kernel1999" in shown[0]
    page.script("document.querySelector('#table-scroller').scrollTop = 700")
    page.click("#table th[scope=col]:nth-child(3) button")
    assert page.script("return document.querySelector('#table-scroller').scrollTop") == 0
    page.type("#search", "char)1234.", Keys.ENTER)
    assert [page.text("#chosen")] == list(table(page)) and "kernel1234" in page.text("#chosen")


def test_a_hung_call_is_listed_and_drawn_at_any_depth(page, show, tmp_path):
    with Archive(tmp_path / "trace") as archive:
        thread = archive.thread(process=archive.process(end="died"))
        for i in range(2100):
            thread.call(10 * i, 10 * i + 5, f"phase {i}")
        for phase in ["descend"] * 99 + ["hang"]:
            thread.enter(30_000, phase)
        for phase in ["hang"] + ["descend"] * 99:
            thread.leave(30_000, phase, marks=DIED)
    show(tmp_path / "trace")
    assert "main was in descend ×99 › hang, which never ended" in page.text("#whereabouts")
    page.type("#search", "hang", Keys.ENTER)
    assert "never ended" in page.text("#table tbody") and "never ended" in page.text("#histogram")
    page.click("#whereabouts button")
    assert page.text("#tooltip strong") == "hang"
    page.press(Keys.ESCAPE)
    assert sum(calls_in_view(page)) == 2200


@pytest.mark.parametrize("keep", ["summary", "1M"])
def test_a_killed_bounded_run_says_once_where_it_was(page, show, tmp_path, keep):
    product.run(product.BUILD / "tests/html/workload", "crash", tmp_path / "trace",
                env=product.environment(keep=keep), status=-signal.SIGKILL)
    show(tmp_path / "trace")
    assert re.fullmatch(r"[^;]* was in simulate › checkpoint, which never ended; "
                        r"it ran for at least [^;]*", page.text("#whereabouts"))


def test_a_window_says_what_it_clipped(page, show, tmp_path):
    with Archive(tmp_path / "trace") as archive:
        thread = archive.thread(process=archive.process(end="died"))
        thread.call(0, 300 * MS, "step")
        thread.call(300 * MS, 301 * MS, "step")
        thread.enter(400 * MS, "hang")
        thread.flush(400 * MS, 450 * MS)
        thread.leave(700 * MS, "hang", marks=DIED)
    show(tmp_path / "trace", "--window=200ms:")
    assert "it ran for 250 ms" in page.text("#whereabouts")
    choose(page, "step")
    assert "Its only whole call took 1.00 ms. Left out: 1 clipped call." in page.text("#histogram")
    show(tmp_path / "trace", "--window=600ms:")
    assert "it ran for at least 100 ms" in page.text("#whereabouts")


@pytest.fixture
def outliers(tmp_path):
    """Three calls of 50 ms among 20,000, and 98 of 1 ms."""
    with Archive(tmp_path / "trace", ["faults"]) as archive:
        thread, now = archive.thread(), 0
        for i in range(20_000):
            ns = 50 * MS + i if i % 7000 == 3000 else MS if i < 98 else 10_000 + i % 50
            thread.enter(now, "step", [124_143 * i])
            thread.leave(now := now + ns, "step", [124_143 * (i + 1)])
    return tmp_path / "trace"


def test_outliers_stand_out_and_lead_to_their_calls(page, show, outliers):
    show(outliers)
    assert [calls for _, calls in tooltips(page, "#histogram rect")][-2:] == ["98", "3"]
    many, few = page.script("""return [...document.querySelectorAll("#histogram rect")].slice(-2)
        .map(column => column.height.baseVal.value)""")
    assert 20 < few < many - 20
    assert "the maximum is 50.0 ms" in page.text("#histogram figcaption")
    assert len(page.texts("#slowest li")) == 5 and "slowest of step" in page.text("#legend")
    page.click("#histogram rect:last-of-type")
    facts = page.facts("#tooltip")
    assert (facts["Duration"], facts["faults"]) == ("50.0 ms (50,017,000 ns)", "124,143")

    start = nanoseconds(facts["Start"])
    page.perform(page.pointer_at("#rates", 700, 40))
    title = re.fullmatch("Mean from (.*) to (.*)", page.text("#tooltip strong"))
    assert list(map(nanoseconds, title.groups())) == pytest.approx([start, start + 50 * MS],
                                                                   abs=MS / 5)


def test_a_chart_is_one_tab_stop_and_answers_a_tap(page, show, outliers):
    show(outliers, width=390)
    page.tab_to("#histogram svg")
    page.press(Keys.END)
    assert page.facts("#tooltip") == {"Calls": "3"}
    page.press(Keys.TAB)
    assert page.script("return document.activeElement.matches('#slowest button')")
    for selector, y, label in ("#histogram svg", 100, "Calls"), ("#rates", 50, "faults"), (
            "#frames", 35, "Calls"), ("#bands", 8, "Thread"):
        page.tap(selector, 150, y)
        assert page.find("#tooltip").is_displayed() and label in page.facts("#tooltip"), selector


def test_the_address_keeps_the_search_the_theme_and_the_view(page, show, outliers):
    show(outliers)
    page.type("#search", "nothing")
    page.click("#theme")
    page.click("#zoom-in")
    page.click("nav a")
    view = window(page)
    for go in page.driver.refresh, lambda: (page.driver.get("about:blank"), page.driver.back()):
        go()
        page.wait_for_page()
        assert page.find("#search").get_attribute("value") == "nothing" and table(page) == {}
        assert page.text("#theme") == "Light" and window(page) == view
    page.driver.get_log("performance")


def test_the_size_chart_has_a_choice_of_metric(page, show, tmp_path):
    with Archive(tmp_path / "trace", ["task-clock"]) as archive:
        thread, now, busy = archive.thread(), 0, 0
        for power in range(4, 16):
            thread.enter(now, "sort", [busy], size=2**power)
            now, busy = now + 100 * 2**power + power % 2 * 10**8, busy + 100 * 2**power
            thread.leave(now, "sort", [busy])
    show(tmp_path / "trace")
    assert re.match("No clear model.*task-clock has one", page.text("#scaling figcaption"))
    assert page.texts("#scaling .curve") == []
    page.type("#scaling-metric", "task")
    assert "O(n)" in page.text("#scaling figcaption") and page.texts("#scaling .curve")


def test_frames_name_both_figures_and_narrow_ones_can_be_reached(page, show, tmp_path):
    with Archive(tmp_path / "trace") as archive:
        thread = archive.thread()
        for at, phase in enumerate(["even", "odd", "even"]):
            thread.enter(at * MS, phase)
        for at, phase in enumerate(["even", "odd", "even"]):
            thread.leave((3 + at) * MS, phase)
        for i in range(40):
            thread.call(6 * MS + 2000 * i, 6 * MS + 2000 * i + 1001, f"tiny {i}")
    show(tmp_path / "trace")
    tooltips(page, "#frames [aria-label^=odd]")
    facts = page.facts("#tooltip")
    assert (nanoseconds(facts["Width: in this frame and below it"]),
            nanoseconds(facts["Inclusive time, from start to stop"])) == (2 * MS, 3 * MS)
    assert "Too narrow to draw: 40 frames" in page.text("#flame-note")
    page.click("#frames [aria-label^='40 narrow']")
    assert frames(page)["tiny 7"] == pytest.approx(1 / 40)
    assert tooltips(page, "#frames [aria-label^='tiny 7']")[0][2] == "1.00 µs (1,001 ns)"


def test_keys_keep_the_moment_and_the_view_follows(page, show, tmp_path):
    with Archive(tmp_path / "trace") as archive:
        for rank in range(32):
            thread = archive.thread(process=archive.process(f"Rank {rank}", rank=rank))
            for start in range(0, 10**5, 1000 * (rank % 7 + 1)):
                thread.call(start, start + 1000 * (rank % 7 + 1), "step")
    show(tmp_path / "trace", height=500)
    assert table(page)["step"]["Across ranks", "Slowest"][0] == "6"
    page.type("#band-scroller", Keys.DOWN, Keys.ENTER, *[Keys.RIGHT] * 50)
    for rank in range(1, 32):
        page.press(Keys.DOWN)
        facts, length = page.facts("#tooltip"), 1000 * (rank % 7 + 1)
        assert nanoseconds(facts["Start"]) == pytest.approx(50_500 // length * length)
    assert window(page)[0] < 50_500 < window(page)[1]
    assert page.script(
        "return document.querySelector('#bands').getBoundingClientRect().bottom") < 500
    page.press(Keys.HOME)
    assert page.facts("#tooltip")["Start"] == "0 ns" and window(page)[0] < 4000


def test_spans_values_marks_tags_and_pauses(page, show, tmp_path):
    words = ("tag=size=9 span=job=0 span=job=1 begin=a value=residual=0.25 mark=halfway use=d "
             "pause begin=b sleep=5 end=b resume begin=b end=b end=a span_end=0 span_end=1").split()
    for keep in "summary", "all":
        product.run(product.BUILD / "tests/named/words", *words,
                    env=product.environment(output=tmp_path / keep, keep=keep))
        show(tmp_path / keep)
        assert page.facts("#facts")["Tags"] == "size=9" and "job spans" in page.texts("tbody th")
        assert whole(table(page)["job"]["", "Calls"][0]) == 2
        assert ("only totals" in page.text("#timeline")) == (keep == "summary")
    assert page.text("#timeline-note").startswith("2 bands")
    assert "paused" in page.texts("#legend li")
    page.perform(page.pointer_at("#values", 500, 50))
    assert page.facts("#tooltip")["Value"] == "0.25"
    assert any(page.perform(page.pointer_at("#marks", x, 9)) or "halfway" in page.text("#tooltip")
               for x in range(60, 1200, 10))
