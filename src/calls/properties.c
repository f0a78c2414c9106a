#include "calls/properties.h"

#include "base/trace_names.h"
#include "spool/run/drop_advice.h"

#include <stdio.h>

enum {
    NAME_BYTES_MAX = 512
};

/* These three leave out what is empty or zero. */
static void put_text(struct ppaml_property_taker taker, const char *name, const char *text)
{
    if (*text)
        taker.take(taker.context,
                   &(struct ppaml_property){name, PPAML_PROPERTY_TEXT, .text = text});
}

static void put_count(struct ppaml_property_taker taker, const char *name, uint64_t count)
{
    if (count)
        taker.take(taker.context,
                   &(struct ppaml_property){name, PPAML_PROPERTY_COUNT, .count = count});
}

static void put_cost(struct ppaml_property_taker taker, const char *name, double cost)
{
    if (cost > 0)
        taker.take(taker.context,
                   &(struct ppaml_property){name, PPAML_PROPERTY_REAL, .real = cost});
}

static void put_costs(struct ppaml_property_taker taker,
                      const struct ppaml_spooled_process *process)
{
    put_cost(taker, PPAML_PROCESS_TRANSITION_NS, process->facts.transition_ns);
    put_cost(taker, PPAML_PROCESS_SIZE_NS, process->further_costs.size_ns);
    double binding_ns = 0;
    for (size_t i = 0; i < process->binding_costs.count; i++)
        binding_ns = process->binding_costs.items[i].phase
                         ? binding_ns
                         : process->binding_costs.items[i].call_ns;
    put_cost(taker, PPAML_PROCESS_SKIP_NS, ppaml_skip_ns(&process->further_costs, binding_ns));
    for (size_t i = 0; i < process->counters.count; i++) {
        const struct ppaml_spooled_counter *counter = &process->counters.items[i];
        char name[NAME_BYTES_MAX];
        snprintf(name, sizeof name, PPAML_PROCESS_TRANSITION_COUNT_PREFIX "%s", counter->name);
        put_cost(taker, name, counter->facts.per_transition);
    }
}

static void put_binding_costs(struct ppaml_property_taker taker, const struct ppaml_layout *layout)
{
    const struct ppaml_run_names *names = &layout->catalog->names;
    for (size_t i = 0; i < names->phases.keys.count && i < names->binding_ns.capacity; i++) {
        char name[NAME_BYTES_MAX];
        sprintf(name, PPAML_PROCESS_BINDING_NS_PREFIX "%u", layout->region_of_name[i]);
        if (layout->region_of_name[i] != PPAML_INTERN_NONE)
            put_cost(taker, name, names->binding_ns.items[i]);
    }
}

/* An empty value is one too. */
static void put_tags(struct ppaml_property_taker taker, const struct ppaml_description *description)
{
    for (size_t i = 0; i < description->tags.count; i++) {
        char name[NAME_BYTES_MAX];
        snprintf(name, sizeof name, PPAML_PROCESS_TAG_PREFIX "%s", description->tags.items[i].key);
        taker.take(taker.context,
                   &(struct ppaml_property){name, PPAML_PROPERTY_TEXT,
                                            .text = description->tags.items[i].value});
    }
}

static void put_what_was_left_out(struct ppaml_property_taker taker,
                                  const struct ppaml_spooled_process *process,
                                  const struct ppaml_described_process *described)
{
    put_text(taker, PPAML_PROCESS_END, described->end);
    put_count(taker, PPAML_PROCESS_DROPPED, described->dropped);
    if (described->left_off && !process->header.drop_cause)
        put_text(taker, PPAML_PROCESS_DROP_CAUSE,
                 "the file with the earlier timeline was removed; keep clean-ups away from a run's "
                 "folder");
    else if (described->dropped)
        put_text(taker, PPAML_PROCESS_DROP_CAUSE, ppaml_drop_advice(process->header.drop_cause));
    put_count(taker, PPAML_PROCESS_LEFT_OFF, described->left_off);
    char keep[24] = "summary";
    if (process->keep.room)
        sprintf(keep, "%llu", (unsigned long long)process->keep.room);
    put_text(taker, PPAML_PROCESS_KEEP, process->keep.room == UINT64_MAX ? "" : keep);
    put_count(taker, PPAML_PROCESS_MIN_DURATION, process->keep.min_duration_ns);
    put_count(taker, PPAML_PROCESS_INTERRUPTING, process->header.interrupting);
    put_count(taker, PPAML_PROCESS_REFUSED, process->header.refused);
    put_count(taker, PPAML_PROCESS_PAUSED_CALLS, described->paused_calls);
    put_count(taker, PPAML_PROCESS_MAX_DEPTH, process->facts.max_depth);
    put_count(taker, PPAML_PROCESS_DEEP_CALLS, described->deep_calls);
    put_text(taker, PPAML_PROCESS_EXCLUDED, process->excluded);
    put_text(taker, PPAML_PROCESS_UNMATCHED_PATTERNS, described->unmatched_patterns);
}

