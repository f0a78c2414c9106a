"""Our encoder and decoder of event files, held to libotf2."""

import errno
import random
import resource
import signal
import tarfile
from pathlib import Path

import otf2
import product
import pytest

CHUNK = 256 * 1024
SAMPLES = product.SOURCE / "tests/record/samples"


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    """One that libotf2 wrote, whose event file the tests replace."""
    monkeypatch.chdir(tmp_path)
    with otf2.writer.open("trace", timer_resolution=10**9, chunk_size_events=CHUNK) as trace:
        node = trace.definitions.system_tree_node("node")
        group = trace.definitions.location_group("process", system_tree_parent=node)
        trace.event_writer("thread", group=group).enter(0, trace.definitions.region("region"))


def codec(*arguments, **options):
    return product.run(product.BUILD / "tests/evt/codec", *arguments, **options).stdout.splitlines()


def read_by_libotf2(folder, location):
    *events, sought = codec("libotf2", folder, location) or [None]
    assert sought == (events[-1] if events else None)
    return events


@pytest.mark.parametrize("seed, count", enumerate([0, 1, 2, 100, 8000, 9000, 40_000, 40_001]))
def test_libotf2_and_our_decoder_read_back_what_was_given(seed, count):
    given = codec("write", "trace", seed, count, seed % 2)
    assert len(given) == count
    assert read_by_libotf2("trace", 0) == given
    assert codec("ours", "trace", 0) == given
    if count >= 40_000:
        assert Path("trace/traces/0.evt").stat().st_size > 5 * CHUNK
        assert all(f" {extreme} " in " ".join(given) for extreme in (0, 2**32 - 1, 2**64 - 1))


@pytest.mark.parametrize("seed", range(6))
def test_clock_offsets_are_applied_as_libotf2_applies_them(seed):
    def times(events):
        return [event.rpartition("@")[2] for event in events[:-1]]  # no clock gets to the last

    chance = random.Random(seed)
    given = codec("write", "trace", seed, 3000, 0)
    first, second = sorted(chance.sample(range(int(times(given)[-1])), 2))
    offset = [-1, 0, chance.randrange(-10**9, 10**9)][seed % 3]
    ours = codec("offsets", "trace", first, offset, second, offset + chance.randrange(-9999, 9999))
    assert times(ours) == times(read_by_libotf2("trace", 0)) != times(given)


@pytest.mark.parametrize("sample", ["trace-1", "summary-1", "spool-1", "spool-2-spans"])
def test_the_decoders_agree_on_the_stored_samples(sample):
    with tarfile.open(SAMPLES / f"{sample}.tar.gz") as packed:
        packed.extractall("sample")
    for spool in list(Path("sample").rglob("spool")):
        product.run(product.PPAML_TRACE, "recover", spool.parent)
    events = 0
    for path in Path("sample").rglob("*.evt"):
        ours = codec("ours", path.parents[1], path.stem)
        assert ours == read_by_libotf2(path.parents[1], path.stem)
        events += len(ours)
    assert events


@pytest.mark.parametrize("size", [19, 1000, CHUNK, CHUNK + 5, 2 * CHUNK + 1000])
def test_a_file_that_was_cut_short_is_corrupt(size):
    given = codec("write", "trace", 1, 20_000, 0)
    with open("trace/traces/0.evt", "r+b") as file:
        file.truncate(size)
    read = codec("ours", "trace", 0, status=1)
    assert read == given[:len(read)]


@pytest.mark.parametrize("spare_core", [0, 1])
def test_a_failure_of_any_write_is_reported(spare_core):
    codec("write", "trace", 1, 30_000, spare_core)
    size = Path("trace/traces/0.evt").stat().st_size
    for limit in [*range(0, size, CHUNK), size - 1]:
        def confine():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        codec("write", "trace", 1, 30_000, spare_core, status=errno.EFBIG, preexec_fn=confine)
