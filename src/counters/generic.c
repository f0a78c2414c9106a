#include "counters/generic.h"

#include <ppaml/counters.h>
#include <strings.h>

/* clang-format off */
#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, "PERF_COUNT_HW_" #id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, "PERF_COUNT_SW_" #id
#define FLOPS(precision) PPAML_TYPE_FLOPS, PPAML_PRECISION_##precision, ""
#define CACHE(cache, operation, result) PERF_TYPE_HW_CACHE,                 \
    PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
    PERF_COUNT_HW_CACHE_RESULT_##result << 16,                              \
    "PERF_COUNT_HW_CACHE_" #cache ":" #operation ":" #result

const struct ppaml_generic ppaml_generics[] = {
    {"cycles", HARDWARE(CPU_CYCLES), "Core cycles", {"cpu-cycles", "PAPI_TOT_CYC"}},
    {"instructions", HARDWARE(INSTRUCTIONS), "Instructions retired", {"PAPI_TOT_INS"}},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES), "Cycles at the base frequency", {"PAPI_REF_CYC"}},
    {"bus-cycles", HARDWARE(BUS_CYCLES), "Bus cycles", {0}},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), "Cycles stalled on fetching",
     {"idle-cycles-frontend"}},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), "Cycles stalled on executing",
     {"idle-cycles-backend"}},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS), "Branches retired",
     {"branch-instructions", "PAPI_BR_INS"}},
    {"branch-misses", HARDWARE(BRANCH_MISSES), "Branches mispredicted", {"PAPI_BR_MSP"}},
    {"cache-references", HARDWARE(CACHE_REFERENCES), "Accesses to a cache, often the last", {0}},
    {"cache-misses", HARDWARE(CACHE_MISSES), "Misses in that cache", {0}},

    {"flops", FLOPS(ALL), "Floating-point operations", {"PAPI_FP_OPS"}},
    {"flops-sp", FLOPS(SINGLE), "Single-precision operations", {"PAPI_SP_OPS"}},
    {"flops-dp", FLOPS(DOUBLE), "Double-precision operations", {"PAPI_DP_OPS"}},

    {"L1-dcache-loads", CACHE(L1D, READ, ACCESS), "L1 data loads", {"PAPI_L1_DCR"}},
    {"L1-dcache-load-misses", CACHE(L1D, READ, MISS), "L1 data load misses",
     {"PAPI_L1_LDM", "PAPI_L1_DCM"}},
    {"L1-dcache-stores", CACHE(L1D, WRITE, ACCESS), "L1 data stores", {"PAPI_L1_DCW"}},
    {"L1-dcache-store-misses", CACHE(L1D, WRITE, MISS), "L1 data store misses", {"PAPI_L1_STM"}},
    {"L1-dcache-prefetches", CACHE(L1D, PREFETCH, ACCESS), "L1 data prefetches", {0}},
    {"L1-dcache-prefetch-misses", CACHE(L1D, PREFETCH, MISS), "L1 data prefetch misses", {0}},
    {"L1-icache-loads", CACHE(L1I, READ, ACCESS), "L1 instruction fetches", {"PAPI_L1_ICA"}},
    {"L1-icache-load-misses", CACHE(L1I, READ, MISS), "L1 instruction misses", {"PAPI_L1_ICM"}},
    {"LLC-loads", CACHE(LL, READ, ACCESS), "Last-level cache loads", {"PAPI_L3_DCR"}},
    {"LLC-load-misses", CACHE(LL, READ, MISS), "Last-level cache load misses", {"PAPI_L3_LDM"}},
    {"LLC-stores", CACHE(LL, WRITE, ACCESS), "Last-level cache stores", {"PAPI_L3_DCW"}},
    {"LLC-store-misses", CACHE(LL, WRITE, MISS), "Last-level cache store misses", {"PAPI_L3_STM"}},
    {"LLC-prefetches", CACHE(LL, PREFETCH, ACCESS), "Last-level cache prefetches", {0}},
    {"LLC-prefetch-misses", CACHE(LL, PREFETCH, MISS), "Last-level cache prefetch misses", {0}},
    {"dTLB-loads", CACHE(DTLB, READ, ACCESS), "Data TLB loads", {0}},
    {"dTLB-load-misses", CACHE(DTLB, READ, MISS), "Data TLB load misses", {"PAPI_TLB_DM"}},
    {"dTLB-stores", CACHE(DTLB, WRITE, ACCESS), "Data TLB stores", {0}},
    {"dTLB-store-misses", CACHE(DTLB, WRITE, MISS), "Data TLB store misses", {0}},
    {"iTLB-loads", CACHE(ITLB, READ, ACCESS), "Instruction TLB loads", {0}},
    {"iTLB-load-misses", CACHE(ITLB, READ, MISS), "Instruction TLB misses", {"PAPI_TLB_IM"}},
    {"branch-loads", CACHE(BPU, READ, ACCESS), "Branch predictor look-ups", {0}},
    {"branch-load-misses", CACHE(BPU, READ, MISS), "Branch predictor misses", {0}},
    {"node-loads", CACHE(NODE, READ, ACCESS), "Loads from memory", {0}},
    {"node-load-misses", CACHE(NODE, READ, MISS), "Loads from another node's memory", {0}},
    {"node-stores", CACHE(NODE, WRITE, ACCESS), "Stores to memory", {0}},
    {"node-store-misses", CACHE(NODE, WRITE, MISS), "Stores to another node's memory", {0}},

    {"task-clock", SOFTWARE(TASK_CLOCK), "Time on a CPU, in user and kernel mode", {0}},
    {"cpu-clock", SOFTWARE(CPU_CLOCK), "Time on a CPU, by that CPU's clock", {0}},
    {"page-faults", SOFTWARE(PAGE_FAULTS), "Page faults", {"faults"}},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN), "Page faults that needed no I/O", {0}},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that needed I/O", {0}},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES), "Times the thread left its CPU", {"cs"}},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS), "Moves to another CPU", {"migrations"}},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS), "Accesses that the kernel aligned", {0}},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS), "Instructions that the kernel emulated", {0}},
    {0},
};
/* clang-format on */

const struct ppaml_generic *ppaml_generic_find(const char *name)
{
    for (const struct ppaml_generic *generic = ppaml_generics; generic->name; generic++) {
        if (strcasecmp(name, generic->name) == 0)
            return generic;
        for (const char *const *alias = generic->aliases; *alias; alias++)
            if (strcasecmp(name, *alias) == 0)
                return generic;
    }
    return NULL;
}

const struct ppaml_generic *ppaml_generic_find_native(const char *native)
{
    for (const struct ppaml_generic *generic = ppaml_generics; generic->name; generic++)
        if (*native && strcasecmp(native, generic->native) == 0)
            return generic;
    return NULL;
}

void ppaml_generic_suggest(struct ppaml_hint *hint)
{
    for (const struct ppaml_generic *generic = ppaml_generics; generic->name; generic++) {
        ppaml_hint_consider(hint, generic->name);
        for (const char *const *alias = generic->aliases; *alias; alias++)
            ppaml_hint_consider(hint, *alias);
    }
}
