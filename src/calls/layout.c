#include "calls/layout.h"

#include "base/error.h"
#include "base/text.h"
#include "base/trace_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    /* Over less time than this, the rate that the process measured at its start is the better. */
    RATE_SPAN_MIN_NS = 1000000,
    /* Room below the first event for a negative clock offset's error. */
    OFFSET_HEADROOM_NS = 1000000000,
};

/* False without memory. */
static bool take_origin(struct ppaml_layout *layout, uint32_t name)
{
    const struct ppaml_run_names *names = &layout->catalog->names;
    if (name >= names->origins.capacity)
        return true;
    uint32_t region = layout->region_of_name[name];
    if (!PPAML_RESERVE(&layout->origins, region + (size_t)1))
        return false;
    layout->origins.items[region] = names->origins.items[name];
    layout->roles |= 1U << names->origins.items[name].role;
    return true;
}

/* PPAML_INTERN_NONE without memory. A marked phase keeps its name whatever else is traced. */
static uint32_t add_region(struct ppaml_layout *layout, uint32_t name)
{
    const struct ppaml_run_names *names = &layout->catalog->names;
    const char *given = names->phases.keys.items[name].bytes;
    char *longer = NULL;
    if (ppaml_run_names_has_marked_twin(names, name) &&
        asprintf(&longer, "%s" PPAML_TRACE_TWIN_SUFFIX, given) < 0)
        return PPAML_INTERN_NONE;
    char *text = ppaml_text_to_utf8(longer ?: given);
    uint32_t region = text ? ppaml_intern_add_text(&layout->regions, text) : PPAML_INTERN_NONE;
    free(text);
    free(longer);
    return region;
}

/* In the order of the processes, which does not depend on the file system as that of names does. */
static int number_regions(struct ppaml_layout *layout, const struct ppaml_spooled_process *process)
{
    for (size_t i = 0; i < process->phase_names.count; i++) {
        struct ppaml_name_range range = process->phase_names.items[i];
        for (uint32_t name = range.first; name < range.first + range.count; name++) {
            if (layout->region_of_name[name] != PPAML_INTERN_NONE)
                continue;
            layout->region_of_name[name] = add_region(layout, name);
            if (layout->region_of_name[name] == PPAML_INTERN_NONE || !take_origin(layout, name))
                return ppaml_fail_memory();
        }
    }
    return 0;
}

void ppaml_assignment_list_regions(const struct ppaml_assignment *assignment,
                                   const struct ppaml_spooled_process *process, uint32_t *regions)
{
    for (size_t i = 0; i < process->phase_names.count; i++) {
        struct ppaml_name_range range = process->phase_names.items[i];
        regions = mempcpy(regions, assignment->region_of_name + range.first,
                          range.count * sizeof *regions);
    }
}

static int number_metric_class(struct ppaml_layout *layout,
                               const struct ppaml_spooled_process *process,
                               struct ppaml_assignment *assignment)
{
    if (!process->counters.count)
        return 0;
    size_t size = 0;
    for (size_t i = 0; i < process->counters.count; i++)
        size += strlen(process->counters.items[i].name) + 1;
    char *names = malloc(size), *end = names;
    if (!names)
        return ppaml_fail_memory();
    for (size_t i = 0; i < process->counters.count; i++)
        end = stpcpy(end, process->counters.items[i].name) + 1;
    assignment->metric_class = ppaml_intern_add(&layout->metric_classes, names, size);
    free(names);
    if (assignment->metric_class == PPAML_INTERN_NONE)
        return ppaml_fail_memory();
    if (assignment->metric_class == layout->first_members.count) {
        if (!PPAML_APPEND(&layout->first_members, layout->members))
            return ppaml_fail_memory();
        layout->members += (uint32_t)process->counters.count;
    }
    assignment->first_member = layout->first_members.items[assignment->metric_class];
    return 0;
}

/* Processes with the same list of names share its classes. The run keeps each text once, so its
 * address stands for it. */
static bool number_list(struct ppaml_layout *layout, struct ppaml_intern *lists, uint32_t *firsts,
                        const struct ppaml_name_list *names, uint32_t *first)
{
    size_t known = lists->keys.count;
    uint32_t list = names->count
                        ? ppaml_intern_add(lists, names->items, names->count * sizeof *names->items)
                        : 0;
    if (names->count && list == known) {
        firsts[list] = layout->classes;
        layout->classes += (uint32_t)names->count;
    }
    *first = list == PPAML_INTERN_NONE ? 0 : firsts[list];
    return list != PPAML_INTERN_NONE;
}

