"""`ppaml-trace events`, and the examples."""

import collections
import csv
import json
import re

import product


def rows(*arguments, **options):
    output = product.ppaml_trace("events", *arguments, "--format", "json", **options).stdout
    return json.loads(output)["rows"]


def test_each_event_is_counted_or_explained():
    listed = {row["event"]: row for row in rows()}
    assert {"cycles", "flops", "LLC-load-misses", "task-clock"} <= set(listed)
    for row in listed.values():
        assert row["description"]
        assert row["available"] == (row["problem"] is None) == (row["read_ns"] is not None)
    faults = listed["page-faults"]
    assert faults["available"]
    assert (faults["code"], faults["native"]) == ("1:0x2", "PERF_COUNT_SW_PAGE_FAULTS")


def test_each_native_name_that_is_shown_can_be_typed():
    """libpfm4 is held to no CPU, as it is on one that is newer than itself."""
    env = product.environment() | {"LIBPFM_FORCE_PMU": "perf"}
    for row in rows("flops", env=env) + rows("*-faults", env=env) + rows("LLC-loads", env=env):
        names = re.findall(r"[A-Z][\w:]+", row["native"] or "")
        codes = [code.rpartition("*")[2] for code in (row["code"] or "").split("+") if code]
        assert [rows(name, env=env)[0]["code"] for name in names] == codes


def test_patterns():
    def names(pattern):
        return [row["event"] for row in rows(pattern)]

    assert names("M*R-FAULTS") == ["minor-faults", "major-faults"]
    assert names("papi_tot_") == ["cycles", "instructions"]
    assert names("r01c7:k") == ["r01c7:k"]
    assert "is task-clock" in product.ppaml_trace("events", "task-clokc", status=2).stderr
    product.ppaml_trace("events", "a", "b", status=2)


def test_csv_and_table_say_the_same():
    [row] = csv.DictReader(
        product.ppaml_trace("events", "mem:0x1001/8:w", "--format", "csv").stdout.splitlines())
    assert row["available"] == "false" and "cannot watch" in row["problem"]
    table = product.ppaml_trace("events", "mem:0x1001/8:w").stdout
    assert "no (1)" in table and f"(1) {row['problem']}" in table


# ThreadSanitizer's mmap touches pages of its own.
if product.SANITIZER != "thread":
    def test_self_test():
        tests = rows("--self-test")
        assert (tests[0]["event"], tests[0]["verdict"]) == ("page-faults", "right")
        assert tests[0]["expected"] == 1000
        for test in tests:
            is_skipped = test["verdict"] == "skipped"
            assert is_skipped == (test["counted"] is None) == bool(test["problem"])
        flops_ran = any(test["counted"] for test in tests if test["event"].startswith("flops"))
        rows("--self-test", "flops", status=0 if flops_ran else 1)


def example(name, *arguments):
    return product.run(product.BUILD / "examples/counters" / name, *arguments).stdout


def test_counter_set_example():
    first, second = map(int, re.findall(r"(\d+) +exact", example("counter_set", "page-faults")))
    assert first > second


def test_rates_example():
    assert re.match(r"[1-9]\d* page faults in ", example("rates"))


def test_histogram_example():
    steps = {1: 0}
    for start in range(2, 100_001):
        number, taken = start, 0
        while number >= start:
            number, taken = 3 * number + 1 if number % 2 else number // 2, taken + 1
        steps[start] = taken + steps[number]
    expected = collections.Counter(min(count // 25, 10) for count in steps.values())
    lines = example("histogram").splitlines()[1:12]
    assert [int(line.split()[3]) for line in lines] == [expected[bin] for bin in range(11)]
