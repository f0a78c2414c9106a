/* Runs the shipped rdpmc instruction. With no event mapped it faults, and the handler plays the
 * counter of the scripted kernel. */
#include "helpers.h"

#if defined(__x86_64__)
#include "counters/page.h"
#include "scripted_kernel.h"

#include <signal.h>
#include <time.h>

enum {
    INSTRUCTIONS = PERF_COUNT_HW_INSTRUCTIONS
};

static volatile sig_atomic_t traps, switch_at_trap = -1;
static uint64_t (*volatile play_register)(uint32_t number);

static void on_fault(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (memcmp((void *)registers[REG_RIP], "\x0f\x33", 2) != 0)
        abort();
    uint64_t value = play_register((uint32_t)registers[REG_RCX]);
    if (traps++ == switch_at_trap)
        script_switch_to(0);
    registers[REG_RAX] = (uint32_t)value;
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
}

static void begin_with_slow_read(struct tracing *tracing)
{
    script.read_ns = 1000000;
    begin_tracing(tracing, "cycles,instructions");
    script.reads = traps = 0;
}

START_TEST(counts_are_exact_across_the_48_bit_wrap)
{
    struct tracing tracing;
    begin_with_slow_read(&tracing);
    ck_assert_int_ne(tracing.probe->need, PPAML_NEEDS_WATCH);
    script_work(INSTRUCTIONS, 10);
    ck_assert_uint_eq(traced_total(&tracing, 1), 10);
    script_work(INSTRUCTIONS, UINT64_C(1) << 40);
    ck_assert_uint_eq(traced_total(&tracing, 1), (UINT64_C(1) << 40) + 10);
    ck_assert_uint_eq(ppaml_probe_total(tracing.probe, 0), 0);
    ck_assert_int_eq(traps, 4);
    ck_assert_uint_eq(script.reads, 0);
    end_tracing(&tracing);
}
END_TEST

START_TEST(a_switch_in_the_middle_repeats_the_read)
{
    struct tracing tracing;
    begin_with_slow_read(&tracing);
    script_work(INSTRUCTIONS, 5000);
    switch_at_trap = 1;
    ck_assert_uint_eq(traced_total(&tracing, 1), 5000);
    ck_assert_int_eq(traps, 3);
    end_tracing(&tracing);
}
END_TEST

START_TEST(an_event_off_the_hardware_is_not_read_from_it)
{
    struct tracing tracing;
    begin_with_slow_read(&tracing);
    script.taken = script.counters;
    script_switch_to(0);
    ck_assert_int_eq(ppaml_probe_read(tracing.probe), -EBUSY);
    ck_assert_int_eq(traps, 0);
    end_tracing(&tracing);
}
END_TEST

START_TEST(a_hybrid_cpu_asks_the_kernel_only_after_a_switch)
{
    script.machine = (struct ppaml_machine){.core_kinds = 2, .pmu_types = {4, 10}};
    struct tracing tracing;
    begin_with_slow_read(&tracing);
    script_work(INSTRUCTIONS, 500);
    script_switch_to(1);
    script_work(INSTRUCTIONS, 70);
    ck_assert_uint_eq(traced_total(&tracing, 1), 570);
    script_work(INSTRUCTIONS, 3);
    ck_assert_uint_eq(traced_total(&tracing, 1), 573);
    ck_assert_uint_eq(script.reads, 2);
    end_tracing(&tracing);
}
END_TEST

static uint64_t slow_register(uint32_t number)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return script_register(number);
}

START_TEST(read_is_taken_where_it_is_cheaper)
{
    struct tracing tracing;
    play_register = slow_register;
    begin_tracing(&tracing, "instructions");
    traps = 0;
    script_work(INSTRUCTIONS, 10);
    ck_assert_uint_eq(traced_total(&tracing, 0), 10);
    ck_assert_int_eq(traps, 0);
    end_tracing(&tracing);
}
END_TEST

static uint64_t no_register(uint32_t number)
{
    return number;
}

Suite *unit_suite(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    uint64_t value;
    play_register = no_register;
    ppaml_register_read(1, &value);
    if (!traps)
        unit_skip("rdpmc is open to all programs here, so it cannot be trapped");
    play_register = script_register;
    script.user_reads = true;
    return SUITE_OF(
        "rdpmc", counts_are_exact_across_the_48_bit_wrap, a_switch_in_the_middle_repeats_the_read,
        an_event_off_the_hardware_is_not_read_from_it,
        a_hybrid_cpu_asks_the_kernel_only_after_a_switch, read_is_taken_where_it_is_cheaper);
}
#else
Suite *unit_suite(void)
{
    unit_skip("rdpmc is an x86-64 instruction");
}
#endif
