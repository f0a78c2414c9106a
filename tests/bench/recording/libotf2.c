/* libotf2 called directly, at its cheapest: one reused chunk, and no definitions. With
 * BENCH_METRIC set, a Metric comes before each event, its values made up and no counter read. */
#include "workload.h"

#include <otf2/otf2.h>

static OTF2_Archive *archive;
static OTF2_EvtWriter *events;
static uint64_t opened_at, now;
static bool with_metric, chunk_lent;

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool last)
{
    return (void)data, (void)type, (void)location, (void)caller, (void)last, OTF2_FLUSH;
}

static void *lend(void *chunk, OTF2_FileType type, OTF2_LocationRef location, void **slot,
                  uint64_t size)
{
    (void)type, (void)location, (void)slot, (void)size;
    bool was_lent = chunk_lent;
    chunk_lent = true;
    return was_lent ? NULL : chunk;
}

static void take_back(void *chunk, OTF2_FileType type, OTF2_LocationRef location, void **slot,
                      bool last)
{
    (void)chunk, (void)type, (void)location, (void)slot, (void)last;
    chunk_lent = false;
}

static void tracer_open(const char *folder)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {lend, take_back};
    static char chunk[OTF2_CHUNK_SIZE_MIN];
    archive = OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, sizeof chunk, sizeof chunk,
                                OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, chunk);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    if (!(events = OTF2_Archive_GetEvtWriter(archive, 0)))
        exit(1);
    with_metric = getenv("BENCH_METRIC") != NULL;
    now = opened_at = ppaml_clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t stamp(void)
{
    static const OTF2_Type types[] = {OTF2_TYPE_UINT64, OTF2_TYPE_UINT64};
    now = ppaml_clock_ns(CLOCK_MONOTONIC);
    if (with_metric) {
        OTF2_MetricValue values[] = {{.unsigned_int = now - opened_at}, {.unsigned_int = 0}};
        OTF2_EvtWriter_Metric(events, NULL, now, 0, 2, types, values);
    }
    return now;
}

static inline void tracer_start(void)
{
    OTF2_EvtWriter_Enter(events, NULL, stamp(), 0);
}

static inline void tracer_stop(void)
{
    OTF2_EvtWriter_Leave(events, NULL, stamp(), 0);
}

static void tracer_close(void)
{
    OTF2_Archive_CloseEvtWriter(archive, events);
    OTF2_Archive_CloseEvtFiles(archive);
    if (OTF2_Archive_Close(archive) != OTF2_SUCCESS)
        exit(1);
}
