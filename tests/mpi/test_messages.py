"""record --mpi, and `waits` on what it records."""

import collections
import json
import re
import shutil

import otf2
import pytest
from otf2 import events

import jobs
import product
from archives import calls_by_process, properties

PROGRAMS = product.SOURCE / "tests/automatic/programs"
RANKS = 4


def build(mpi, folder, source, *flags):
    compiler = mpi.compiler("mpicc" if source.endswith(".c") else "mpifort")
    product.run(compiler, "-g", PROGRAMS / source, "-o", "program", *flags, cwd=folder)
    return folder / "program"


@pytest.fixture(scope="module")
def program(mpi, tmp_path_factory):
    return build(mpi, tmp_path_factory.mktemp("messages"), "messages.c", "-finstrument-functions")


def record(mpi, folder, options, *command, hosts=1, **more):
    return jobs.run(folder, product.PPAML_TRACE, "record", mpi.record_option, *options, "--",
                    *mpi.launch(RANKS, hosts), *command, hosts=hosts, **more)


def tally(folder):
    """The program's own: how often each (sender, receiver, tag, bytes) was sent."""
    return collections.Counter(
        (rank, *map(int, line.split()))
        for rank in range(RANKS) for line in (folder / f"sent.{rank}").read_text().splitlines())


def read_events(anchor):
    """(rank, event) pairs, and what turns a communicator's rank into the world's."""
    with otf2.reader.open(str(anchor)) as reader:
        [world] = [group.members for group in reader.definitions.groups
                   if group.group_type == otf2.GroupType.COMM_LOCATIONS]
        rank_of = {location.group: rank for rank, location in enumerate(world)}
        return ([(rank_of[location.group], event) for location, event in reader.events],
                lambda event, rank: rank_of[event.communicator.group.members[rank].group])


def messages(anchor):
    """As `tally`, from the sends and from the receives."""
    sent, received = collections.Counter(), collections.Counter()
    recorded, in_world = read_events(anchor)
    for rank, event in recorded:
        if isinstance(event, (events.MpiSend, events.MpiIsend)):
            sent[rank, in_world(event, event.receiver), event.msg_tag, event.msg_length] += 1
        if isinstance(event, (events.MpiRecv, events.MpiIrecv)):
            received[in_world(event, event.sender), rank, event.msg_tag, event.msg_length] += 1
    return sent, received


def check_messages(folder):
    anchor = folder / "trace/traces.otf2"
    assert product.run("otf2-print", "-Werror", "--silent", anchor).stderr == ""
    assert messages(anchor) == (tally(folder), tally(folder))


