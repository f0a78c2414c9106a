#include "counters/flops.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Every one of these events counts a fused multiply-add as two. */

/* Intel counts instructions by width. Widths of equal weight share a counter. */
#define ARITH(weight, mask, names)                                 \
    {                                                              \
        weight, (mask) << 8 | 0xc7, "FP_ARITH_INST_RETIRED:" names \
    }

/* Zen 1 has a mask for each kind of operation, in each precision. */
#define ZEN1_MASKS(p) ":" p "_ADD_SUB_FLOPS:" p "_MULT_FLOPS:" p "_DIV_FLOPS:" p "_MULT_ADD_FLOPS"

/* clang-format off */
#define AVX_SINGLE ARITH(1, 0x02, "SCALAR_SINGLE"), ARITH(4, 0x08, "128B_PACKED_SINGLE"), \
                   ARITH(8, 0x20, "256B_PACKED_SINGLE")
#define AVX_DOUBLE ARITH(1, 0x01, "SCALAR_DOUBLE"), ARITH(2, 0x04, "128B_PACKED_DOUBLE"), \
                   ARITH(4, 0x10, "256B_PACKED_DOUBLE")
#define AVX_BELOW_8 ARITH(1, 0x03, "SCALAR_DOUBLE:SCALAR_SINGLE"), \
                    ARITH(2, 0x04, "128B_PACKED_DOUBLE"), \
                    ARITH(4, 0x18, "128B_PACKED_SINGLE:256B_PACKED_DOUBLE")

static const struct ppaml_flop_term
    avx_all[] = {AVX_BELOW_8, ARITH(8, 0x20, "256B_PACKED_SINGLE"), {0}},
    avx_single[] = {AVX_SINGLE, {0}},
    avx_double[] = {AVX_DOUBLE, {0}},
    avx512_all[] = {AVX_BELOW_8, ARITH(8, 0x60, "256B_PACKED_SINGLE:512B_PACKED_DOUBLE"),
                    ARITH(16, 0x80, "512B_PACKED_SINGLE"), {0}},
    avx512_single[] = {AVX_SINGLE, ARITH(16, 0x80, "512B_PACKED_SINGLE"), {0}},
    avx512_double[] = {AVX_DOUBLE, ARITH(8, 0x40, "512B_PACKED_DOUBLE"), {0}},

    zen1_all[] = {{1, 0xff03, "RETIRED_SSE_AVX_OPERATIONS" ZEN1_MASKS("SP") ZEN1_MASKS("DP")}, {0}},
    zen1_single[] = {{1, 0x0f03, "RETIRED_SSE_AVX_OPERATIONS" ZEN1_MASKS("SP")}, {0}},
    zen1_double[] = {{1, 0xf003, "RETIRED_SSE_AVX_OPERATIONS" ZEN1_MASKS("DP")}, {0}},
    zen_all[] = {{1, 0x0f03, "RETIRED_SSE_AVX_FLOPS:ANY"}, {0}},
    zen4_all[] = {{1, 0x1f03, "RETIRED_SSE_AVX_FLOPS:ANY"}, {0}},

    sve_all[] = {{1, 0x80c1, "FP_FIXED_OPS_SPEC"},
                 {PPAML_WEIGHT_SVE, 0x80c0, "FP_SCALE_OPS_SPEC"}, {0}},
    sve_single[] = {{1, 0x80c5, "FP_SP_FIXED_OPS_SPEC"},
                    {PPAML_WEIGHT_SVE, 0x80c4, "FP_SP_SCALE_OPS_SPEC"}, {0}},
    sve_double[] = {{1, 0x80c7, "FP_DP_FIXED_OPS_SPEC"},
                    {PPAML_WEIGHT_SVE, 0x80c6, "FP_DP_SCALE_OPS_SPEC"}, {0}};

#define INTEL PPAML_VENDOR_INTEL, 6
#define ONE(model) {model, model}
#define AVX {avx_all, avx_single, avx_double}
#define AVX512 {avx512_all, avx512_single, avx512_double}

