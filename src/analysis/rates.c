#include "analysis/rates.h"

#include "base/compiler.h"

#include <stdio.h>
#include <string.h>

enum {
    ALIASES = 3
};

/* Each term under perf's names and PAPI's. */
static const struct formula {
    const char *name, *heading;
    const char *numerator[ALIASES], *denominator[ALIASES];
    double scale;
} formulas[] = {
    {"ipc", "IPC", {"instructions", "PAPI_TOT_INS"}, {"cycles", "cpu-cycles", "PAPI_TOT_CYC"}, 1},
    {"mflops", "MFLOPS", {"flops", "PAPI_FP_OPS"}, {"time"}, 1000},
    {"mflops_sp", "MFLOPS SP", {"flops-sp", "PAPI_SP_OPS"}, {"time"}, 1000},
    {"mflops_dp", "MFLOPS DP", {"flops-dp", "PAPI_DP_OPS"}, {"time"}, 1000},
    {"branch_miss_percent",
     "branch miss%",
     {"branch-misses", "PAPI_BR_MSP"},
     {"branches", "branch-instructions", "PAPI_BR_INS"},
     100},
    {"cache_miss_percent", "cache miss%", {"cache-misses"}, {"cache-references"}, 100},
    {"l1d_miss_percent",
     "L1d miss%",
     {"L1-dcache-load-misses", "PAPI_L1_LDM", "PAPI_L1_DCM"},
     {"L1-dcache-loads", "PAPI_L1_DCR", "PAPI_L1_DCA"},
     100},
    {"l1i_miss_percent",
     "L1i miss%",
     {"L1-icache-load-misses", "PAPI_L1_ICM"},
     {"L1-icache-loads", "PAPI_L1_ICA"},
     100},
    {"l2_miss_percent", "L2 miss%", {"PAPI_L2_TCM"}, {"PAPI_L2_TCA"}, 100},
    {"llc_miss_percent",
     "LLC miss%",
     {"LLC-load-misses", "PAPI_L3_LDM"},
     {"LLC-loads", "PAPI_L3_DCR"},
     100},
    {"dtlb_miss_percent", "dTLB miss%", {"dTLB-load-misses", "PAPI_TLB_DM"}, {"dTLB-loads"}, 100},
    {"itlb_miss_percent", "iTLB miss%", {"iTLB-load-misses", "PAPI_TLB_IM"}, {"iTLB-loads"}, 100},
};

/* What follows the alias in the name, such as ":u"; NULL if the name is another. */
static const char *modifiers_after(const char *name, const char *const aliases[ALIASES])
{
    size_t length = strcspn(name, ":");
    for (size_t i = 0; i < ALIASES && aliases[i]; i++) {
        if (strlen(aliases[i]) == length && strncasecmp(name, aliases[i], length) == 0)
            return name + length;
    }
    return NULL;
}

static bool find_terms(const struct ppaml_trace *trace, const struct formula *formula,
                       struct ppaml_rate *rate)
{
    const struct ppaml_metric *metrics = trace->metrics.items;
    for (size_t top = PPAML_FIRST_COUNTER; top < trace->metrics.count; top++) {
        const char *wanted = modifiers_after(metrics[top].name, formula->numerator);
        for (size_t bottom = 0; wanted && bottom < trace->metrics.count; bottom++) {
            const char *found = modifiers_after(metrics[bottom].name, formula->denominator);
            /* The kernel's instructions over the user's cycles would mean nothing. */
            if (found && (bottom == PPAML_TIME || strcmp(found, wanted) == 0)) {
                *rate = (struct ppaml_rate){
                    .numerator = top, .denominator = bottom, .scale = formula->scale};
                snprintf(rate->name, sizeof rate->name, "%s", formula->name);
                snprintf(rate->heading, sizeof rate->heading, "%s", formula->heading);
                return true;
            }
        }
    }
    return false;
}

size_t ppaml_rates_find(const struct ppaml_trace *trace, struct ppaml_rate rates[PPAML_MAX_RATES])
{
    size_t count = 0;
    for (size_t i = 0; i < PPAML_LENGTH(formulas); i++)
        count += find_terms(trace, &formulas[i], &rates[count]);
    for (size_t i = ppaml_first_amount(trace); i < trace->metrics.count && count < PPAML_MAX_RATES;
         i++) {
        struct ppaml_rate *rate = &rates[count++];
        *rate = (struct ppaml_rate){
            .is_amounts = true, .numerator = i, .denominator = PPAML_TIME, .scale = 1e9};
        snprintf(rate->name, sizeof rate->name, "%s_per_second", trace->metrics.items[i].name);
        snprintf(rate->heading, sizeof rate->heading, "%s/s", trace->metrics.items[i].name);
    }
    return count;
}
