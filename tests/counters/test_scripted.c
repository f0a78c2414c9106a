/* Hardware counters against the scripted kernel: each mishap gives the right count or none. */
#include "counters/rate.h"
#include "helpers.h"
#include "scripted_kernel.h"

enum {
    INSTRUCTIONS = PERF_COUNT_HW_INSTRUCTIONS
};

static const struct ppaml_machine hybrid = {PPAML_VENDOR_INTEL, 6, 0x97, 0, 2, {4, 10}};
static const struct ppaml_machine skylake_server = {PPAML_VENDOR_INTEL, 6, 0x55, .core_kinds = 1};

START_TEST(a_group_that_opens_but_never_runs_is_cut_down)
{
    script.taken = script.nmi_watchdog = 1;
    struct tracing tracing;
    begin_tracing(&tracing, "cycles,instructions,branches,branch-misses,page-faults");
    ck_assert_uint_eq(ppaml_traced_events_size(tracing.selection), 4);
    ck_assert_str_eq(ppaml_traced_events_counter(tracing.selection, 3)->name, "page-faults");
    ASSERT_HAS(ppaml_traced_events_problem(tracing.selection),
               "cannot count branch-misses: too few");
    ASSERT_HAS(ppaml_traced_events_problem(tracing.selection), "kernel.nmi_watchdog=0");
    script_work(INSTRUCTIONS, 77);
    ck_assert_uint_eq(traced_total(&tracing, 1), 77);
    end_tracing(&tracing);
}
END_TEST

START_TEST(auto_says_why_it_falls_back_and_is_never_strict)
{
    struct ppaml_traced_events *selection;
    script.taken = script.counters;
    ck_assert_int_eq(ppaml_traced_events_make(&selection, " AUTO ", true), 0);
    ck_assert_str_eq(ppaml_traced_events_counter(selection, 0)->name, "task-clock");
    ASSERT_HAS(ppaml_traced_events_problem(selection), "cycles, instructions: too few");
    ppaml_traced_events_free(selection);

    script.open_error = EPERM;
    ck_assert_int_eq(ppaml_traced_events_make(&selection, "auto", true), 0);
    ck_assert_uint_eq(ppaml_traced_events_size(selection), 0);
    ASSERT_HAS(ppaml_traced_events_problem(selection), "as containers do");
    ppaml_traced_events_free(selection);
    ASSERT_FAILS(ppaml_traced_events_make(&selection, "cycles", true), EACCES, "as containers do");
}
END_TEST

START_TEST(a_pinned_group_that_loses_the_pmu_is_absent)
{
    struct tracing tracing;
    ppaml_rate_t rate;
    begin_tracing(&tracing, "cycles,instructions");
    ck_assert_int_eq(ppaml_ipc_rate(&rate), 0);
    script.taken = script.counters;
    script_switch_to(0);
    ck_assert_int_eq(ppaml_probe_read(tracing.probe), -EBUSY);
    ASSERT_FAILS(ppaml_ipc_rate(&rate), ENODATA, "another user took");
    ASSERT_FAILS(ppaml_ipc_rate(&rate), ENOSPC, "too few");
    end_tracing(&tracing);
}
END_TEST

START_TEST(a_set_scales_by_coverage_and_never_guesses_from_nothing)
{
    ppaml_counters_t *set = open_set("instructions");
    uint64_t value;
    double coverage;
    script.taken = script.counters;
    ppaml_counters_start(set);
    for (int i = 0; i < 3; i++)
        script_work(INSTRUCTIONS, 1000);
    ASSERT_FAILS(ppaml_counters_read(set, 0, &value, &coverage), ENODATA, "never had a counter");
    script.taken = 0;
    script_switch_to(0);
    script_work(INSTRUCTIONS, 1000);
    ck_assert_int_eq(ppaml_counters_read(set, 0, &value, &coverage), 0);
    ck_assert_uint_eq(value, 4000);
    ck_assert_double_eq_tol(coverage, 0.25, 0.001);

    ppaml_counters_preset(set, 0, 5);
    script_work(INSTRUCTIONS, UINT64_C(1) << 50);
    ck_assert_uint_eq(exact_count(set, 0), (UINT64_C(1) << 50) + 5);
    ppaml_counters_close(set);
}
END_TEST

START_TEST(kinds_of_core_are_summed)
{
    script.machine = hybrid;
    struct tracing tracing;
    begin_tracing(&tracing, "cycles,instructions");
    ppaml_counters_t *set = open_set("instructions");
    ppaml_counters_start(set);
    script_work(INSTRUCTIONS, 500);
    script_switch_to(1);
    script_work(INSTRUCTIONS, 70);
    ck_assert_uint_eq(traced_total(&tracing, 1), 570);
    ck_assert_uint_eq(exact_count(set, 0), 570);
    ppaml_counters_close(set);
    end_tracing(&tracing);
}
END_TEST