const struct ppaml_flop_model ppaml_flop_models[] = {
    {"Broadwell", "bdw", INTEL, {ONE(0x3d), ONE(0x47)}, AVX},
    {"Broadwell server", "bdw_ep", INTEL, {ONE(0x4f), ONE(0x56)}, AVX},
    {"Skylake", "skl", INTEL, {ONE(0x4e), ONE(0x5e), ONE(0x8e), ONE(0x9e), {0xa5, 0xa6}}, AVX},
    {"Skylake server or Cascade Lake", "skx", INTEL, {ONE(0x55)}, AVX512},
    {"Ice Lake", "icl", INTEL, {{0x7d, 0x7e}, {0x8c, 0x8d}, ONE(0xa7)}, AVX512},
    {"Ice Lake server", "icx", INTEL, {ONE(0x6a), ONE(0x6c)}, AVX512},
    {"Sapphire Rapids", "spr", INTEL, {ONE(0x8f)}, AVX512},
    {"Emerald Rapids", NULL, INTEL, {ONE(0xcf)}, AVX512},
    {"Granite Rapids", NULL, INTEL, {{0xad, 0xae}}, AVX512},
    {"Zen 1", "amd64_fam17h_zen1", PPAML_VENDOR_AMD, 0x17, {{0x00, 0x2f}},
     {zen1_all, zen1_single, zen1_double}},
    {"Zen 2", "amd64_fam17h_zen2", PPAML_VENDOR_AMD, 0x17, {{0x30, 0xaf}}, {zen_all}},
    {"Zen 3", "amd64_fam19h_zen3", PPAML_VENDOR_AMD, 0x19, {{0x00, 0x0f}, {0x20, 0x5f}}, {zen_all}},
    {"Zen 4", "amd64_fam19h_zen4", PPAML_VENDOR_AMD, 0x19, {{0x10, 0x1f}, {0x60, 0xaf}},
     {zen4_all}},
    {"Zen 5", NULL, PPAML_VENDOR_AMD, 0x1a, {{0x00, 0x2f}, {0x40, 0x4f}, {0x60, 0x7f}}, {zen_all}},
    {"A64FX", "arm_a64fx", PPAML_VENDOR_ARM64, 0x46, {ONE(0x001)},
     {sve_all, sve_single, sve_double}},
    {"Neoverse V1", "arm_v1", PPAML_VENDOR_ARM64, 0x41, {ONE(0xd40)}, {sve_all}},
    {"Neoverse N2", "arm_n2", PPAML_VENDOR_ARM64, 0x41, {ONE(0xd49)}, {sve_all}},
    {"Neoverse V2", "arm_v2", PPAML_VENDOR_ARM64, 0x41, {ONE(0xd4f)}, {sve_all}},
    {0},
};
/* clang-format on */

static const struct ppaml_flop_model *find_model(const struct ppaml_machine *machine)
{
    /* A raw code opens on any kind of core, and on the wrong one it counts something else. */
    if (machine->core_kinds > 1)
        return NULL;
    for (const struct ppaml_flop_model *model = ppaml_flop_models; model->name; model++) {
        if (model->vendor != machine->vendor || model->family != machine->family)
            continue;
        for (size_t i = 0; model->models[i].last; i++)
            if (model->models[i].first <= machine->model && machine->model <= model->models[i].last)
                return model;
    }
    return NULL;
}

const struct ppaml_flop_term *ppaml_flops_find_term(const struct ppaml_machine *machine,
                                                    const char *native)
{
    const struct ppaml_flop_model *model = find_model(machine);
    for (size_t i = 0; model && i < PPAML_LENGTH(model->formulas); i++)
        for (const struct ppaml_flop_term *term = model->formulas[i]; term && term->native; term++)
            if (strcasecmp(native, term->native) == 0)
                return term;
    return NULL;
}

static void add_term(struct ppaml_event *event, const struct ppaml_flop_term *term, uint32_t weight)
{
    size_t used = strlen(event->native);
    snprintf(event->native + used, sizeof event->native - used, "%s%u * %s",
             event->term_count ? " + " : "", weight, term->native);
    event->terms[event->term_count++] =
        (struct ppaml_term){{.type = PERF_TYPE_RAW, .config = term->config}, weight};
}

void ppaml_flops_resolve(struct ppaml_event *event, const struct ppaml_machine *machine,
                         ppaml_precision_t precision)
{
    const struct ppaml_flop_model *model = find_model(machine);
    if (!model) {
        ppaml_event_refuse(event, ENOENT,
                           "no FLOP formula is known for this CPU (family %#x, model %#x); name "
                           "its own events, which `ppaml-trace events '*fp*'` lists",
                           machine->family, machine->model);
        return;
    }
    if (!model->formulas[precision]) {
        ppaml_event_refuse(event, ENOENT,
                           "%s has no formula for one precision; count flops instead", model->name);
        return;
    }
    for (const struct ppaml_flop_term *term = model->formulas[precision]; term->native; term++) {
        uint32_t weight = term->weight == PPAML_WEIGHT_SVE ? machine->sve_bits / 128 : term->weight;
        if (weight)
            add_term(event, term, weight);
    }
}
