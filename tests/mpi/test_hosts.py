"""Two hosts. Beta's monotonic clock is 5 s ahead and runs fast, and its wall clock is 3 s ahead."""

import collections
import itertools
import re

import otf2
import pytest

import jobs
import product
from archives import calls_by_process, definitions, is_complete, of_ranks, properties

RANKS, BARRIERS = 4, 12
WORK = [f"barriers={BARRIERS}", "done"]


@pytest.fixture(scope="module")
def folder(mpi, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    _, results = jobs.scenario(
        mpi, folder, RANKS,
        "init=measured", *WORK,
        "0:set=PPAMLTRACER_ENABLE=off", "init=first-off", *WORK, "set=PPAMLTRACER_ENABLE=on",
        "set=PPAMLTRACER_RUN_ID=1", "plain=plain", *WORK,
        "init=undone", f"barriers={BARRIERS}",
        "init=two-leaders", "call=first", "comm=reversed", "init=two-leaders", "call=second",
        hosts=2)
    assert results == [[(0, "")] * 9] * RANKS
    return folder


Rank = collections.namedtuple("Rank", "host error_ns enters leaves")


def read_ranks(trace):
    errors = dict(re.findall(r'Group: "([^"]*)".*"ppaml::clock_error_ns".*Value: (\d+)',
                             definitions(trace)))
    with otf2.reader.open(str(trace / "traces.otf2")) as reader:
        ranks = {group.name: Rank(group.system_tree_parent.name, int(errors.get(group.name, 0)),
                                  [], []) for group in reader.definitions.location_groups}
        for location, event in reader.events:
            if isinstance(event, otf2.events.Enter):
                ranks[location.group.name].enters.append(event.time)
            elif isinstance(event, otf2.events.Leave):
                ranks[location.group.name].leaves.append(event.time)
    assert all(len(rank.leaves) == BARRIERS for rank in ranks.values())
    return list(ranks.values())


def earliest_leave_ns(ranks):
    """By how much a rank leaves a barrier before another enters it, beyond the stated errors. Ranks
    of one host get no allowance."""
    return max(entered - left - (a.error_ns + b.error_ns) * (a.host != b.host)
               for a, b in itertools.permutations(ranks, 2)
               for left, entered in zip(a.leaves, b.enters))


@pytest.mark.parametrize("name", ["measured", "first-off"])
def test_no_rank_leaves_a_barrier_before_another_enters(folder, name):
    ranks = read_ranks(folder / name)
    assert properties(folder / name)["CLOCK_ALIGNMENT"] == "measured"
    assert earliest_leave_ns(ranks) <= 0
    for rank in ranks:
        assert rank.error_ns == 0 if rank.host == "alpha" else 0 < rank.error_ns < 100e6


def test_a_job_that_never_got_to_done_keeps_the_offset_from_init(folder):
    product.ppaml_trace("recover", folder / "undone")
    ranks = read_ranks(folder / "undone")
    drift_ns = (ranks[0].leaves[-1] - ranks[0].enters[0] + 1e9) / 200
    assert earliest_leave_ns(ranks) <= drift_ns


def has_offsets(trace):
    return "CLOCK_OFFSET" in product.run("otf2-print", "-C", trace / "traces.otf2").stdout


def test_communicators_led_from_different_hosts_go_by_wall_time(folder):
    trace = folder / "two-leaders"
    product.ppaml_trace("recover", trace)
    assert has_offsets(folder / "measured") and not has_offsets(trace)
    assert properties(trace)["CLOCK_ALIGNMENT"] == "wall time"


def test_the_plain_route_goes_by_wall_time_and_says_so(folder):
    assert properties(folder / "plain")["CLOCK_ALIGNMENT"] == "wall time"
    assert 2.9e9 < earliest_leave_ns(read_ranks(folder / "plain")) < 3.1e9


@pytest.mark.parametrize("name", ["measured", "plain"])
def test_ranks_are_grouped_by_host(folder, name):
    assert calls_by_process(folder / name) == of_ranks(
        {rank: {"barrier": BARRIERS} for rank in range(RANKS)})
    assert [rank.host for rank in read_ranks(folder / name)] == ["alpha", "alpha", "beta", "beta"]
    assert is_complete(folder / name)
