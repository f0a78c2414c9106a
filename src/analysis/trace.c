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
    struct ppaml_metric time = {"time", "Time on the wall clock", true, 0};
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
    return metric ?: PPAML_APPEND(&trace->metrics, counter) ? trace->metrics.count - 1 : 0;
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
                      trace->ours ? ", or record it with PPAMLTRACER_EVENTS" : "");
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