START_TEST(big_little_counts_on_a_kernel_that_cannot_name_a_pmu_in_a_generic_event)
{
    script.machine = (struct ppaml_machine){PPAML_VENDOR_ARM64, 0x41, 0xd05, 0, 2, {8, 9}};
    script.is_old = true;
    struct tracing tracing;
    begin_tracing(&tracing, "auto");
    ck_assert_str_eq(ppaml_traced_events_counter(tracing.selection, 0)->name, "cycles");
    script_work(0x08, 500); /* INST_RETIRED */
    script_switch_to(1);
    script_work(0x08, 70);
    script_work(0x11, 33); /* CPU_CYCLES */
    ck_assert_uint_eq(traced_total(&tracing, 0), 33);
    ck_assert_uint_eq(traced_total(&tracing, 1), 570);
    end_tracing(&tracing);
    ppaml_counters_t *set;
    ASSERT_FAILS(ppaml_counters_open(&set, "branch-misses"), ENOENT, "upgrade it");
}
END_TEST

START_TEST(granite_rapids_and_zen_1_have_formulas)
{
    static const struct {
        struct ppaml_machine machine;
        uint64_t config, operations;
    } cases[] = {{{PPAML_VENDOR_INTEL, 6, 0xad, .core_kinds = 1}, 0x40c7, 8},
                 {{PPAML_VENDOR_INTEL, 6, 0xae, .core_kinds = 1}, 0x10c7, 4},
                 {{PPAML_VENDOR_AMD, 0x17, 0x01, .core_kinds = 1}, 0xf003, 1}};
    for (size_t i = 0; i < PPAML_LENGTH(cases); i++) {
        script.machine = cases[i].machine;
        struct tracing tracing;
        begin_tracing(&tracing, "flops-dp");
        script_work(cases[i].config, 10);
        ck_assert_uint_eq(traced_total(&tracing, 0), 10 * cases[i].operations);
        end_tracing(&tracing);
    }
}
END_TEST

/* libpfm4 is held to a CPU that has none of these names. */
START_TEST(the_terms_of_a_formula_can_be_named_on_a_cpu_that_libpfm4_lacks)
{
    setenv("LIBPFM_FORCE_PMU", "perf", 1);
    script.machine = (struct ppaml_machine){PPAML_VENDOR_AMD, 0x1a, 0x02, .core_kinds = 1};
    struct tracing tracing;
    begin_tracing(&tracing, "retired_sse_avx_flops:any");
    script_work(0x0f03, 12);
    ck_assert_uint_eq(traced_total(&tracing, 0), 12);
    end_tracing(&tracing);
    ppaml_counters_t *set;
    ASSERT_FAILS(ppaml_counters_open(&set, "RETIRED_UOPS"), ENOENT, "upgrade libpfm4");
    script.machine = skylake_server;
    ASSERT_FAILS(ppaml_counters_open(&set, "RETIRED_SSE_AVX_FLOPS:ANY"), ENOENT, "no such event");
}
END_TEST

START_TEST(the_lag_between_reading_two_kinds_makes_no_estimate)
{
    script.machine = hybrid;
    ppaml_counters_t *set = open_set("instructions");
    script_switch_to(1);
    ppaml_counters_start(set);
    script.lag_ns = 2000;
    ppaml_counters_clear(set);
    script_work(INSTRUCTIONS, 1000000);
    ppaml_counters_stop(set);
    ck_assert_uint_eq(exact_count(set, 0), 1000000);
    ppaml_counters_close(set);
}
END_TEST

START_TEST(an_event_of_one_kind_of_core_is_absent_after_a_move)
{
    script.machine = hybrid;
    struct tracing tracing;
    begin_tracing(&tracing, "r01c7");
    ppaml_counters_t *set = open_set("r01c7");
    uint64_t value;
    ppaml_counters_start(set);
    script_work(0x01c7, 500);
    ck_assert_uint_eq(traced_total(&tracing, 0), 500);
    script_switch_to(1);
    script_work(0x01c7, 70);
    script_switch_to(0);
    ck_assert_int_eq(ppaml_probe_read(tracing.probe), -EXDEV);
    ASSERT_FAILS(ppaml_counters_read(set, 0, &value, NULL), ENODATA, "kind of core");
    ppaml_counters_close(set);
    end_tracing(&tracing);
}
END_TEST