void ppaml_properties_of_process(const struct ppaml_description *description, size_t index,
                                 struct ppaml_property_taker taker)
{
    const struct ppaml_layout *layout = description->layout;
    const struct ppaml_spooled_process *process = &layout->catalog->processes.items[index];
    put_text(taker, PPAML_PROCESS_COMMAND, process->command);
    put_count(taker, PPAML_PROCESS_PID, process->header.pid);
    if (process->facts.rank != PPAML_NO_RANK)
        taker.take(taker.context, &(struct ppaml_property){PPAML_PROCESS_RANK, PPAML_PROPERTY_COUNT,
                                                           .count = (uint32_t)process->facts.rank});
    put_text(taker, PPAML_PROCESS_CPU, process->cpu);
    put_text(taker, PPAML_PROCESS_CLOCK, process->clock);
    put_text(taker, PPAML_PROCESS_CLOCK_ORDER, process->clock_order);
    put_count(taker, PPAML_PROCESS_CLOCK_ERROR, layout->assignments[index].offset_error_ns);
    put_text(taker, PPAML_PROCESS_EVENTS, process->events);
    put_text(taker, PPAML_PROCESS_EVENTS_PROBLEM, process->events_problem);
    put_count(taker, PPAML_PROCESS_CPU_NS, process->header.cpu_ns);
    if (process->header.threads && process->header.cpu_ns > process->header.traced_cpu_ns)
        put_count(taker, PPAML_PROCESS_UNTRACED_CPU_NS,
                  process->header.cpu_ns - process->header.traced_cpu_ns);
    put_costs(taker, process);
    if (index == 0) {
        put_binding_costs(taker, layout);
        put_tags(taker, description);
    }
    put_what_was_left_out(taker, process, &description->processes[index]);
}

static void put_finding(struct ppaml_property_taker taker,
                        const struct ppaml_spooled_process *process,
                        const struct ppaml_finding *finding)
{
    char name[NAME_BYTES_MAX];
    switch (finding->kind) {
    case PPAML_FOUND_TID:
        put_count(taker, PPAML_THREAD_ID, finding->value);
        break;
    case PPAML_FOUND_OWN_NS:
        put_count(taker, PPAML_THREAD_OWN_NS, finding->value);
        break;
    case PPAML_FOUND_OWN_COUNT:
        snprintf(name, sizeof name, PPAML_THREAD_OWN_COUNT_PREFIX "%s",
                 process->counters.items[finding->index].name);
        put_count(taker, name, finding->value);
        break;
    case PPAML_FOUND_STRAY_STOPS:
        sprintf(name, PPAML_THREAD_STRAY_STOPS_PREFIX "%u", finding->index);
        put_count(taker, name, finding->value);
        break;
    case PPAML_FOUND_NO_COUNTERS:
        put_text(taker, PPAML_THREAD_COUNTERS_ABSENT, finding->text);
        break;
    default:
        break;
    }
}

static void put_throttled(struct ppaml_property_taker taker, const struct ppaml_layout *layout,
                          const struct ppaml_described_thread *thread)
{
    const struct ppaml_spooled_process *process =
        &layout->catalog->processes.items[thread->process];
    const struct ppaml_spooled_count *counts = process->throttled.items;
    size_t at = 0;
    for (size_t end = process->throttled.count; at < end;) {
        size_t middle = (at + end) / 2;
        if (counts[middle].thread < thread->index)
            at = middle + 1;
        else
            end = middle;
    }
    for (; at < process->throttled.count && counts[at].thread == thread->index; at++) {
        char name[NAME_BYTES_MAX];
        sprintf(name, PPAML_THREAD_THROTTLED_PREFIX "%u", layout->region_of_name[counts[at].name]);
        put_count(taker, name, counts[at].calls);
    }
}

void ppaml_properties_of_thread(const struct ppaml_description *description,
                                const struct ppaml_described_thread *thread,
                                struct ppaml_property_taker taker)
{
    const struct ppaml_catalog *catalog = description->layout->catalog;
    if (ppaml_location_is_track(thread->location))
        put_count(taker, PPAML_THREAD_SPAN_TRACK, thread->index + 1);
    else
        put_throttled(taker, description->layout, thread);
    put_count(taker, PPAML_THREAD_SHOWN_CALLS, thread->shown_calls);
    put_count(taker, PPAML_THREAD_SHOWN_NS, thread->shown_ns);
    struct ppaml_finding finding;
    for (size_t at = thread->findings_at;
         ppaml_findings_next(description->findings, &at, &finding) &&
         finding.kind != PPAML_FOUND_THREAD;)
        put_finding(taker, &catalog->processes.items[thread->process], &finding);
}
