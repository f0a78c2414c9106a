#include "counters/plan.h"

#include "counters/machine.h"
#include "counters/shortcuts.h"

#include <stdlib.h>

enum {
    /* The codes that Arm's architecture gives these events on every core. */
    ARM_INST_RETIRED = 0x08,
    ARM_CPU_CYCLES = 0x11
};

static enum ppaml_method method_for(const struct ppaml_code *code)
{
    if (ppaml_code_is_hardware(code))
        return PPAML_BY_REGISTER;
    if (ppaml_code_is_clock(code))
        return PPAML_BY_CLOCK;
    if (code->type != PERF_TYPE_SOFTWARE)
        return PPAML_BY_CALL;
    switch (code->config) {
    case PERF_COUNT_SW_PAGE_FAULTS:
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
        return PPAML_BY_RING;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
        return PPAML_BY_USAGE;
    default:
        return PPAML_BY_CALL;
    }
}

/* Only a generic event means the same on every kind of core. */
static uint32_t kinds_for(const struct ppaml_code *code)
{
    return ppaml_code_is_generic(code) ? (uint32_t)ppaml_machine_get()->core_kinds : 1;
}

static void choose_hardware_reads(struct ppaml_planned_group *group, enum ppaml_sharing sharing)
{
    const struct ppaml_machine *machine = ppaml_machine_get();
    bool is_hybrid = machine->core_kinds > 1;
    /* big.LITTLE allows user reads only to a thread that stays on one kind of core. */
    group->mapped =
        !(is_hybrid && machine->vendor == PPAML_VENDOR_ARM64) && ppaml_shortcut_for_hardware();
    group->open_flags = (group->mapped ? PPAML_OPEN_USER_READS : 0) |
                        (sharing == PPAML_EXACT ? PPAML_OPEN_PINNED : 0);
    group->scalable = group->kinds == machine->core_kinds;
}

static struct ppaml_planned_group group_for(const struct ppaml_code *code,
                                            enum ppaml_sharing sharing)
{
    struct ppaml_planned_group group = {.method = method_for(code), .kinds = kinds_for(code)};
    if (group.method == PPAML_BY_REGISTER) {
        choose_hardware_reads(&group, sharing);
    } else if (group.method == PPAML_BY_RING) {
        group.mapped = ppaml_shortcut_for_faults();
        group.open_flags = group.mapped ? PPAML_OPEN_RING : 0;
    } else if (group.method != PPAML_BY_CALL) {
        group.mapped = ppaml_shortcut_for_switches();
    }
    return group;
}

static bool belong_together(const struct ppaml_code *a, const struct ppaml_code *b,
                            enum ppaml_sharing sharing)
{
    return sharing != PPAML_IN_TURN && ppaml_code_is_hardware(a) && ppaml_code_is_hardware(b) &&
           kinds_for(a) == kinds_for(b);
}

/* Gives a generic event to the PMU of one kind of core. On big.LITTLE, older kernels such as 6.1
 * refuse a PMU in a generic event's config, so the events of `auto` go by their own codes there. */
static void bind_to_kind(struct ppaml_code *code, uint32_t kind)
{
    const struct ppaml_machine *machine = ppaml_machine_get();
    bool is_cycles = code->config == PERF_COUNT_HW_CPU_CYCLES;
    if (machine->vendor == PPAML_VENDOR_ARM64 && code->type == PERF_TYPE_HARDWARE &&
        (is_cycles || code->config == PERF_COUNT_HW_INSTRUCTIONS)) {
        code->type = machine->pmu_types[kind];
        code->config = is_cycles ? ARM_CPU_CYCLES : ARM_INST_RETIRED;
    } else {
        code->config |= (uint64_t)machine->pmu_types[kind] << PPAML_PMU_TYPE_SHIFT;
    }
}

static int add_sources(struct ppaml_plan *plan, const struct ppaml_planned_group *group,
                       const struct ppaml_event *event, uint32_t counter, uint32_t kind)
{
    for (size_t i = 0; i < event->term_count; i++) {
        struct ppaml_planned_source *source = PPAML_PUSH(&plan->sources);
        if (!source)
            return -ENOMEM;
        *source =
            (struct ppaml_planned_source){event->terms[i].code, event->terms[i].weight, counter};
        if (group->kinds > 1)
            bind_to_kind(&source->code, kind);
        /* getrusage gives the count. This event's page only shows that a switch has happened. */
        if (group->method == PPAML_BY_USAGE)
            source->code = (struct ppaml_code){PERF_TYPE_SOFTWARE, PPAML_MODE_USER,
                                               .config = PERF_COUNT_SW_TASK_CLOCK};
    }
    return 0;
}

/* Adds the group that `leader` leads, and takes its events out of `unplaced`. */
static int add_group(struct ppaml_plan *plan, const struct ppaml_event **unplaced, uint32_t leader)
{
    struct ppaml_planned_group *group = PPAML_PUSH(&plan->groups);
    if (!group)
        return -ENOMEM;
    const struct ppaml_code *code = &unplaced[leader]->terms[0].code;
    *group = group_for(code, plan->sharing);
    group->first = (uint32_t)plan->sources.count;
    int status = 0;
    for (uint32_t kind = 0; kind < group->kinds; kind++) {
        for (uint32_t i = leader; i < plan->counter_count && !status; i++) {
            if (!unplaced[i] ||
                (i != leader && !belong_together(code, &unplaced[i]->terms[0].code, plan->sharing)))
                continue;
            status = add_sources(plan, group, unplaced[i], i, kind);
            group->counters |= UINT64_C(1) << i;
            if (kind + 1 == group->kinds) {
                group->sources_per_kind += (uint32_t)unplaced[i]->term_count;
                unplaced[i] = NULL;
            }
        }
    }
    return !status && group->sources_per_kind > PPAML_MAX_GROUP_SIZE ? -ENOSPC : status;
}

int ppaml_plan_make(struct ppaml_plan *plan, const struct ppaml_event *events, size_t count,
                    enum ppaml_sharing sharing)
{
    const struct ppaml_event *unplaced[PPAML_MAX_EVENTS] = {0};
    plan->sharing = sharing;
    plan->counter_count = plan->groups.count = plan->sources.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!events[i].status)
            unplaced[plan->counter_count++] = &events[i];
    int status = 0;
    for (uint32_t i = 0; i < plan->counter_count && !status; i++)
        if (unplaced[i])
            status = add_group(plan, unplaced, i);
    return status;
}

void ppaml_plan_free(struct ppaml_plan *plan)
{
    free(plan->groups.items);
    free(plan->sources.items);
    *plan = (struct ppaml_plan){0};
}
