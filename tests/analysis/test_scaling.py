"""`scaling` on synthetic traces. unit_statistics.c repeats the fits over many seeds."""

import itertools
import json
import math
import random

import pytest
from product import ppaml_trace
from synthetic import Archive

POWERS = [2**i for i in range(4, 17)]
LAWS = {"1": (POWERS, lambda n: 500), "log n": (POWERS, lambda n: 300 * math.log2(n)),
        "n": (POWERS, lambda n: 10 * n), "n log n": (POWERS, lambda n: 5 * n * math.log2(n)),
        "n^2": (POWERS, lambda n: n**2), "n^3": (POWERS, lambda n: n**3 / 8),
        "2^n": (range(10, 26), lambda n: 2**n)}


def write(trace, laws, calls=5):
    rng = random.Random(11)
    with Archive(trace) as archive:
        threads, now = [archive.thread(), archive.thread()], 0
        for phase, (sizes, cost) in laws.items():
            for size in list(sizes) * calls:
                end = now + round((cost(size) + 100) * rng.gauss(1, 0.1))
                rng.choice(threads).call(now, end, phase, size)
                now = end
    return trace


def scaling(trace, *arguments):
    result = ppaml_trace("scaling", trace, "--format", "json", *arguments)
    return {row["phase"]: row for row in json.loads(result.stdout)["rows"]}


def test_each_model_is_named_through_noise_and_fixed_cost(tmp_path):
    rows = scaling(write(tmp_path, LAWS))
    assert {phase: row["model"] for phase, row in rows.items()} == {name: name for name in LAWS}
    for phase, exponent in ("1", 0), ("n", 1), ("n^2", 2), ("n^3", 3):
        assert rows[phase]["exponent"] == pytest.approx(exponent, abs=0.04)
        assert 0 < rows[phase]["exponent_high"] - rows[phase]["exponent_low"] < 0.08
    assert rows["2^n"]["base"] == pytest.approx(2, abs=0.03)
    assert [(point["size"], point["calls"]) for point in rows["n"]["points"]] == [
        (size, 5) for size in POWERS]
    shown = ppaml_trace("scaling", tmp_path, "--phase", "n^2").stdout
    assert "fit of n^2" in shown and "n^3" not in shown
    assert sum(line.partition("|")[2].count("o") for line in shown.splitlines()) == len(POWERS)


def test_a_few_sizes_far_apart_are_enough(tmp_path):
    rows = scaling(write(tmp_path, {"n": ([10**i for i in range(1, 6)], lambda n: 5000 + 4 * n),
                                    "n^2": ([10**i for i in range(5)], lambda n: 20000 + n * n)}))
    assert {name: row["model"] for name, row in rows.items()} == {"n": "n", "n^2": "n^2"}


@pytest.mark.parametrize("sizes, cost, words", [
    ([64], lambda n: n, "too few sizes"),
    ([16, 256, 4096, 65536], lambda n: n, "too few sizes"),
    (range(1000, 2000, 100), lambda n: n * n, "too close"),
    ([2**i for i in range(20, 25)], lambda n: n, "fit alike"),
    (POWERS, lambda n: 10 * n**1.5, "n^1.50"),
    (POWERS[4:10], lambda n: 10 * n**2.5, "n^2.49"),
    (range(10, 26), lambda n: n**8, "n^8.0"),
    (POWERS, lambda n: 10**8 / n, "no model fits"),
    (POWERS, lambda n: 10**5 + n, "grows too little"),
    (POWERS, lambda n: {16384: 900, 32768: 1800, 65536: 5000}.get(n, 620), "last two sizes")])
def test_unclear(tmp_path, sizes, cost, words):
    row = scaling(write(tmp_path, {"work": (sizes, cost)}))["work"]
    assert row["model"] == "unclear" and words in row["reason"]
    assert words in ppaml_trace("scaling", tmp_path).stdout


def test_one_disturbed_size_is_left_out(tmp_path):
    write(tmp_path, {"work": (POWERS, lambda n: n * (80 if n == 512 else 10))})
    row = scaling(tmp_path)["work"]
    assert row["model"] == "n"
    assert [point["size"] for point in row["points"] if point["left_out"]] == [512]
    assert "x if left out" in ppaml_trace("scaling", tmp_path).stdout


def test_a_lower_order_term_does_not_hide_the_model(tmp_path):
    write(tmp_path, {"insertion sort": (POWERS[2:], lambda n: n * n + 200 * n)})
    assert scaling(tmp_path)["insertion sort"]["model"] == "n^2"


def test_sizes_up_to_64_bits(tmp_path):
    write(tmp_path, {"search": ([2**i - 1 for i in range(4, 65, 4)], LAWS["log n"][1])})
    assert scaling(tmp_path)["search"]["model"] == "log n"


def test_many_sizes_are_pooled(tmp_path):
    row = scaling(write(tmp_path, {"work": (range(10**4), lambda n: n * n)}, calls=1))["work"]
    assert (row["model"], row["calls"]) == ("n^2", 10**4) and len(row["points"]) < 250


def test_the_cost_of_tracing_a_recursion_is_taken_out(tmp_path):
    with Archive(tmp_path, ["instructions"]) as archive:
        archive.process(**{"transition_ns": 100.0, "transition_count::instructions": 100.0})
        thread = archive.thread()

        def merge_sort(now, size):
            thread.enter(now, "sort", [now], size)
            now += 100
            if size > 1:
                now = merge_sort(merge_sort(now, size // 2), size // 2) + 10 * size
            thread.leave(now, "sort", [now])
            return now + 100

        end = merge_sort(0, 1024)
        thread.enter(end, "sort", [end], 10**6)
        thread.leave(end + 1, "sort", [end], marks=["unfinished"])
    row = scaling(tmp_path, "--metric", "instructions")["sort"]
    assert (row["model"], row["calls"]) == ("n log n", 2047)
    assert "tracing the calls inside" in scaling(tmp_path)["sort"]["reason"]


def test_a_trace_without_sizes_says_how_to_get_them(tmp_path):
    with Archive(tmp_path) as archive:
        archive.thread().call(0, 1, "work")
    assert "ppaml_phase_start_sized" in ppaml_trace("scaling", tmp_path).stdout


def test_laws_between_the_models(tmp_path):
    calls = itertools.count()
    write(tmp_path, {"rare": (POWERS[:8], lambda n: 20 * n if next(calls) % 5 else 2 * n * n),
                     "Strassen": (POWERS[:8], lambda n: n**2.81),
                     "root": (POWERS[:8], lambda n: 500 * n**0.5),
                     "fib": (range(10, 26), lambda n: 100 * 1.62**n)}, calls=15)
    rows = scaling(tmp_path)
    for phase, exponent in ("Strassen", 2.81), ("root", 0.5):
        assert rows[phase]["model"] == "unclear" and "add" not in rows[phase]["reason"]
        assert rows[phase]["exponent_low"] < exponent < rows[phase]["exponent_high"]
    shown = ppaml_trace("scaling", tmp_path).stdout
    assert "means of 'rare' grow faster" in shown and "n^2.8" in shown and "1.62^n" in shown
    assert rows["rare"]["model"] == "n"
    assert scaling(tmp_path, "--stat", "max")["rare"]["model"] == "n^2"
