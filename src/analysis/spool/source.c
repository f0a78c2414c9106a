#include "analysis/spool/source.h"

#include "analysis/properties.h"
#include "analysis/spool/sinks.h"
#include "analysis/totals.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "calls/lanes.h"
#include "calls/totals/summary.h"

#include <stdio.h>
#include <stdlib.h>

struct spool_source {
    struct ppaml_source source;
    struct ppaml_trace *trace;
    struct ppaml_catalog catalog;
    struct ppaml_layout layout;
    struct ppaml_lanes lanes; /* as of the first pass */
    struct ppaml_finding_list findings;
    struct ppaml_description description;
    struct ppaml_name_numbers *numbers; /* by process */
    PPAML_ARRAY(size_t) with_spans;     /* processes; their streams follow the lanes */
    struct ppaml_intern texts;
    bool out_of_memory;
};

static int read_lane(const struct spool_source *spool, size_t stream, struct ppaml_sink *sink,
                     struct ppaml_work *work)
{
    const struct ppaml_lane_job *before = &spool->lanes.jobs.items[stream];
    struct ppaml_lane_job job = {before->process,          before->assignment,
                                 .extent = before->extent, .sections = before->sections,
                                 .kept = before->kept,     .spans.are_unwanted = true};
    struct ppaml_replay *replay = ppaml_replay_new();
    int status = replay ? ppaml_replay_lane(replay, &job, sink, work) : ppaml_fail_memory();
    ppaml_replay_free(replay);
    free(job.findings.bytes.items);
    if (!status && job.is_damaged && !before->is_damaged)
        return ppaml_fail(ESTALE, "%s was finished or removed while it was read; try again",
                          spool->trace->path);
    return status;
}

static int read_spans(const struct spool_source *spool, size_t process, struct ppaml_sink *sink)
{
    struct ppaml_finding_list known = {0};
    struct ppaml_thread_place place = {&spool->catalog.processes.items[process],
                                       &spool->layout.assignments[process], 0, 0};
    int status = ppaml_spans_give(&spool->lanes.spans[process], place, sink, &known);
    free(known.bytes.items);
    return status;
}

static int read_stream(struct ppaml_source *source, size_t stream, struct ppaml_stack *stack,
                       struct ppaml_work *work)
{
    const struct spool_source *spool = (struct spool_source *)source;
    struct ppaml_stack_sink sink;
    ppaml_stack_sink_init(&sink, stack, &spool->description, spool->numbers);
    return stream < spool->lanes.jobs.count
               ? read_lane(spool, stream, &sink.sink, work)
               : read_spans(spool, spool->with_spans.items[stream - spool->lanes.jobs.count],
                            &sink.sink);
}

/* In UTF-8, for as long as the trace is open. */
static const char *keep(struct spool_source *spool, const char *bytes)
{
    char *text = ppaml_text_to_utf8(bytes);
    const char *kept = text ? ppaml_intern_keep(&spool->texts, text) : NULL;
    free(text);
    spool->out_of_memory |= !kept;
    return kept ?: "";
}

static struct ppaml_property keep_property(struct spool_source *spool,
                                           const struct ppaml_property *property)
{
    struct ppaml_property kept = *property;
    if (kept.type == PPAML_PROPERTY_TEXT)
        kept.text = keep(spool, kept.text);
    return kept;
}

/* These two are about the trace's latest process or thread. */
static void take_process_property(void *context, const struct ppaml_property *property)
{
    struct spool_source *spool = context;
    struct ppaml_trace *trace = spool->trace;
    struct ppaml_property kept = keep_property(spool, property);
    ppaml_take_process_property(trace, &trace->processes.items[trace->processes.count - 1], &kept);
}

static void take_thread_property(void *context, const struct ppaml_property *property)
{
    struct spool_source *spool = context;
    struct ppaml_trace *trace = spool->trace;
    struct ppaml_property kept = keep_property(spool, property);
    ppaml_take_thread_property(trace, &trace->threads.items[trace->threads.count - 1], &kept);
}

/* The functions that add to the trace give false if there is no memory. */
static bool add_phases_and_counters(struct spool_source *spool)
{
    const struct ppaml_intern *regions = &spool->layout.regions;
    for (size_t i = 0; i < regions->keys.count; i++) {
        struct ppaml_phase_origin origin = ppaml_layout_origin(&spool->layout, i);
        struct ppaml_phase_info phase = {.name = regions->keys.items[i].bytes,
                                         .is_marked = origin.role == PPAML_ROLE_MARKED};
        if (origin.source.file)
            phase.source =
                (struct ppaml_source_place){keep(spool, origin.source.file), origin.source.line};
        if (!PPAML_APPEND(&spool->trace->phases, phase))
            return false;
    }
    for (size_t i = 0; i < spool->catalog.processes.count; i++) {
        const struct ppaml_spooled_process *process = &spool->catalog.processes.items[i];
        for (size_t j = 0; j < process->counters.count; j++) {
            const struct ppaml_spooled_counter *counter = &process->counters.items[j];
            struct ppaml_metric metric = {keep(spool, counter->name),
                                          keep(spool, counter->description),
                                          counter->facts.in_nanoseconds, 0, false};
            if (!ppaml_trace_add_counter(spool->trace, metric))
                return false;
        }
    }
    return true;
}

