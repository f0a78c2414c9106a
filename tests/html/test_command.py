"""`ppaml-trace html` as a command, and the bounds of what it writes. No browser is needed."""

import json
import re
import resource
import signal

import otf2
import pytest

import product

WORKLOAD = product.BUILD / "tests/html/workload"


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    base = tmp_path_factory.mktemp("command") / "trace"
    product.run(WORKLOAD, "tree", base, 100)
    return base


def data_of(trace):
    page = trace.with_suffix(".html")
    product.ppaml_trace("html", trace, "-o", page)
    return json.loads(re.search(r'type="application/json">(.*?)</script>',
                                page.read_text(encoding="utf-8"), re.S)[1])


def write_trace(folder, moves):
    """One move a nanosecond: "+a" starts the phase a, and "-a" stops it."""
    with otf2.writer.open(str(folder), timer_resolution=10**9) as trace:
        define = trace.definitions
        process = define.location_group("Process", system_tree_parent=define.system_tree_node("n"))
        events = trace.event_writer("Thread", group=process)
        for time, move in enumerate(moves):
            (events.enter if move[0] == "+" else events.leave)(time, define.region(move[1:]))
    return folder


def fill_the_disk_early():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))


def test_it_needs_an_output(trace):
    assert "-o FILE" in product.ppaml_trace("html", trace, status=2).stderr


def test_a_missing_folder_is_named(trace, tmp_path):
    result = product.ppaml_trace("html", trace, "-o", tmp_path / "absent/run.html", status=2)
    assert "absent/run.html" in result.stderr


def test_a_failure_leaves_the_earlier_page_alone(trace, tmp_path):
    page = tmp_path / "run.html"
    page.write_text("earlier")
    product.ppaml_trace("html", tmp_path / "no trace", "-o", page, status=2)
    product.ppaml_trace("html", trace, "-o", page, status=2, preexec_fn=fill_the_disk_early)
    assert page.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [page]


def test_a_call_that_outlasts_its_caller_takes_a_free_row(tmp_path):
    data = data_of(write_trace(tmp_path / "trace", "+a +b -a +c -c -b".split()))
    names = [phase["name"] for phase in data["phases"]]
    rows = [[(names[phase], gap, span) for gap, span, _, phase, *_ in row]
            for row in data["bands"][0]["rows"]]
    assert rows == [[("a", 0, 2)], [("c", 3, 1)], [("b", 1, 4)]]


def test_the_overhead_holds_the_calls_inside_one_that_outlasts_its_caller(tmp_path):
    product.run(WORKLOAD, "outlast", tmp_path / "trace", 1000)
    run = data_of(tmp_path / "trace")["run"]
    # Of the 1,002 calls' starts and stops, only the first start is outside every phase.
    assert run["overhead"] == pytest.approx((2 * 1002 - 1) * run["transition"], abs=1)


def test_paths_past_the_longest_still_widen_their_callers(tmp_path):
    moves = [f"+{i}" for i in range(150)] + [f"-{i}" for i in reversed(range(150))]
    data = data_of(write_trace(tmp_path / "trace", moves))
    assert data["pathsLeftOut"] == 50
    assert [(parent, widths) for parent, *_, widths in data["paths"]] == [
        (i - 1, [299 - 2 * i]) for i in range(100)]


def test_a_quiet_process_keeps_its_band_beside_a_crowd(tmp_path):
    # Without a counter, the second process's one thread has the fewest events of all.
    script = '"$0" many-threads unused 1030 && PPAMLTRACER_EVENTS=none "$0" tree unused 1'
    product.ppaml_trace("record", "-o", tmp_path / "trace", "-e", "task-clock", "--",
                        "sh", "-c", script, WORKLOAD, cwd=tmp_path)
    data = data_of(tmp_path / "trace")
    assert (len(data["bands"]), data["bandsLeftOut"]) == (1024, 7)
    assert data["bands"][-1]["process"] == "Process 1"


def test_merging_keeps_each_counter_s_total(tmp_path):
    product.run(WORKLOAD, "tree", tmp_path / "trace", 200_000,
                env=product.environment(events="task-clock"))
    row, = product.report(tmp_path / "trace")["rows"]
    band, = data_of(tmp_path / "trace")["bands"]
    assert band["grain"] > 0
    assert sum(counts[0] for _, _, counts in band["stretches"]) == (
        row["counters"]["task-clock"]["inclusive"])
