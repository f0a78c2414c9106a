"""`waits`, on traces that libotf2 or Score-P wrote."""

import collections
import json

import otf2
import pytest
from otf2 import events

import product


def waits(trace, *options):
    rows = json.loads(product.ppaml_trace("waits", trace, "--format", "json", *options).stdout)
    return {(row["call"], row["rank"], row["waited_for"]): (row["wait_ns"], row["count"])
            for row in rows["rows"]}


def ping_pong_waits(trace):
    """Two ranks and blocking calls: a call waits from its start until its partner's."""
    calls, began, message = collections.defaultdict(list), {}, {}
    with otf2.reader.open(str(trace / "traces.otf2")) as reader:
        ns = 1e9 / reader.timer_resolution
        ranks = {location: rank for rank, location in enumerate(reader.definitions.locations)}
        for location, event in reader.events:
            if isinstance(event, events.Enter):
                began[location] = event.time
            elif isinstance(event, (events.MpiSend, events.MpiRecv)):
                message[location] = event
            elif isinstance(event, events.Leave) and message.pop(location, None):
                calls[event.region.name, ranks[location]].append((began[location], event.time))
    found = {}
    for (call, rank), own in calls.items():
        partners = calls["MPI_Send" if call == "MPI_Recv" else "MPI_Recv", 1 - rank]
        found[call, rank, 1 - rank] = [
            ns * (theirs - start) for (start, end), (theirs, _) in zip(own, partners)
            if start < theirs < end]
    return {key: (pytest.approx(sum(each), abs=2 * len(each)), len(each))
            for key, each in found.items() if each}


@pytest.mark.parametrize("name", ["pipit-pingpong", "pipit-pingpong-papi"])
def test_score_ps_ping_pong(name):
    trace = product.need_shared(f"traces/{name}")
    assert waits(trace) == ping_pong_waits(trace) != {}


@pytest.fixture
def job(tmp_path):
    """Three ranks. Rank 0 posts two receives, and waits for the second first."""
    with otf2.writer.open(str(tmp_path / "job"), timer_resolution=10**9) as trace:
        define = trace.definitions
        node = define.system_tree_node("node")
        ranks = [trace.event_writer("Thread", group=define.location_group(
            f"MPI Rank {rank}", system_tree_parent=node)) for rank in range(3)]
        members = list(define.locations)
        define.group("", otf2.GroupType.COMM_LOCATIONS, otf2.Paradigm.MPI, members=members)
        world = define.comm("world", define.group("all", otf2.GroupType.COMM_GROUP,
                                                  otf2.Paradigm.MPI, members=members))

        def call(rank, name, start, end, at_start=None, at_end=None):
            region = define.region(name, paradigm=otf2.Paradigm.MPI)
            ranks[rank].enter(start, region)
            for time, event in (start, at_start), (end, at_end):
                if event:
                    ranks[rank](event[0](time, *event[1:]))
            ranks[rank].leave(end, region)

        for request in 1, 2:
            call(0, "MPI_Irecv", 10 * request, 10 * request + 1, (events.MpiIrecvRequest, request))
        call(0, "MPI_Wait", 100, 910, at_end=(events.MpiIrecv, 1, world, 0, 8, 2))
        call(0, "MPI_Wait", 920, 930, at_end=(events.MpiIrecv, 1, world, 0, 8, 1))
        for start in 300, 900:
            call(1, "MPI_Send", start, start + 5, (events.MpiSend, 0, world, 0, 8))
        for rank, start in enumerate([1000, 1200, 2000]):
            call(rank, "MPI_Barrier", start, 2010, (events.MpiCollectiveBegin,),
                 (events.MpiCollectiveEnd, otf2.CollectiveOp.BARRIER, world, 2**32 - 1, 0, 0))
        call(0, "MPI_Wait", 3000, 3000 + 2 * 10**8)  # as for MPI_Iallreduce
        call(1, "MPI_Recv", 3000, 3000 + 10**8, at_end=(events.MpiRecv, 2, world, 0, 8))
        call(2, "MPI_Finalize", 3000, 10**9)
        call(0, "MPI_Send", 4 * 10**8, 45 * 10**7, (events.MpiSend, 1, world, 7, 8))
        call(1, "MPI_Recv", 4 * 10**8, 45 * 10**7, at_end=(events.MpiRecv, 0, world, 7, 8))
    return tmp_path / "job"


def test_receives_are_matched_in_the_order_of_their_posting(job):
    assert waits(job) == {("MPI_Wait", 0, 1): (800, 1), ("MPI_Barrier", 0, 2): (1000, 1),
                          ("MPI_Barrier", 1, 2): (800, 1)}


def test_the_longest_and_a_window(job):
    assert waits(job, "--top", 1) == {("MPI_Barrier", 0, 2): (1000, 1)}
    assert waits(job, "--window", "1490ns:") == {("MPI_Barrier", rank, 2): (500, 1)
                                                 for rank in (0, 1)}
    assert "Only the window" in product.ppaml_trace("waits", job, "--window", "1490ns:").stdout


def test_time_in_calls_with_no_known_partner_is_told(job):
    def notes(*options):
        return " ".join(product.ppaml_trace("waits", job, *options).stdout.split())

    assert "Another 0.3 s, most of all in MPI_Wait," in notes()
    assert "Calls took 0.1 s more after their known partners had come" in notes()
    assert "Another 0.1 s" in notes("--window", ":50ms")
    assert "Another" not in notes("--window", ":2500ns")


def test_a_trace_without_messages_names_the_option(tmp_path):
    product.run(product.BUILD / "tests/analysis/workload", tmp_path / "plain", "fib", 10)
    assert "record with --mpi" in product.ppaml_trace("waits", tmp_path / "plain", status=2).stderr
