#include "record/describe.h"

#include "base/file.h"

#include <stdio.h>
#include <sys/utsname.h>

enum {
    TEXT_MAX = 4096
};

static void describe_command(struct ppaml_journal *journal)
{
    char text[TEXT_MAX];
    ssize_t size = ppaml_file_start("/proc/self/cmdline", text, sizeof text);
    for (ssize_t i = 0; i + 1 < size; i++)
        text[i] = text[i] ?: ' ';
    ppaml_journal_add_text(journal, PPAML_ENTRY_COMMAND, text);
}

static void append_field(char *cpu, size_t size, const char *info, const char *key,
                         const char *label)
{
    const char *line = strstr(info, key), *value = line ? strstr(line, ": ") : NULL;
    size_t length = strlen(cpu);
    if (value)
        snprintf(cpu + length, size - length, "%s%.*s", label, (int)strcspn(value + 2, "\n"),
                 value + 2);
}

static void describe_cpu(struct ppaml_journal *journal, const struct utsname *host)
{
    char info[TEXT_MAX], cpu[256] = "";
    ppaml_file_start("/proc/cpuinfo", info, sizeof info); /* the whole of it is slow */
    append_field(cpu, sizeof cpu, info, "\nmodel name", "");
    if (!*cpu) {
        snprintf(cpu, sizeof cpu, "%s", host->machine);
        append_field(cpu, sizeof cpu, info, "\nCPU implementer", ", implementer ");
        append_field(cpu, sizeof cpu, info, "\nCPU part", ", part ");
    }
    ppaml_journal_add_text(journal, PPAML_ENTRY_CPU, cpu);
}

static void describe_clock(struct ppaml_journal *journal, enum ppaml_clock_order order)
{
    const struct ppaml_clock *clock = ppaml_clock_get();
    char domain[PPAML_CLOCK_DOMAIN_MAX];
    ppaml_clock_domain(domain);
    ppaml_journal_add_text(journal, PPAML_ENTRY_CLOCK, clock->name);
    ppaml_journal_add_text(journal, PPAML_ENTRY_CLOCK_DOMAIN, domain);
    /* clock_gettime has a fence of its own. */
    ppaml_journal_add_text(journal, PPAML_ENTRY_CLOCK_ORDER,
                           clock->in_cpu && order == PPAML_CLOCK_FAST ? "fast" : "ordered");
}

static void describe_counters(struct ppaml_recording *recording,
                              const struct ppaml_transition_cost *cost)
{
    for (size_t i = 0; i < ppaml_traced_events_size(recording->events); i++) {
        const struct ppaml_traced_counter *counter =
            ppaml_traced_events_counter(recording->events, i);
        struct ppaml_counter_facts facts = {cost->counts[i], counter->in_nanoseconds,
                                            counter->follows_clock};
        ppaml_journal_add_counter(&recording->journal, &facts, counter->name, counter->description);
    }
    char events[TEXT_MAX];
    snprintf(events, sizeof events, "%s", recording->settings.events);
    ppaml_journal_add_text(&recording->journal, PPAML_ENTRY_EVENTS, events);
    ppaml_journal_add_text(&recording->journal, PPAML_ENTRY_EVENTS_PROBLEM,
                           ppaml_traced_events_problem(recording->events));
}

static void describe_keep(struct ppaml_recording *recording,
                          const struct ppaml_process_facts *facts,
                          const struct ppaml_transition_cost *cost)
{
    uint64_t room = ppaml_settings_keep(&recording->settings, recording->launch.rank);
    struct ppaml_fold_terms *terms = &recording->terms;
    *terms = (struct ppaml_fold_terms){
        .facts = *facts,
        .further_costs = cost->further,
        .keep = {room, room ? recording->settings.min_duration : 0,
                 ppaml_shelf_slot_bytes(MIN(room, recording->settings.max_size ?: UINT64_MAX)), 0},
        .version = PPAML_SPOOL_VERSION,
        .counters = (uint32_t)ppaml_traced_events_size(recording->events),
        .phases = UINT32_MAX};
    for (uint32_t i = 0; i < terms->counters; i++)
        terms->followers |=
            (uint32_t)ppaml_traced_events_counter(recording->events, i)->follows_clock << i;
    if (ppaml_keep_is_bounded(&terms->keep))
        ppaml_journal_add(&recording->journal, PPAML_ENTRY_KEEP, &terms->keep, sizeof terms->keep);
}

void ppaml_describe(struct ppaml_tracer *tracer)
{
    struct ppaml_recording *recording = tracer->recording;
    const struct ppaml_transition_cost measured = ppaml_calibrate(tracer), *cost = &measured;
    struct ppaml_journal *journal = &recording->journal;
    const struct ppaml_clock *clock = ppaml_clock_get();
    struct ppaml_process_facts facts = {.first = ppaml_clock_read_all(clock),
                                        .ticks_per_second = clock->ticks_per_second,
                                        .max_depth = recording->settings.max_depth,
                                        .transition_ns = cost->ns,
                                        .rank = recording->launch.rank,
                                        .ranks = recording->launch.ranks};
    struct utsname host;
    uname(&host);
    ppaml_journal_add(journal, PPAML_ENTRY_FACTS, &facts, sizeof facts);
    ppaml_journal_add_text(journal, PPAML_ENTRY_HOST, host.nodename);
    describe_command(journal);
    describe_cpu(journal, &host);
    describe_clock(journal, recording->settings.clock);
    describe_counters(recording, cost);
    ppaml_journal_add(journal, PPAML_ENTRY_FURTHER_COSTS, &cost->further, sizeof cost->further);
    describe_keep(recording, &facts, cost);
    if (recording->settings.include)
        ppaml_journal_add_text(journal, PPAML_ENTRY_INCLUDE, recording->settings.include);
    if (recording->settings.exclude)
        ppaml_journal_add_text(journal, PPAML_ENTRY_EXCLUDE, recording->settings.exclude);
}
