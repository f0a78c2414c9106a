/* Event names and the FLOP table, against libpfm4's encodings. Also runs in the arm64 guest, as
 * libpfm4 has only its own architecture's tables. */
#include "counters/flops.h"
#include "counters/generic.h"
#include "counters/list.h"
#include "counters/resolve.h"
#include "helpers.h"

#include <linux/hw_breakpoint.h>
#include <perfmon/pfmlib_perf_event.h>

#if defined(__aarch64__)
#define IS_OURS(model) ((model)->vendor == PPAML_VENDOR_ARM64)
#else
#define IS_OURS(model) ((model)->vendor != PPAML_VENDOR_ARM64)
#endif

static struct perf_event_attr encode(const char *name)
{
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t encoding = {.attr = &attributes, .size = sizeof encoding};
    ck_assert_int_eq(pfm_initialize(), PFM_SUCCESS);
    int result = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    ck_assert_msg(result == PFM_SUCCESS, "%s: %s", name, pfm_strerror(result));
    return attributes;
}

static struct ppaml_event resolve(const char *typed)
{
    struct ppaml_event event;
    ppaml_event_resolve(&event, typed);
    return event;
}

/* Operations in one such instruction, by the mask's own name: 256B_PACKED_DOUBLE is 256 / 64. */
static unsigned lanes_of(const char *mask)
{
    unsigned bits = (unsigned)strtoul(mask, NULL, 10);
    return bits ? bits / (strstr(mask, "DOUBLE") ? 64 : 32) : 1;
}

/* Mask by mask, as libpfm4 refuses to combine them on some models. */
static void check_term(const struct ppaml_flop_model *model, ppaml_precision_t precision,
                       const struct ppaml_flop_term *term)
{
    static const char *const precisions[][3] = {{"", "SINGLE", "DOUBLE"}, {"", "SP_", "DP_"}};
    char copy[200], name[400], *masks = copy;
    snprintf(copy, sizeof copy, "%s", term->native);
    const char *event = strsep(&masks, ":");
    uint64_t config = 0;
    do {
        const char *mask = strsep(&masks, ":");
        snprintf(name, sizeof name, "%s::%s%s%s", model->pfm_pmu, event, mask ? ":" : "",
                 mask ? mask : "");
        config |= encode(name).config;
        if (mask)
            ck_assert_uint_eq(term->weight, lanes_of(mask));
        if (mask && precision != PPAML_PRECISION_ALL)
            ASSERT_HAS(mask, precisions[model->vendor == PPAML_VENDOR_AMD][precision]);
    } while (masks);
    ck_assert_msg(config == term->config, "%s: %#lx, not %#lx", name, config, term->config);
}

static unsigned check_formula(const struct ppaml_flop_model *model, ppaml_precision_t precision)
{
    unsigned masks = 0;
    for (const struct ppaml_flop_term *term = model->formulas[precision]; term && term->native;
         term++) {
        check_term(model, precision, term);
        ck_assert_uint_eq(masks & term->config >> 8 & (model->family == 6 ? 0xff : 0), 0);
        masks |= term->config >> 8;
    }
    return masks;
}

START_TEST(flop_codes_are_those_of_libpfm4)
{
    size_t checked = 0;
    for (const struct ppaml_flop_model *model = ppaml_flop_models; model->name; model++) {
        if (!model->pfm_pmu || !IS_OURS(model))
            continue;
        unsigned all = check_formula(model, PPAML_PRECISION_ALL);
        unsigned parts = check_formula(model, PPAML_PRECISION_SINGLE) |
                         check_formula(model, PPAML_PRECISION_DOUBLE);
        if (parts)
            ck_assert_uint_eq(all, parts);
        checked++;
    }
    ck_assert_uint_ge(checked, 4);
}
END_TEST

START_TEST(generic_codes_are_those_of_libpfm4)
{
    for (const struct ppaml_generic *generic = ppaml_generics; generic->name; generic++) {
        /* libpfm4 lacks only these of perf's names. */
        if (generic->type == PPAML_TYPE_FLOPS || strstr(generic->name, "alignment") ||
            strstr(generic->name, "emulation"))
            continue;
        char name[100];
        snprintf(name, sizeof name, "perf::%s", generic->name);
        struct perf_event_attr expected = encode(name);
        struct ppaml_code code = resolve(generic->name).terms[0].code;
        ck_assert_msg(code.type == expected.type && code.config == expected.config, "%s", name);
    }
}
END_TEST

START_TEST(names_come_out_as_perf_spells_them)
{
    static const struct {
        const char *typed, *name;
        unsigned modes;
    } cases[] = {
        {"CPU-Cycles", "cycles", 1},
        {"PAPI_TOT_INS:u", "instructions", 1},
        {"papi_tot_cyc:K", "cycles:k", 2},
        {"l1-DCACHE-load-misses:ku", "L1-dcache-load-misses:uk", 3},
        {"faults:u:k", "page-faults:uk", 3},
        {"migrations", "cpu-migrations", 3},
        {"task-clock:uk", "task-clock:uk", 1},
        {"r01c7:k", "r01c7:k", 2},
    };
    for (size_t i = 0; i < PPAML_LENGTH(cases); i++) {
        struct ppaml_event event = resolve(cases[i].typed);
        ck_assert_str_eq(event.problem, "");
        ck_assert_str_eq(event.name, cases[i].name);
        ck_assert_uint_eq(event.terms[0].code.modes, cases[i].modes);
    }
    ck_assert_str_eq(resolve("Papi_Dp_Ops:uk").name, "flops-dp:uk");
}
END_TEST

