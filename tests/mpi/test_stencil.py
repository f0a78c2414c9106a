"""The example on 16 ranks of 2 threads, by both routes."""

import re
import statistics

import pytest

import jobs
import otf2_print
import product
from archives import calls_by_process, of_ranks

RANKS, THREADS, STEPS = 16, 2, 8


@pytest.fixture(scope="module", params=["stencil", "plain-stencil"])
def trace(request, mpi, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stencil")
    command = [*mpi.launch(RANKS), mpi.program(request.param), "heat", STEPS]
    if request.param == "plain-stencil" and not mpi.is_open_mpi:
        command = [product.PPAML_TRACE, "record", "-o", "heat", "--", *command]
    stderr = jobs.run(folder, *command, events="task-clock").stderr
    assert "ppamltracer" not in stderr
    assert [path.name for path in folder.glob("heat*")] == ["heat"]
    return folder / "heat"


def test_call_counts_are_exact(trace):
    each = {"step": STEPS, "exchange": STEPS, "relax": THREADS * STEPS, "reduce": STEPS}
    assert calls_by_process(trace) == of_ranks({rank: each for rank in range(RANKS)})
    enters = otf2_print.Tally(trace).enters_at
    assert [enters[thread, "relax"] for thread in range(RANKS * THREADS)] == (
        [STEPS] * RANKS * THREADS)
    product.ppaml_trace("check", trace)


def test_the_report_shows_the_imbalance(trace):
    """By CPU time, since the ranks outnumber the cores. Rank 1 has four times the rows."""
    cost = {row["process"]: row["counters"]["task-clock"]["inclusive"]
            for row in product.report(trace, "--by", "process", "--phase", "relax")["rows"]}
    assert len(cost) == RANKS
    assert cost["MPI Rank 1"] > 2 * statistics.median(cost.values())


def test_vite_shows_every_rank(trace):
    product.need_program("vite", "vite")
    picture = trace.parent / "vite.svg"
    product.run("vite", trace / "traces.otf2", "-e", picture)
    svg = picture.read_text()
    for rank in range(RANKS):
        assert f"MPI Rank {rank}" in svg
    assert svg.count("<rect") > RANKS * THREADS * STEPS


def test_the_page_has_a_lane_for_every_thread(trace):
    page = trace.parent / "page.html"
    product.ppaml_trace("html", trace, "-o", page)
    assert re.findall(r'{"process":"([^"]*)","thread":', page.read_text()) == [
        f"MPI Rank {rank}" for rank in range(RANKS) for _ in range(THREADS)]