static bool number_names(struct spool_source *spool, const struct ppaml_spooled_process *process,
                         struct ppaml_name_numbers *numbers)
{
    if (!(numbers->amounts =
              calloc(process->amounts.count + process->values.count + 1, sizeof *numbers->amounts)))
        return false;
    numbers->values = numbers->amounts + process->amounts.count;
    for (size_t i = 0; i < process->amounts.count; i++) {
        struct ppaml_metric amount = {keep(spool, process->amounts.items[i]), "",
                                      .is_amount = true};
        if (!(numbers->amounts[i] = (uint32_t)ppaml_trace_add_counter(spool->trace, amount)))
            return false;
    }
    for (size_t i = 0; i < process->values.count; i++)
        if ((numbers->values[i] = ppaml_trace_add_value(
                 spool->trace, keep(spool, process->values.items[i]))) == PPAML_NONE)
            return false;
    return true;
}

static bool add_names_and_marks(struct spool_source *spool)
{
    const struct ppaml_description *description = &spool->description;
    bool added = (spool->numbers = calloc(spool->catalog.processes.count, sizeof *spool->numbers));
    for (size_t i = 0; i < spool->catalog.processes.count && added; i++)
        added = number_names(spool, &spool->catalog.processes.items[i], &spool->numbers[i]);
    for (size_t i = 0; i < description->marks.count && added; i++) {
        const struct ppaml_described_mark *mark = &description->marks.items[i];
        added = ppaml_trace_add_mark(spool->trace, (int64_t)(mark->ns - description->first_ns),
                                     mark->process, mark->text) == 0;
    }
    return added;
}

static bool add_processes(struct spool_source *spool)
{
    for (size_t i = 0; i < spool->catalog.processes.count; i++) {
        struct ppaml_process_info *process = ppaml_trace_add_process(spool->trace);
        if (!process)
            return false;
        process->name = spool->description.processes[i].name;
        process->host = keep(spool, spool->catalog.processes.items[i].host);
        ppaml_properties_of_process(&spool->description, i,
                                    (struct ppaml_property_taker){take_process_property, spool});
    }
    return true;
}

static bool add_communicators(struct spool_source *spool)
{
    for (size_t i = 0; i < spool->layout.communicators.all.count; i++) {
        const struct ppaml_run_communicator *each = &spool->layout.communicators.all.items[i];
        uint32_t size = each->size > 1 ? each->size : 0;
        uint32_t *processes = ppaml_trace_add_communicator(spool->trace, size);
        if (!processes)
            return false;
        memcpy(processes, each->processes, size * sizeof *processes);
    }
    return true;
}

static bool add_threads(struct spool_source *spool)
{
    const struct ppaml_description *description = &spool->description;
    for (size_t i = 0; i < description->threads.count; i++) {
        const struct ppaml_described_thread *thread = &description->threads.items[i];
        char stand_in[PPAML_STAND_IN_MAX];
        struct ppaml_thread_info info = {
            .name = keep(spool, ppaml_description_thread_name(description, thread, stand_in)),
            .process = thread->process,
            .location = thread->location,
            .declared_events = thread->events,
            .event_bytes = thread->events};
        if (!PPAML_APPEND(&spool->trace->threads, info))
            return false;
        ppaml_properties_of_thread(description, thread,
                                   (struct ppaml_property_taker){take_thread_property, spool});
    }
    for (size_t i = 0; i < spool->lanes.jobs.count; i++)
        if (!PPAML_APPEND(&spool->source.stream_bytes, spool->lanes.jobs.items[i].extent->bytes))
            return false;
    for (size_t i = 0; i < spool->lanes.count; i++)
        if (spool->lanes.spans[i].count &&
            !(PPAML_APPEND(&spool->with_spans, i) && PPAML_APPEND(&spool->source.stream_bytes, 0)))
            return false;
    return true;
}

static char *copy_unless_empty(struct spool_source *spool, const char *bytes)
{
    char *text = *bytes ? ppaml_text_to_utf8(bytes) : NULL;
    spool->out_of_memory |= *bytes && !text;
    return text;
}