START_TEST(flops_are_a_weighted_sum_since_the_previous_call)
{
    script.machine = skylake_server;
    ppaml_rate_t rate;
    ck_assert_int_eq(ppaml_flops_rate(PPAML_PRECISION_DOUBLE, &rate), 0);
    ck_assert(rate.count == 0 && rate.real_seconds == 0 && rate.cpu_seconds == 0 && rate.rate == 0);
    for (uint64_t round = 1; round <= 2; round++) {
        script_work(0x01c7, round);
        script_work(0x04c7, round * 10);
        script_work(0x10c7, round * 100);
        script_work(0x40c7, round * 1000);
        script_work(0x02c7, 999); /* single precision */
        ck_assert_int_eq(ppaml_flops_rate(PPAML_PRECISION_DOUBLE, &rate), 0);
        ck_assert_uint_eq(rate.count, round * 8421);
        ck_assert_double_eq_tol(rate.rate * rate.cpu_seconds * 1e6, (double)rate.count, 1e-3);
    }
    ck_assert_int_eq(ppaml_flops_rate(PPAML_PRECISION_SINGLE, &rate), 0);
    ck_assert_uint_eq(rate.count, 0);
    ASSERT_FAILS(ppaml_flops_rate(PPAML_PRECISION_ALL, &rate), ENOSPC, "too few");
    ASSERT_FAILS(ppaml_flops_rate((ppaml_precision_t)3, &rate), EINVAL, "PPAML_PRECISION_");
}
END_TEST

START_TEST(the_tracer_gets_the_formula)
{
    script.machine = (struct ppaml_machine){PPAML_VENDOR_ARM64, 0x46, 0x001, 512, .core_kinds = 1};
    struct tracing tracing;
    begin_tracing(&tracing, "papi_fp_ops");
    const struct ppaml_traced_counter *counter = ppaml_traced_events_counter(tracing.selection, 0);
    ck_assert_str_eq(counter->name, "flops");
    ASSERT_HAS(counter->description, " = 1 * FP_FIXED_OPS_SPEC + 4 * FP_SCALE_OPS_SPEC");
    script_work(0x80c1, 3);
    script_work(0x80c0, 10);
    ck_assert_uint_eq(traced_total(&tracing, 0), 43);
    end_tracing(&tracing);
}
END_TEST

START_TEST(no_raw_code_is_opened_on_an_unknown_cpu)
{
    const struct ppaml_machine haswell = {PPAML_VENDOR_INTEL, 6, 0x3f, .core_kinds = 1};
    const struct ppaml_machine other_vendor = {PPAML_VENDOR_OTHER, 6, 0x55, .core_kinds = 1};
    const struct ppaml_machine machines[] = {haswell, other_vendor, hybrid};
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        ppaml_rate_t rate;
        script.machine = machines[i];
        ASSERT_FAILS(ppaml_flops_rate(PPAML_PRECISION_ALL, &rate), ENOENT, "no FLOP formula");
    }
    ck_assert_uint_eq(script.raw_opens, 0);
}
END_TEST

START_TEST(rates_follow_from_readings_and_are_always_finite)
{
    const struct ppaml_rate_reading before = {7000000000, 1000000000, 500, 100};
    const struct ppaml_rate_reading after = {9000000000, 1500000000, 3000500, 2000100};
    ppaml_rate_t rate = ppaml_rate_between(&before, &after, PPAML_MILLIONS_PER_CPU_SECOND);
    ck_assert(rate.real_seconds == 2 && rate.cpu_seconds == 0.5 && rate.count == 3000000);
    ck_assert(rate.rate == 6);
    ck_assert(ppaml_rate_between(&before, &after, PPAML_PER_CPU_SECOND).rate == 6e6);
    ck_assert(ppaml_rate_between(&before, &after, PPAML_PER_CYCLE).rate == 1.5);

    struct ppaml_rate_reading no_time = before;
    no_time.count++;
    for (enum ppaml_rate_unit unit = 0; unit <= PPAML_PER_CYCLE; unit++) {
        ck_assert(ppaml_rate_between(&before, &before, unit).rate == 0);
        ck_assert(ppaml_rate_between(&before, &no_time, unit).rate == 0);
    }
}
END_TEST

Suite *unit_suite(void)
{
    return SUITE_OF(
        "scripted", a_group_that_opens_but_never_runs_is_cut_down,
        auto_says_why_it_falls_back_and_is_never_strict,
        a_pinned_group_that_loses_the_pmu_is_absent,
        a_set_scales_by_coverage_and_never_guesses_from_nothing, kinds_of_core_are_summed,
        big_little_counts_on_a_kernel_that_cannot_name_a_pmu_in_a_generic_event,
        granite_rapids_and_zen_1_have_formulas,
        the_terms_of_a_formula_can_be_named_on_a_cpu_that_libpfm4_lacks,
        the_lag_between_reading_two_kinds_makes_no_estimate,
        an_event_of_one_kind_of_core_is_absent_after_a_move,
        flops_are_a_weighted_sum_since_the_previous_call, the_tracer_gets_the_formula,
        no_raw_code_is_opened_on_an_unknown_cpu, rates_follow_from_readings_and_are_always_finite);
}
