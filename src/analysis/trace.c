#include "analysis/trace.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int ppaml_trace_init(struct ppaml_trace *trace, struct ppaml_source *source)
{
    *trace = (struct ppaml_trace){.source = source};
    struct ppaml_metric time = {"time", "Time on the wall clock", true, 0, false};
    return PPAML_APPEND(&trace->metrics, time) ? 0 : ppaml_fail_memory();
}

size_t ppaml_trace_counter(const struct ppaml_trace *trace, const char *name)
{
    for (size_t metric = PPAML_FIRST_COUNTER; metric < trace->metrics.count; metric++)
        if (strcmp(trace->metrics.items[metric].name, name) == 0)
            return metric;
    return 0;
}

size_t ppaml_trace_add_counter(struct ppaml_trace *trace, struct ppaml_metric counter)
{
    size_t metric = ppaml_trace_counter(trace, counter.name);
    if (metric || !PPAML_APPEND(&trace->metrics, counter))
        return metric;
    trace->amounts = counter.is_amount ? trace->amounts + 1 : 0;
    return trace->metrics.count - 1;
}

uint32_t ppaml_trace_add_value(struct ppaml_trace *trace, const char *name)
{
    uint32_t number = 0;
    while (number < trace->values.count && strcmp(trace->values.items[number], name) != 0)
        number++;
    return number < trace->values.count || PPAML_APPEND(&trace->values, name) ? number : PPAML_NONE;
}

int ppaml_trace_add_mark(struct ppaml_trace *trace, int64_t ns, uint32_t process, const char *bytes)
{
    struct ppaml_mark_info mark = {ns, process, ppaml_text_to_utf8(bytes)};
    if (mark.text && PPAML_APPEND(&trace->marks, mark))
        return 0;
    free(mark.text);
    return ppaml_fail_memory();
}

int ppaml_trace_add_span_phases(struct ppaml_trace *trace)
{
    for (uint32_t i = (uint32_t)trace->threads.count; i-- > 0;) {
        if (trace->threads.items[i].track) {
            trace->processes.items[trace->threads.items[i].process].first_track = i;
            trace->tracks++;
        }
    }
    trace->span_offset = trace->tracks ? (uint32_t)trace->phases.count : 0;
    for (size_t i = 0; i < trace->span_offset; i++)
        trace->out_of_memory |= !PPAML_APPEND(
            &trace->phases,
            ((struct ppaml_phase_info){.name = trace->phases.items[i].name, .is_span = true}));
    return trace->out_of_memory ? ppaml_fail_memory() : 0;
}

uint32_t *ppaml_trace_match_phases(struct ppaml_trace *trace, const struct ppaml_trace *other)
{
    struct ppaml_keymap known = {0};
    uint32_t *matches = calloc(other->phases.count + 1, sizeof *matches);
    bool matched = matches != NULL;
    size_t own = trace->phases.count;
    for (size_t i = 0; i < own + other->phases.count && matched; i++) {
        struct ppaml_phase_info phase =
            i < own ? trace->phases.items[i] : other->phases.items[i - own];
        uint32_t name = ppaml_intern_add_text(&trace->further_names, phase.name);
        uint32_t number = i < own ? (uint32_t)i : ppaml_keymap_find(&known, phase.is_span, name);
        matched = name != PPAML_INTERN_NONE;
        if (matched && number == PPAML_NONE) {
            number = (uint32_t)trace->phases.count;
            phase.name = trace->further_names.keys.items[name].bytes;
            matched = PPAML_APPEND(&trace->phases, phase);
        }
        matched = matched && ppaml_keymap_set(&known, phase.is_span, name, number) == 0;
        if (i >= own)
            matches[i - own] = number;
    }
    free(known.slots);
    if (!matched)
        free(matches);
    return matched ? matches : NULL;
}

char *ppaml_phase_name_among(const struct ppaml_trace *trace, uint32_t phase, const bool *has_calls)
{
    char *name;
    bool is_shared = trace->phases.items[phase].is_span && has_calls[phase - trace->span_offset];
    return asprintf(&name, "%s%s", trace->phases.items[phase].name, is_shared ? " (spans)" : "") < 0
               ? NULL
               : name;
}

const char *ppaml_trace_tag(const struct ppaml_trace *trace, const char *key)
{
    for (size_t i = 0; i < trace->tags.count; i++)
        if (strcmp(trace->tags.items[i].key, key) == 0)
            return trace->tags.items[i].value;
    return NULL;
}

uint32_t *ppaml_trace_add_communicator(struct ppaml_trace *trace, uint32_t size)
{
    struct ppaml_communicator *added = PPAML_PUSH(&trace->communicators);
    if (added)
        *added = (struct ppaml_communicator){size, calloc(size + (size_t)1, sizeof(uint32_t))};
    return added ? added->processes : NULL;
}

struct ppaml_process_info *ppaml_trace_add_process(struct ppaml_trace *trace)
{
    struct ppaml_process_info *process = PPAML_PUSH(&trace->processes);
    if (!process || !(process->transition_cost = calloc(trace->metrics.count, sizeof(double))))
        return NULL;
    /* Our traces leave out a cost of zero; others never measured it. */
    for (size_t i = 0; i < trace->metrics.count; i++)
        process->transition_cost[i] = trace->ours ? 0 : NAN;
    return process;
}

void ppaml_trace_close(struct ppaml_trace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++)
        free(trace->processes.items[i].transition_cost);
    for (size_t i = 0; i < trace->marks.count; i++)
        free(trace->marks.items[i].text);
    for (size_t i = 0; i < trace->tags.count; i++)
        free(trace->tags.items[i].key);
    for (size_t i = 0; i < trace->communicators.count; i++)
        free(trace->communicators.items[i].processes);
    free(trace->communicators.items);
    for (size_t i = 0; i < trace->threads.count; i++)
        free(trace->threads.items[i].throttled.items);
    ppaml_intern_free(&trace->further_names);
    free(trace->marks.items);
    free(trace->tags.items);
    free(trace->values.items);
    free(trace->creator);
    free(trace->clock_alignment);
    free(trace->missing_ranks);
    free(trace->damage);
    free(trace->summary);
    free(trace->metrics.items);
    free(trace->phases.items);
    free(trace->processes.items);
    free(trace->threads.items);
    free(trace->other_metrics.items);
    if (trace->source) {
        free(trace->source->stream_bytes.items);
        trace->source->free(trace->source);
    }
    *trace = (struct ppaml_trace){0};
}

int ppaml_trace_find_metric(const struct ppaml_trace *trace, const char *name, size_t *metric)
{
    char copy[1024], list[1024] = "";
    snprintf(copy, sizeof copy, "%s", name);
    const char *word = ppaml_text_trim(copy);
    for (*metric = 0; *metric < trace->metrics.count; ++*metric) {
        const char *known = trace->metrics.items[*metric].name;
        if (strcasecmp(word, known) == 0)
            return 0;
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", known);
    }
    return ppaml_fail(ENOENT, "%s did not record '%s'; choose from %s%s", trace->path, word, list,
                      trace->ours ? ", or record it with PPAMLTRACER_EVENTS or ppaml_add" : "");
}

double ppaml_trace_transition_cost(const struct ppaml_trace *trace, size_t metric)
{
    double sum = 0, measured = 0;
    for (size_t i = 0; i < trace->processes.count; i++) {
        double cost = trace->processes.items[i].transition_cost[metric];
        sum += cost;
        measured += cost > 0;
    }
    return measured > 0 ? sum / measured : trace->ours ? 0 : NAN;
}