@pytest.fixture(scope="module")
def every_way(mpi, program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("all")
    record(mpi, folder, ["--functions"], program, "all", hosts=2)
    return folder


def test_messages_equal_the_programs_tally_on_two_hosts(every_way):
    check_messages(every_way)


def test_each_request_ends_once(every_way):
    begun, ended = collections.Counter(), collections.Counter()
    for rank, event in read_events(every_way / "trace/traces.otf2")[0]:
        if isinstance(event, (events.MpiIsend, events.MpiIrecvRequest)):
            begun[rank, event.request_id] += 1
        if isinstance(event, (events.MpiIsendComplete, events.MpiIrecv,
                              events.MpiRequestCancelled)):
            ended[rank, event.request_id] += 1
    assert begun == ended and set(begun.values()) == {1}


def test_main_ends_in_the_trace_and_clocks_are_measured(every_way):
    assert properties(every_way / "trace")["CLOCK_ALIGNMENT"] == "measured"
    rows = product.rows_by_phase(every_way / "trace")
    assert (rows["main"]["calls"], rows["main"]["at_least"]) == (RANKS, False)
    assert rows["MPI_Finalize"]["calls"] == RANKS


def test_collectives(every_way):
    ends = [(rank, str(event.collective_op).split(".")[1], event.root, event.size_sent,
             event.size_received)
            for rank, event in read_events(every_way / "trace/traces.otf2")[0]
            if isinstance(event, events.MpiCollectiveEnd)]
    none = 2**32 - 1
    assert [end[1:] for end in ends if end[0] == 3][-7:] == [
        ("BARRIER", none, 0, 0), ("BCAST", 1, 0, 12), ("REDUCE", 2, 20, 0),
        ("ALLREDUCE", none, 28, 28), ("GATHER", 3, 8, 32), ("SCATTER", 0, 0, 16),
        ("ALLTOALL", none, 96, 96)]


def test_calls_have_their_bytes_in_a_summary_too(mpi, program, tmp_path):
    record(mpi, tmp_path, ["--keep", "summary"], program, "plain")
    sizes = {phase: row["size_total"]
             for phase, row in product.rows_by_phase(tmp_path / "trace").items()}
    first = sum(size for _, _, tag, size in tally(tmp_path) if tag == 1)
    assert sizes["MPI_Send"] == sizes["MPI_Recv"] == first
    assert sizes["MPI_Isend"] == sum(size for *_, size in tally(tmp_path)) - first


def test_messages_survive_sigkill(mpi, program, tmp_path):
    assert record(mpi, tmp_path, [], program, "killed", status=None).returncode
    check_messages(tmp_path)


@pytest.mark.parametrize("flags", [["-DWITH_MODULE"], ["-fallow-argument-mismatch"]],
                         ids=["use mpi", "mpif.h"])
def test_fortran(mpi, tmp_path, flags):
    record(mpi, tmp_path, [], build(mpi, tmp_path, "messages.F90", *flags))
    check_messages(tmp_path)
    assert calls_by_process(tmp_path / "trace")["MPI Rank 1"] == {
        f"MPI_{name}": calls for name, calls in dict(
            Init=1, Irecv=3, Send=1, Wait=1, Isend=2, Waitall=1, Waitany=2, Comm_split=1,
            Sendrecv=1, Allreduce=1, Finalize=1).items()}


def test_messages_equal_eztraces(mpi, tmp_path):
    if not shutil.which("eztrace"):
        pytest.skip("needs eztrace (Debian: eztrace)")
    program = build(mpi, tmp_path, "messages.c")
    record(mpi, tmp_path, [], program, "plain")
    jobs.run(tmp_path, *mpi.launch(RANKS), "eztrace", "-t",
             "openmpi" if mpi.is_open_mpi else "mpich", program, "plain")

    def sends(anchor):
        return sorted(re.findall(r"(?m)^MPI_I?SEND .*?Receiver: (\d+).*Tag: (\d+), Length: (\d+)",
                                 product.run("otf2-print", anchor).stdout))

    theirs = sends(tmp_path / "program_trace/eztrace_log.otf2")
    assert len(theirs) == 3 * RANKS and sends(tmp_path / "trace/traces.otf2") == theirs


def test_the_library_for_another_mpi_leaves_the_program_alone(mpi, program, tmp_path):
    other = jobs.OWN if mpi.is_other else jobs.OTHER
    if jobs.obstacle(other):
        pytest.skip(jobs.obstacle(other))
    result = jobs.run(tmp_path, product.PPAML_TRACE, "record", other.record_option, "--",
                      *mpi.launch(RANKS), program, "plain")
    assert "not tracing MPI" in result.stderr and len(tally(tmp_path)) == 3 * RANKS


@pytest.mark.parametrize("own", [["-x", "MINE"], ["--mca", "mca_base_env_list", "MINE"], []])
def test_open_mpi_still_passes_the_users_variables(tmp_path, own):
    mpi = next((each for each in (jobs.OWN, jobs.OTHER)
                if not jobs.obstacle(each) and each.is_open_mpi), None)
    if not mpi:
        pytest.skip("needs Open MPI (Debian: libopenmpi-dev)")
    listed = [] if own else ["OMPI_MCA_mca_base_env_list=MINE"]
    result = jobs.run(tmp_path, "env", "MINE=1", *listed, product.PPAML_TRACE, "record",
                      "-e", "none", "--", *mpi.launch(2, 2), *own,
                      "sh", "-c", "echo $MINE $PPAMLTRACER_EVENTS", hosts=2)
    assert result.stdout.splitlines() == ["1 none"] * 2


# The function of delays.c, its MPI call, the ranks that wait, and the rank that they wait for.
DELAYS = [("late_sender", "MPI_Recv", [0], 1), ("late_receiver", "MPI_Ssend", [2], 3),
          ("wildcards", "MPI_Waitall", [0], 2), ("split_message", "MPI_Recv", [1], 3),
          ("split_collective", "MPI_Allreduce", [2], 0), ("late_root", "MPI_Bcast", [0, 1, 3], 2)]


def test_planted_delays(mpi, tmp_path):
    record(mpi, tmp_path, ["--functions"],
           build(mpi, tmp_path, "delays.c", "-finstrument-functions"))
    came = [dict(line.split() for line in (tmp_path / f"came.{rank}").read_text().splitlines())
            for rank in range(RANKS)]
    expected = {(f"main/{function}", call, rank, late):
                int(came[late][function]) - int(came[rank][function])
                for function, call, ranks, late in DELAYS for rank in ranks}
    rows = json.loads(product.ppaml_trace("waits", tmp_path / "trace", "--format", "json").stdout)
    found = {(row["phase"], row["call"], row["rank"], row["waited_for"]): row["wait_ns"]
             for row in rows["rows"]
             if row["wait_ns"] > 200e6 and row["call"] not in ("MPI_Barrier", "MPI_Comm_split")}
    assert found == pytest.approx(expected, rel=0.1)


def test_a_marked_phase_is_no_mpi_call_whatever_its_name(mpi, tmp_path):
    libraries = product.BUILD / ".libs"
    record(mpi, tmp_path, [], build(mpi, tmp_path, "marked_calls.c", f"-I{product.SOURCE}/include",
                                    f"-L{libraries}", "-lppamltracer", f"-Wl,-rpath,{libraries}"))
    calls = {row["path"]: row["calls"]
             for row in product.report(tmp_path / "trace", "--by", "path")["rows"]}
    assert calls["MPI_Barrier"] == calls["MPI_Barrier/MPI_Barrier (automatic)"] == RANKS
    assert "Another" not in product.ppaml_trace("waits", tmp_path / "trace").stdout


def test_a_hybrid_program_with_its_own_tracer_has_one_tree(mpi, tmp_path):
    record(mpi, tmp_path, ["--openmp"], mpi.program("stencil"), "heat", 5)
    calls = {row["path"]: row["calls"]
             for row in product.report(tmp_path / "trace", "--by", "path")["rows"]}
    assert calls["step/exchange/MPI_Sendrecv"] == 2 * 5 * RANKS
    assert calls["MPI_Finalize"] == RANKS
    assert [count for path, count in calls.items()
            if re.fullmatch(r"(step/)?omp parallel [^/]*/relax", path)] == [5 * RANKS] * 2
