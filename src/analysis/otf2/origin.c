/* OTF2 asks only that the clock's offset lies before every event, so a writer may leave it at 0 and
 * count from 1970. A double cannot tell such times apart to the nanosecond. */
#include "analysis/otf2/origin.h"

#include "analysis/otf2/event_file.h"
#include "base/error.h"

#include <sys/param.h>

/* About 39 hours. */
static const double longest_wait_ns = 0x1p47;

static OTF2_CallbackCode on_enter(OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position,
                                  void *earliest, OTF2_AttributeList *attributes, uint32_t region)
{
    *(uint64_t *)earliest = MIN(*(uint64_t *)earliest, tick);
    return OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode on_context_enter(OTF2_LocationRef location, OTF2_TimeStamp tick,
                                          uint64_t position, void *earliest,
                                          OTF2_AttributeList *attributes, uint32_t context,
                                          uint32_t unwind_distance)
{
    return on_enter(location, tick, position, earliest, attributes, context);
}

/* Damage is left for the pass to report. */
static void look_at_first_call(const char *anchor, OTF2_LocationRef location,
                               const OTF2_EvtReaderCallbacks *callbacks, uint64_t *earliest)
{
    struct ppaml_event_file file;
    if (ppaml_event_file_open(&file, anchor, location) != 0)
        return;
    uint64_t count;
    OTF2_EvtReader_SetCallbacks(file.records, callbacks, earliest);
    OTF2_EvtReader_ReadEvents(file.records, file.part.bytes, &count);
    ppaml_event_file_close(&file);
}

static double ns_until(const struct ppaml_definitions *definitions, uint64_t tick)
{
    return (double)(tick - MIN(tick, definitions->first_tick)) *
           (1e9 / (double)definitions->ticks_per_second);
}

int ppaml_origin_move_near_calls(struct ppaml_trace *trace)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return ppaml_fail_memory();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);

    /* In most traces the first thread settles it. */
    uint64_t earliest = UINT64_MAX;
    double wait_ns = longest_wait_ns;
    for (size_t i = 0; i < trace->threads.count && wait_ns >= longest_wait_ns; i++) {
        look_at_first_call(trace->path, trace->threads.items[i].location, callbacks, &earliest);
        wait_ns = ns_until(trace->definitions, earliest);
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    if (earliest == UINT64_MAX || wait_ns < longest_wait_ns)
        return 0;

    uint64_t skipped_ns = (uint64_t)MIN(wait_ns, 0x1p63);
    trace->definitions->first_tick = earliest;
    trace->date_ns += trace->date_ns ? skipped_ns : 0;
    trace->length_ns -= trace->length_ns > skipped_ns ? skipped_ns : 0;
    return 0;
}
