/* libFuzzer target: a summary with any bytes after its heading is refused, or gives every report.
 */
#include "calls/totals/summary.h"

#include "analysis/open_calls.h"
#include "analysis/pass.h"
#include "analysis/profile.h"
#include "analysis/scaling.h"
#include "analysis/totals.h"

#include <assert.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    PHASES = 4,
    THREADS = 2
};

static uint32_t phase_of_region(const struct ppaml_trace *trace, uint64_t region)
{
    return (void)trace, (uint32_t)region;
}

static void keep_source(struct ppaml_source *source)
{
    (void)source;
}

static void make_trace(struct ppaml_trace *trace)
{
    static struct ppaml_source source = {.phase_of_region = phase_of_region, .free = keep_source};
    bool made = ppaml_trace_init(trace, &source) == 0 &&
                ppaml_trace_add_counter(trace, (struct ppaml_metric){.name = "c"});
    trace->ours = true;
    made &= ppaml_trace_add_process(trace) != NULL;
    trace->processes.items->transition_cost[PPAML_TIME] = 20;
    for (size_t i = 0; i < PHASES; i++)
        made &= PPAML_APPEND(&trace->phases, (struct ppaml_phase_info){.name = &"phase"[i]});
    for (size_t i = 0; i < THREADS; i++)
        made &= PPAML_APPEND(&trace->threads, (struct ppaml_thread_info){.name = "thread"});
    assert(made);
}

static int add_summary(struct ppaml_trace *trace, const uint8_t *data, size_t size)
{
    static const char heading[] = {'P', 'P', 'A', 'M', 'L', 'S', 'U', 'M', PPAML_SUMMARY_VERSION,
                                   1};
    uint32_t crc;
    char *bytes = malloc(sizeof heading + size + sizeof crc);
    char *end = mempcpy(mempcpy(bytes, heading, sizeof heading), data, size);
    crc = htole32((uint32_t)crc32_z(0, (const Bytef *)bytes, (size_t)(end - bytes)));
    memcpy(end, &crc, sizeof crc);
    return ppaml_trace_take_summary(trace, bytes, (size_t)(end - bytes) + sizeof crc, "summary");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ppaml_trace trace;
    make_trace(&trace);
    struct ppaml_profile profiles[] = {{.trace = &trace, .by = PPAML_BY_PATH},
                                       {.trace = &trace, .by = PPAML_BY_SIZE},
                                       {.trace = &trace, .by = PPAML_BY_DEPTH},
                                       {.trace = &trace, .by = PPAML_BY_THREAD}};
    struct ppaml_scaling scaling = {.trace = &trace, .metric = size % 2};
    struct ppaml_open_calls open = {0};
    struct ppaml_consumer consumers[PPAML_MAX_CONSUMERS] = {ppaml_scaling_consumer(&scaling),
                                                            ppaml_open_calls_consumer(&open)};
    for (size_t i = 0; i < PPAML_LENGTH(profiles); i++)
        consumers[2 + i] = ppaml_profile_consumer(&profiles[i]);
    struct ppaml_pass pass = {.consumers = consumers,
                              .consumer_count = 2 + PPAML_LENGTH(profiles),
                              .compensate = size % 3 == 0};
    int status = add_summary(&trace, data, size) ?: ppaml_pass_run(&pass, &trace);
    assert(status == 0 || status == -EBADMSG);
    for (size_t i = 0; i < PPAML_LENGTH(profiles); i++)
        ppaml_profile_free(&profiles[i]);
    ppaml_scaling_free(&scaling);
    free(open.items);
    ppaml_trace_close(&trace);
    return 0;
}
