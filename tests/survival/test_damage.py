"""A spool that is cut short or corrupt gives every intact block before the damage."""

import os
import struct
from pathlib import Path

import product
import pytest
from driving import KILLED, contents, drive, recover, running
from reading import Trace, transitions

BLOCK_HEADER = struct.Struct("=IIII24x")
BUFFER_HEADER_BYTES = 96
# From doc/spool-format.md: the numbers that follow a code, and the length of a fixed record.
NUMBERS_AFTER = {0xF0: 2, 0xF1: 2, 0xF3: 1, 0xF8: 4}
CHECKPOINT = 0xC5
MADE = 120000


def transitions_in(records):
    count = at = 0
    while at < len(records):
        code = records[at]
        count += code <= 0xC2 or code in (0xF0, 0xF1)
        if code == CHECKPOINT:
            at += 3 + int.from_bytes(records[at + 1:at + 3], "little") // 8
        elif code <= 0xC2:
            at += 8 if code >= 0xC0 else 4 if code >= 0x80 or code & 1 else 2
        else:
            at += 1
            for _ in range(NUMBERS_AFTER[code]):
                at += 1 + records[at] % 8
    return count


def spool_file(suffix):
    path, = Path("trace/spool").glob("*" + suffix)
    return path


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x55
    path.write_bytes(data)


@pytest.fixture
def blocks():
    """Of a dead run: where each block begins, and the transitions before it; then the end."""
    drive(f"init=trace repeat={MADE // 2} +a -a end kill", status=KILLED, events="none")
    data, bounds = spool_file(".blocks").read_bytes(), [(0, 0)]
    while bounds[-1][0] < len(data):
        at, count = bounds[-1]
        start = at + BLOCK_HEADER.size
        end = start + BLOCK_HEADER.unpack_from(data, at)[2]
        bounds.append((end, count + transitions_in(data[start:end])))
    assert len(bounds) > 3
    return bounds


def assert_recovers(expected, words):
    spool = contents("trace/spool")
    message = recover().stderr
    assert "damaged" in message and words in message
    assert transitions() == expected
    assert not Trace(events=False).complete
    assert spool.items() <= contents("trace/spool.damaged").items()
    assert words in product.ppaml_trace("check", "trace", status=1).stdout


@pytest.mark.parametrize("into", [0, 7, 1000])
def test_blocks_cut_short(blocks, into):
    offset, before = blocks[2]
    os.truncate(spool_file(".blocks"), offset + into)
    assert_recovers({"a": before}, "cut short")


@pytest.mark.parametrize("into", [0, 4, 10, 20, 1000])
def test_block_corrupt(blocks, into):
    offset, before = blocks[2]
    flip(spool_file(".blocks"), offset + into)
    assert_recovers({"a": before}, "corrupt")


@pytest.mark.parametrize("harm, words", [
    (os.unlink, "missing"), (lambda path: os.truncate(path, 0), "cut short"),
    (lambda path: os.truncate(path, BUFFER_HEADER_BYTES + 1), "cut short"),
    (lambda path: flip(path, 1), "corrupt")])
def test_harm_to_the_buffer_spares_the_blocks(blocks, harm, words):
    harm(spool_file(".buffer"))
    assert_recovers({"a": blocks[-1][1]}, words)