static int number_named_classes(struct ppaml_layout *layout, enum ppaml_name_kind kind)
{
    struct ppaml_intern lists = {0};
    uint32_t *firsts = calloc(layout->catalog->processes.count + 1, sizeof *firsts);
    bool numbered = firsts != NULL;
    for (size_t i = 0; i < layout->catalog->processes.count && numbered; i++) {
        const struct ppaml_spooled_process *process = &layout->catalog->processes.items[i];
        struct ppaml_assignment *assignment = &layout->assignments[i];
        numbered = kind == PPAML_NAME_AMOUNT
                       ? number_list(layout, &lists, firsts, &process->amounts,
                                     &assignment->first_amount_class)
                       : number_list(layout, &lists, firsts, &process->values,
                                     &assignment->first_value_class);
        assignment->first_joined_amount = layout->members + assignment->first_amount_class -
                                          (uint32_t)layout->metric_classes.keys.count;
    }
    ppaml_intern_free(&lists);
    free(firsts);
    return numbered ? 0 : ppaml_fail_memory();
}

/* Processes that read one clock get one conversion, so their order in the trace is exact. */
struct clock_domain {
    struct ppaml_clock_reading first, last;
    uint64_t ticks_per_second;
    const struct ppaml_spooled_process *most_measured;
};

static void widen(struct clock_domain *domain, const struct ppaml_spooled_process *process)
{
    if (!domain->ticks_per_second || process->facts.first.ticks < domain->first.ticks)
        domain->first = process->facts.first;
    if (process->latest.ticks >= domain->last.ticks)
        domain->last = process->latest;
    domain->ticks_per_second = process->facts.ticks_per_second;
    if (process->offsets.count > (domain->most_measured ? domain->most_measured->offsets.count : 0))
        domain->most_measured = process;
}

static void assign_clock(struct ppaml_assignment *assignment, const struct clock_domain *domain,
                         uint64_t origin_ns)
{
    int64_t span = (int64_t)(domain->last.monotonic_ns - domain->first.monotonic_ns);
    double stated = 1e9 / (double)domain->ticks_per_second;
    double measured = (double)span / (double)MAX(domain->last.ticks - domain->first.ticks, 1);
    bool sound = span >= RATE_SPAN_MIN_NS && measured > 0.99 * stated && measured < 1.01 * stated;
    assignment->ns_per_tick = sound ? measured : stated;
    assignment->zero_ticks = domain->first.ticks;
    assignment->zero_ns = domain->first.realtime_ns - origin_ns;
}

static void assign_offsets(struct ppaml_assignment *assignment,
                           const struct ppaml_spooled_process *process,
                           const struct ppaml_assignment *reference)
{
    assignment->has_offsets = true;
    for (size_t i = 0; i < 2; i++) {
        const struct ppaml_clock_offset *measured =
            &process->offsets.items[i ? process->offsets.count - 1 : 0];
        uint64_t time = ppaml_assignment_ns(assignment, measured->ticks);
        uint64_t true_time = ppaml_assignment_ns(reference, measured->reference_ticks);
        assignment->offsets[i] = (struct ppaml_time_offset){time, (int64_t)(true_time - time)};
        assignment->offset_error_ns = MAX(assignment->offset_error_ns, measured->error_ns);
    }
    /* A killed job measured only once, and readers ignore a single offset. */
    if (assignment->offsets[1].time <= assignment->offsets[0].time) {
        assignment->offsets[1] = assignment->offsets[0];
        assignment->offsets[1].time++;
    }
}

/* The clock that the others were measured against is its own reference. */
static bool is_reference(const struct ppaml_spooled_process *process)
{
    const struct ppaml_clock_offset *first = process->offsets.items;
    return process->offsets.count && first->ticks == first->reference_ticks && !first->error_ns;
}

/* An offset does not say which clock it was measured against. So if communicators with leaders on
 * different clocks share the run, none can be used. */
static const struct ppaml_assignment *find_reference(const struct ppaml_layout *layout)
{
    const struct ppaml_spooled_process *processes = layout->catalog->processes.items, *found = NULL;
    for (size_t i = 0; i < layout->catalog->processes.count; i++) {
        if (!is_reference(&processes[i]))
            continue;
        if (found && strcmp(found->clock_domain, processes[i].clock_domain) != 0)
            return NULL;
        found = &processes[i];
    }
    return found ? &layout->assignments[found - processes] : NULL;
}

