"""Hardware counters on a real arm64 kernel with an emulated PMU, where a turn of the test loop is
two instructions and an instruction is 64 cycles."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import product
from trace_counts import calls_in, counters_of

product.need_program("qemu-system-aarch64", "qemu-system-arm")
product.need_program("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu")
product.need_program("cpio", "cpio")
product.need_program("apt-get", "apt")

HERE = product.SOURCE / "tests/counters"
RUNNER = HERE / "run-in-pmu-guest.sh"
CROSS = product.BUILD / "tests/counters/arm64"
RESULTS = CROSS / "results"
CYCLES_EACH = 64
LONG_MINUS_SHORT = 2 * 500_000


def cross_build():
    sysroot = product.run(RUNNER, "--sysroot", timeout=900).stdout.strip()
    env = {"PATH": os.environ["PATH"], "PKG_CONFIG_SYSROOT_DIR": sysroot,
           "PKG_CONFIG_LIBDIR": f"{sysroot}/usr/lib/aarch64-linux-gnu/pkgconfig"}
    CROSS.mkdir(exist_ok=True)
    if not (CROSS / "Makefile").exists():
        product.run(product.SOURCE / "configure", "--host=aarch64-linux-gnu", "--disable-shared",
                    "--enable-werror", "--disable-mpi", "CFLAGS=-O2",
                    f"CC=aarch64-linux-gnu-gcc --sysroot={sysroot}", cwd=CROSS, env=env)
    programs = [f"tests/counters/{name}" for name in ("traced", "counted", "test_names")]
    product.run("make", f"-j{os.cpu_count()}", "ppaml-trace", *programs, cwd=CROSS, env=env,
                timeout=900)


def boot(mode, cpu, shift):
    env = product.environment() | {"PMU_CPU": cpu, "PMU_ICOUNT": f"shift={shift},sleep=off",
                                   "PMU_TIMEOUT": "600"}
    product.run(RUNNER, HERE / "in-guest.sh", mode, cwd=CROSS, env=env, timeout=900)


@pytest.fixture(scope="module", autouse=True)
def guests():
    configured_in_place = (product.SOURCE / "config.status").exists()
    product.skip_unless(not configured_in_place, "needs a build folder outside the source folder")
    cross_build()
    shutil.rmtree(RESULTS, ignore_errors=True)
    RESULTS.mkdir()
    with ThreadPoolExecutor() as pool:
        boots = [pool.submit(boot, "pmu", "cortex-a57", 6),
                 pool.submit(boot, "no-pmu", "cortex-a57,pmu=off", 0)]
    for finished in boots:
        finished.result()


def outputs(case):
    out, err, status = ((RESULTS / f"{case}.{end}").read_text() for end in ("out", "err", "status"))
    assert int(status) == 0, out + err
    return out, err


def printed(case):
    return json.loads(outputs(case)[0])


def traced(case):
    return calls_in(RESULTS / case), outputs(case)[1]


def usual(calls, counter):
    """The count that most calls have. A context switch inside a read makes the tracer repeat it."""
    counts = sorted(call[counter] for call in calls)
    median = counts[len(counts) // 2]
    assert counts.count(median) > len(counts) / 2 and counts[-1] - counts[0] < 100 * CYCLES_EACH
    return median


def assert_exact(calls, counter, each=1):
    assert usual(calls["long"], counter) - usual(calls["short"], counter) == LONG_MINUS_SHORT * each


@pytest.mark.parametrize("way", ["mrs", "read"])
def test_phases_differ_exactly_also_across_a_32_bit_wrap(way):
    calls, stderr = traced(way)
    assert stderr == ""
    assert_exact(calls, "instructions")
    assert_exact(calls, "cycles", CYCLES_EACH)
    [wrapping] = calls["wrapping"]
    assert wrapping["cycles"] > 2**32
    assert wrapping["instructions"] - usual(calls["short"], "instructions") == 80_000_000
    assert wrapping["cycles"] - usual(calls["short"], "cycles") == 80_000_000 * CYCLES_EACH


def test_a_transition_with_two_hardware_counters_is_at_most_120_instructions():
    # From one reading to the next lie a whole transition and the program's call of it.
    instructions = usual(traced("mrs")[0]["bare"], "instructions")
    print(f"instructions a transition: {instructions}")
    assert 20 < instructions <= 120


def test_mrs_stays_out_of_the_kernel():
    # The guest's clock counts the kernel's instructions too, and the counter does not.
    def kernel_ns(way):
        return min(call["ns"] - call["cycles"] for call in traced(way)[0]["short"])

    assert abs(kernel_ns("mrs")) < 100 * CYCLES_EACH < kernel_ns("read") / 2


def test_each_thread_counts_its_own_without_privilege():
    calls, stderr = traced("threads")
    assert stderr == ""
    assert len(calls["long"]) == 9 and len({call["thread"] for call in calls["long"]}) == 3
    assert_exact(calls, "instructions")


def test_user_plus_kernel_is_the_total():
    (user, _), (kernel, _), (total, _) = counts = printed("modes")
    assert 200_000 < user < 202_000 and kernel > 0
    assert user + kernel == total
    assert [coverage for _, coverage in counts] == [1, 1, 1]


def test_ten_events_on_six_counters_are_marked_estimates():
    counts = printed("multiplexed")
    assert len(counts) == 10
    for count, coverage in counts:
        assert count == pytest.approx(100_000_000, rel=0.01)
        assert coverage == pytest.approx(0.6, abs=0.05)
    assert outputs("multiplexed")[1].count("estimate, from") == 10


def test_events_that_do_not_fit_a_trace_are_named_and_left_out():
    calls, stderr = traced("too-many")
    assert "cannot count r000008, instructions: too few hardware counters" in stderr
    assert counters_of(calls["long"][0]) == [
        "INST_RETIRED", "r8", "r08", "r008", "r0008", "r00008", "cycles"]
    assert_exact(calls, "INST_RETIRED")
    assert_exact(calls, "r00008")


@pytest.mark.parametrize("case, message, counters", [
    ("no-pmu", "cycles, instructions: this machine has no PMU", []),
    ("paranoid", "perf_event_paranoid is 3, which forbids all counters", []),
    ("kernel-refused", "sysctl kernel.perf_event_paranoid=1", ["instructions"]),
])
def test_each_refusal_has_its_line_and_timing_goes_on(case, message, counters):
    calls, stderr = traced(case)
    assert message in stderr and stderr.count("\n") == 1
    assert len(calls["long"]) == 9
    assert counters_of(calls["long"][0]) == counters
    assert min(call["ns"] for call in calls["long"]) >= LONG_MINUS_SHORT


def test_auto_counts_page_faults_where_there_is_no_pmu():
    calls, stderr = traced("no-pmu-auto")
    assert stderr == ""
    assert [call["page-faults"] for call in calls["touch"]] == [1000]


def test_ipc_rate_gives_the_known_instructions():
    _, short, long = printed("ipc")
    assert long["rate"] - short["rate"] == LONG_MINUS_SHORT
    assert long["ipc"] == pytest.approx(1 / CYCLES_EACH, rel=0.001)


def test_a_trace_a_set_and_a_rate_share_the_pmu():
    _, short, long = printed("together")
    _, traced_short, traced_long = traced("together")[0]["round"]
    assert long["rate"] - short["rate"] == LONG_MINUS_SHORT
    assert long["set"] - short["set"] == LONG_MINUS_SHORT
    assert traced_long["instructions"] - traced_short["instructions"] == LONG_MINUS_SHORT


def test_events_command_finds_the_pmu():
    listing = printed("events")
    rows = {row["event"]: row for row in listing["rows"]}
    assert listing["hardware_counters"] == 6
    assert rows["instructions"]["available"] and rows["cycles"]["available"]
    assert "not supported by this CPU" in rows["cache-misses"]["problem"]
    assert "no FLOP formula" in rows["flops"]["problem"]
    ran = {row["event"]: row["counted"] for row in printed("self-test")["rows"] if row["counted"]}
    assert ran == {"page-faults": 1000, "instructions": 3_000_000}


def test_arm_names_and_flop_codes():
    assert "Failures: 0, Errors: 0" in outputs("names")[0]