@pytest.mark.parametrize("lost", [1, 2, -1])
def test_a_block_is_decoded_without_those_before_it(blocks, lost):
    path = spool_file(".blocks")
    path.write_bytes(path.read_bytes()[blocks[lost][0]:])
    if lost == -1:
        path.unlink()
    # A stop whose start is lost is passed over.
    assert_recovers({"a": (MADE - blocks[lost][1]) // 2 * 2}, ".blocks")


@pytest.mark.parametrize("code", [0xC7, 0xEF, 0xFD, 0xFF])
def test_a_record_of_a_later_release_is_skipped(code):
    drive("init=trace +a -a kill", status=KILLED, events="none")
    buffer = bytearray(spool_file(".buffer").read_bytes())
    state, = struct.unpack_from("=Q", buffer, 16)
    later = bytes([code, 5 * 8, *b"\xf8\xff\0\xc5\xf0"]) + bytes([0, 1, 2, 1])  # then +a -a
    at = BUFFER_HEADER_BYTES + state % 2**20
    buffer[at:at + len(later)] = later
    struct.pack_into("=Q", buffer, 16, state + len(later))
    spool_file(".buffer").write_bytes(buffer)
    assert "damaged" not in recover().stderr
    assert Trace().scripts() == ["+a -a +a -a"]


@pytest.mark.parametrize("keep", ["all", "1M"])
@pytest.mark.parametrize("ending", [b"\0\0\0", b"\2\1\0"], ids=["plainly", "like a whole one"])
def test_recover_does_not_approve_an_archive_that_is_cut(ending, keep):
    """A cut in a timestamp can leave the two bytes that end every whole file."""
    drive("init=trace repeat=1000 +a -a end", keep=keep)
    assert "already finished" in recover().stderr
    events = Path("trace/traces/0.evt")
    first_time = 18 + 1
    events.write_bytes(events.read_bytes()[:first_time] + ending)
    assert "0.evt is cut short" in recover(status=2).stderr


def test_block_written_just_before_a_kill_is_not_doubled(blocks):
    path = spool_file(".blocks")
    path.write_bytes(path.read_bytes() + path.read_bytes()[:blocks[1][0]])
    assert "damaged" not in recover().stderr
    assert transitions() == {"a": MADE}


@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 0)])
def test_lost_label_loses_nothing(blocks, harm):
    harm("trace/spool/run")
    recover()
    assert transitions() == {"a": MADE}


@pytest.mark.parametrize("harm, words", [
    (os.unlink, "missing"), (lambda path: os.truncate(path, 50), "cut short"),
    (lambda path: flip(path, 1), "corrupt"), (lambda path: flip(path, 120), "corrupt")])
def test_harm_to_one_process_spares_the_others(harm, words):
    with running("init=trace +a -a fork +b -b _exit=0 end reap say=ready listen kill") as parent:
        parent.communicate(timeout=120)
    harm(spool_file(f"{parent.pid}-0-*.process"))
    assert_recovers({"b": 2}, words)


@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 50)])
def test_spool_with_nothing_readable_is_kept(blocks, harm):
    harm(spool_file(".process"))
    before = contents("trace")
    assert "nothing in trace can be read" in recover(status=2).stderr
    assert contents("trace") == before


def test_spool_of_a_later_release_is_refused_and_kept(blocks):
    Path("trace/spool/run").write_text("ppamltracer spool 3\n0\n")
    before = contents("trace")
    assert "format 3" in recover(status=2).stderr
    assert contents("trace") == before


@pytest.mark.parametrize("next_code, damaged", [(248, False), (0, True)])
def test_a_thread_killed_as_it_began_is_not_missing(next_code, damaged):
    drive("init=trace thread +a -a end join kill", status=KILLED, events="none")
    process, buffer = (bytearray(spool_file(each).read_bytes()) for each in (".process", ".buffer"))
    struct.pack_into("=I", process, 32, 2)  # its threads
    used = struct.unpack_from("=Q", buffer, 16)[0] % 2**20
    buffer[BUFFER_HEADER_BYTES + used] = next_code
    spool_file(".process").write_bytes(process)
    spool_file(".buffer").write_bytes(buffer)
    result = product.ppaml_trace("recover", "trace", status=None)
    assert ("records are missing" in result.stderr) == damaged
    assert Trace().scripts() == ["+a -a", ""]


def test_a_log_that_starts_beyond_any_file_is_damage():
    drive(f"init=trace repeat={MADE // 2} +a -a end kill", status=KILLED, events="none",
          keep="summary")
    with open(spool_file(".buffer"), "r+b") as buffer:
        buffer.seek(BUFFER_HEADER_BYTES - 16)
        buffer.write(struct.pack("=Q", 2**64 - 8))
    assert not product.report("trace")["complete"]