START_TEST(raw_native_and_breakpoint_codes)
{
    struct ppaml_code code = resolve("R01C7").terms[0].code;
    ck_assert(code.type == PERF_TYPE_RAW && code.config == 0x1c7);
#if defined(__aarch64__)
    code = resolve("arm_n1::inst_retired:k").terms[0].code;
    ck_assert_uint_eq(code.config, 0x08);
#else
    code = resolve("skx::fp_arith_inst_retired.scalar_double:k").terms[0].code;
    ck_assert_uint_eq(code.config, 0x1c7);
#endif
    ck_assert_uint_eq(code.modes, PPAML_MODE_KERNEL);
    code = resolve("mem:0x1000/8:w:u").terms[0].code;
    ck_assert(code.type == PERF_TYPE_BREAKPOINT && code.config1 == 0x1000 && code.config2 == 8);
    ck_assert_uint_eq(code.breakpoint_access, HW_BREAKPOINT_W);
    code = resolve("mem:4096").terms[0].code;
    ck_assert(code.config1 == 0x1000 && code.breakpoint_access == HW_BREAKPOINT_RW);
}
END_TEST

START_TEST(a_bad_name_gets_its_cause)
{
    static const char *const cases[][2] = {
        {"cycels", "is cycles"},
        {"page_fault", "is page-faults"},
        {"PAPI_TOT_INST", "is PAPI_TOT_INS"},
        {"cycles:p", "unknown modifier"},
        {"cycles instructions", "commas"},
        {"cpu/event=0x3c/", "raw code"},
        {"task-clock:k", "cannot tell"},
        {"PERF_COUNT_SW_PAGE_FAULTS:u=0", "neither user nor kernel"},
        {"PERF_COUNT_SW_PAGE_FAULTS:mg=1", "neither user nor kernel"},
        {"mem:0x10:wx", "not a breakpoint"},
        {"mem:7ffe10:w", "not a breakpoint"},
        {"mem:0000000000404020:w", "not a breakpoint"}, /* as nm prints it */
        {"mem:0x10/9", "not a breakpoint"},
        {"r12345678901234567", "no such event"},
        {":u", "no such event"},
        {"auto", "stand alone"},
    };
    for (size_t i = 0; i < PPAML_LENGTH(cases); i++) {
        struct ppaml_event event = resolve(cases[i][0]);
        ck_assert_int_lt(event.status, 0);
        ASSERT_HAS(event.problem, cases[i][1]);
    }
    ck_assert_str_eq(resolve("a\033[2J\xff").name, "a?[2J?");
    char huge[1000] = {0};
    struct ppaml_event event = resolve(memset(huge, 'r', sizeof huge - 1));
    ASSERT_HAS(event.problem, "at most 199 bytes");
}
END_TEST

static void assert_list(const char *text, const char *expected)
{
    ppaml_event_list list = {0};
    char names[500] = "";
    ck_assert_int_eq(ppaml_list_parse(&list, text), 0);
    for (size_t i = 0; i < list.count; i++)
        snprintf(strchr(names, '\0'), 100, "[%.90s]", list.items[i].name);
    ck_assert_str_eq(names, expected);
    free(list.items);
}

START_TEST(lists_as_users_type_them)
{
    assert_list(" cs ,\tFAULTS,,\r\n", "[context-switches][page-faults]");
    assert_list("cs,{cycles, branches}:k,{faults}",
                "[context-switches][cycles:k][branches:k][page-faults]");
    assert_list("mem:0x10/8:w,mem:0x20/4:w", "[mem:0x10/8:w][mem:0x20/4:w]");
    assert_list("cpu/event=1,umask=2/u,cycles", "[cpu/event=1,umask=2/u][cycles]");
    assert_list(" None ", "");

    ppaml_event_list list = {0};
    static const char *const unbalanced[] = {"{cs", "cs}", "{{cs}}", "{cs}faults"};
    for (size_t i = 0; i < PPAML_LENGTH(unbalanced); i++)
        ASSERT_FAILS(ppaml_list_parse(&list, unbalanced[i]), EINVAL, "braces");
    ASSERT_FAILS(ppaml_list_parse(&list, " , "), EINVAL, "empty");
    char many[65 * 3 + 1] = "";
    for (size_t i = 0; i < 65; i++)
        memcpy(many + 3 * i, "cs,", sizeof "cs,");
    ck_assert_int_eq(ppaml_list_parse(&list, many + 3), 0);
    ASSERT_FAILS(ppaml_list_parse(&list, many), E2BIG, "more than 64");
    free(list.items);
}
END_TEST

Suite *unit_suite(void)
{
    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    return SUITE_OF("names", flop_codes_are_those_of_libpfm4, generic_codes_are_those_of_libpfm4,
                    names_come_out_as_perf_spells_them, raw_native_and_breakpoint_codes,
                    a_bad_name_gets_its_cause, lists_as_users_type_them);
}