static int fill_in_trace(struct spool_source *spool)
{
    const struct ppaml_description *description = &spool->description;
    struct ppaml_trace *trace = spool->trace;
    trace->ours = true;
    trace->has_joins = ppaml_layout_has_joins(&spool->layout);
    trace->complete = trace->totals_complete = description->complete;
    trace->only_totals = spool->lanes.followers != NULL;
    trace->creator = copy_unless_empty(spool, PACKAGE_STRING);
    trace->clock_alignment = copy_unless_empty(spool, description->clock_alignment);
    trace->missing_ranks = copy_unless_empty(spool, description->outcome.missing_ranks);
    trace->damage = copy_unless_empty(spool, description->outcome.damage);
    trace->date_ns = spool->layout.origin_ns + description->first_ns;
    trace->first_moment = description->first_ns;
    trace->length_ns = description->last_ns - description->first_ns;
    bool filled = add_phases_and_counters(spool) && add_names_and_marks(spool) &&
                  add_processes(spool) && add_threads(spool) && add_communicators(spool);
    return filled && !spool->out_of_memory ? ppaml_trace_add_span_phases(trace)
                                           : ppaml_fail_memory();
}

static int add_summary(struct spool_source *spool)
{
    if (!spool->layout.assignments->is_summed)
        return 0;
    struct ppaml_packing summary = {0};
    ppaml_summary_write(&summary, &spool->description);
    size_t size = summary.bytes.count;
    char *bytes = summary.failed ? NULL : malloc(size);
    if (bytes)
        memcpy(bytes, summary.bytes.items, size);
    ppaml_packing_free(&summary);
    return bytes ? ppaml_trace_take_summary(spool->trace, bytes, size, spool->trace->path)
                 : ppaml_fail_memory();
}

static void free_sink(struct ppaml_sink *sink)
{
    free(sink);
}

static int describe(struct spool_source *spool, const char *folder)
{
    int status = ppaml_catalog_load(&spool->catalog, folder, true)
                     ?: ppaml_catalog_require_process(&spool->catalog, folder)
                     ?: ppaml_layout_make(&spool->layout, &spool->catalog);
    if (status ||
        (spool->lanes.followers && (status = ppaml_layout_ask_for_summary(&spool->layout))))
        return status;
    spool->lanes.replays_again = true;
    spool->lanes.processes = spool->catalog.processes.items;
    spool->lanes.assignments = spool->layout.assignments;
    spool->lanes.count = spool->catalog.processes.count;
    spool->lanes.new_sink = ppaml_counting_sink_new;
    spool->lanes.free_sink = free_sink;
    return ppaml_lanes_replay(&spool->lanes, &spool->findings)
               ?: ppaml_description_make(&spool->description, &spool->layout, &spool->findings)
               ?: fill_in_trace(spool) ?: add_summary(spool);
}

static uint32_t phase_of_region(const struct ppaml_trace *trace, uint64_t region)
{
    return region < (trace->span_offset ?: trace->phases.count) ? (uint32_t)region : PPAML_NONE;
}

static bool owns_file(const char *folder, const char *path)
{
    PPAML_PATH(given, folder, PPAML_SPOOL);
    char spool[PATH_MAX], file[PATH_MAX];
    return realpath(given, spool) && realpath(path, file) &&
           strncmp(spool, file, strlen(spool)) == 0 && file[strlen(spool)] == '/';
}

static void free_source(struct ppaml_source *source)
{
    struct spool_source *spool = (struct spool_source *)source;
    for (size_t i = 0; spool->numbers && i < spool->catalog.processes.count; i++)
        free(spool->numbers[i].amounts);
    free(spool->numbers);
    free(spool->with_spans.items);
    ppaml_intern_free(&spool->texts);
    ppaml_description_free(&spool->description);
    free(spool->findings.bytes.items);
    ppaml_lanes_free(&spool->lanes);
    ppaml_layout_free(&spool->layout);
    ppaml_catalog_free(&spool->catalog);
    free(spool);
}

static int open_with(struct ppaml_trace *trace, const char *folder, struct ppaml_lanes lanes)
{
    struct spool_source *spool = calloc(1, sizeof *spool);
    if (!spool)
        return ppaml_fail_memory();
    spool->source = (struct ppaml_source){.read = read_stream,
                                          .phase_of_region = phase_of_region,
                                          .owns_file = owns_file,
                                          .free = free_source};
    spool->trace = trace;
    spool->lanes = lanes;
    int status = ppaml_trace_init(trace, &spool->source);
    snprintf(trace->path, sizeof trace->path, "%s", folder);
    if (status || (status = describe(spool, folder)))
        ppaml_trace_close(trace);
    return status;
}

int ppaml_trace_open_spool(struct ppaml_trace *trace, const char *folder,
                           ppaml_progress_callback *progress, void *progress_context)
{
    return open_with(
        trace, folder,
        (struct ppaml_lanes){.progress = progress, .progress_context = progress_context});
}

int ppaml_trace_follow_spool(struct ppaml_trace *trace, const char *folder,
                             struct ppaml_followers *followers)
{
    return open_with(trace, folder, (struct ppaml_lanes){.followers = followers});
}