static int assign_clocks(struct ppaml_layout *layout)
{
    const struct ppaml_spooled_process *processes = layout->catalog->processes.items;
    size_t count = layout->catalog->processes.count;
    struct ppaml_intern names = {0};
    struct clock_domain *domains = calloc(count + 1, sizeof *domains);
    int status = domains ? 0 : ppaml_fail_memory();
    const struct ppaml_assignment *reference = find_reference(layout);
    for (size_t i = 0; i < count && !status; i++) {
        uint32_t domain = ppaml_intern_add_text(&names, processes[i].clock_domain);
        if (domain == PPAML_INTERN_NONE)
            status = ppaml_fail_memory();
        else
            widen(&domains[domain], &processes[i]);
    }
    layout->origin_ns = UINT64_MAX;
    for (size_t i = 0; i < names.keys.count && !status; i++)
        layout->origin_ns = MIN(layout->origin_ns, domains[i].first.realtime_ns);
    layout->origin_ns -= reference ? OFFSET_HEADROOM_NS : 0;
    for (size_t i = 0; i < count && !status; i++) {
        uint32_t domain = ppaml_intern_add_text(&names, processes[i].clock_domain);
        assign_clock(&layout->assignments[i], &domains[domain], layout->origin_ns);
    }
    /* A forked child, or a rank that ended early, has not seen all of its clock's measurements. */
    for (size_t i = 0; i < count && reference && !status; i++) {
        const struct ppaml_spooled_process *measured =
            domains[ppaml_intern_add_text(&names, processes[i].clock_domain)].most_measured;
        if (measured)
            assign_offsets(&layout->assignments[i],
                           processes[i].offsets.count > 1 ? &processes[i] : measured, reference);
    }
    free(domains);
    ppaml_intern_free(&names);
    return status;
}

int ppaml_layout_make(struct ppaml_layout *layout, const struct ppaml_catalog *catalog)
{
    const struct ppaml_spooled_process *processes = catalog->processes.items;
    *layout = (struct ppaml_layout){.catalog = catalog};
    layout->assignments = calloc(catalog->processes.count + 1, sizeof *layout->assignments);
    size_t bytes = (catalog->names.phases.keys.count + 1) * sizeof *layout->region_of_name;
    if (!layout->assignments || !(layout->region_of_name = malloc(bytes)))
        return ppaml_fail_memory();
    memset(layout->region_of_name, 0xFF, bytes);
    int status =
        assign_clocks(layout) ?: ppaml_communicators_gather(&layout->communicators, catalog);
    const uint32_t *communicators = layout->communicators.numbers;
    bool is_folded = false;
    for (size_t i = 0; i < catalog->processes.count && !status; i++) {
        struct ppaml_assignment *assignment = &layout->assignments[i];
        assignment->process = (uint32_t)i;
        assignment->first_location = layout->locations;
        assignment->locations = processes[i].locations;
        assignment->region_of_name = layout->region_of_name;
        assignment->communicators = communicators;
        communicators += processes[i].communicators.count;
        layout->locations += assignment->locations;
        if (!(status = number_regions(layout, &processes[i])))
            status = number_metric_class(layout, &processes[i], assignment);
        for (size_t lane = 0; lane < processes[i].lanes.count; lane++)
            is_folded |= processes[i].lanes.items[lane].folding.is_folded;
    }
    layout->classes = (uint32_t)layout->metric_classes.keys.count;
    return status ?: number_named_classes(layout, PPAML_NAME_AMOUNT) ?: number_named_classes(layout, PPAML_NAME_VALUE) ?: is_folded ? ppaml_layout_ask_for_summary(layout) : 0;
}

int ppaml_layout_ask_for_summary(struct ppaml_layout *layout)
{
    for (size_t i = 0; i < layout->catalog->processes.count; i++) {
        struct ppaml_assignment *assignment = &layout->assignments[i];
        assignment->is_summed = true;
        if (layout->catalog->processes.items[i].running &&
            (assignment->unseen_region =
                 ppaml_intern_add_text(&layout->regions, "(a new phase)")) == PPAML_INTERN_NONE)
            return ppaml_fail_memory();
    }
    return 0;
}

void ppaml_layout_free(struct ppaml_layout *layout)
{
    free(layout->region_of_name);
    free(layout->assignments);
    free(layout->origins.items);
    free(layout->first_members.items);
    ppaml_communicators_free(&layout->communicators);
    ppaml_intern_free(&layout->regions);
    ppaml_intern_free(&layout->metric_classes);
}
