#include "record/recorder.h"

#include "base/error.h"
#include "base/notice.h"
#include "base/shield.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert((int)PPAML_MAX_TRACED <= (int)PPAML_SPOOL_COUNTERS_MAX, "the spool holds them all");

enum {
    REASON_MAX = PPAML_STEP_BYTES_MAX - 16,
    /* A retry can take 10 ms, which this many calls make up for. */
    DROPS_BETWEEN_RETRIES = 1 << 16,
};

struct ppaml_recorder *ppaml_recorder_create(struct ppaml_tracer *tracer)
{
    const struct ppaml_traced_events *events = tracer->recording->events;
    size_t bytes = sizeof(struct ppaml_recorder) + ppaml_probe_bytes(events);
    struct ppaml_recorder *recorder = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (recorder == MAP_FAILED)
        return NULL;
    recorder->tracer = tracer;
    recorder->clock = ppaml_clock_get();
    recorder->counters = ppaml_traced_events_size(events);
    recorder->bytes = bytes;
    return recorder;
}

void ppaml_recorder_destroy(struct ppaml_recorder *recorder)
{
    ppaml_recorder_stop_counting(recorder, false);
    ppaml_filter_clear(&recorder->filter);
    ppaml_lane_close(&recorder->lane);
    munmap(recorder, recorder->bytes);
}

void ppaml_recorder_stop_counting(struct ppaml_recorder *recorder, bool in_child)
{
    struct ppaml_probe *probe = recorder->probe;
    recorder->probe = NULL;
    if (probe)
        ppaml_probe_close(probe, in_child);
    ppaml_watch_nothing(&recorder->watch);
}

int ppaml_recorder_start_counting(struct ppaml_recorder *recorder)
{
    struct ppaml_probe *probe = (void *)recorder->probe_room;
    memset(recorder->totals, 0, sizeof recorder->totals);
    memset(recorder->written, 0, sizeof recorder->written);
    int status = recorder->counters ? ppaml_probe_open(probe, recorder->tracer->recording->events,
                                                       &recorder->watch)
                                    : 0;
    if (status || !recorder->counters)
        ppaml_recorder_stop_counting(recorder, false);
    else
        recorder->probe = probe;
    return status;
}

void ppaml_recorder_set_gate(struct ppaml_recorder *recorder)
{
    bool fast = recorder->clock->in_cpu && recorder->watch.suffices && !recorder->paused &&
                !recorder->dropping && !recorder->tracer->max_depth;
    recorder->gate = fast ? (uintptr_t)recorder->tracer : 0;
}

static void write_text(struct ppaml_recorder *recorder, unsigned code, const char *text,
                       size_t length)
{
    uint8_t *at = ppaml_lane_cursor(&recorder->lane);
    *at = (uint8_t)code;
    ppaml_recorder_commit(recorder, mempcpy(ppaml_put_number(at + 1, length), text, length), 0);
}

static PPAML_COLD void go_on_without_counters(struct ppaml_recorder *recorder, int errnum)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    const char *advice = ppaml_probe_advice(errnum);
    ppaml_recorder_stop_counting(recorder, false);
    write_text(recorder, PPAML_RECORD_NO_COUNTERS, advice, strnlen(advice, REASON_MAX));
    ppaml_recorder_set_gate(recorder);
    struct ppaml_recording *recording = ppaml_tracer_visit(recorder->tracer);
    if (recording) {
        if (!atomic_exchange(&recording->told_of_counters, true) && !recording->settings.quiet)
            ppaml_notice_pieces("a thread is timed without its counters: ", advice, NULL);
        ppaml_tracer_leave(recorder->tracer);
    }
    ppaml_shield_lower(&shield);
}

uint8_t *ppaml_recorder_put_counts(struct ppaml_recorder *recorder, uint64_t *ticks)
{
    /* A switch between the two reads would count the time away as time on the CPU. */
    int64_t updated = 0;
    int attempts = 3;
    do {
        int64_t now_updated = ppaml_probe_read(recorder->probe, recorder->totals);
        if (PPAML_UNLIKELY(now_updated < 0))
            go_on_without_counters(recorder, (int)-now_updated);
        updated = recorder->probe ? updated | now_updated : 0;
        *ticks = ppaml_clock_ticks(recorder->clock);
    } while (PPAML_UNLIKELY(*recorder->watch.switches != recorder->watch.switches_seen) &&
             --attempts);

    uint8_t *at = ppaml_lane_cursor(&recorder->lane);
    if (!updated)
        return at;
    *at = PPAML_RECORD_COUNTS;
    at = ppaml_put_number(at + 1, (uint64_t)updated);
    for (; updated; updated &= updated - 1) {
        int i = __builtin_ctzll((uint64_t)updated);
        at = ppaml_put_number(at, recorder->totals[i] - recorder->written[i]);
        recorder->written[i] = recorder->totals[i];
    }
    return at;
}

/* What libotf2 takes, at most, for an Enter or Leave and its Metric: the totals may grow. */
static uint32_t event_bytes(const struct ppaml_recorder *recorder)
{
    enum {
        TIMESTAMP_AND_REGION = 14,
        METRIC = 5,
        VALUE = 2
    };
    uint32_t bytes = TIMESTAMP_AND_REGION + (recorder->counters ? METRIC : 0);
    for (size_t i = 0; i < recorder->counters; i++)
        bytes += VALUE + MAX((uint32_t)(79 - __builtin_clzll(recorder->totals[i] | 1)) / 8, 5);
    return bytes;
}

static void begin_dropping(struct ppaml_recorder *recorder)
{
    if (!recorder->dropping) {
        uint8_t *at = ppaml_lane_cursor(&recorder->lane);
        *at = PPAML_RECORD_GAP;
        ppaml_recorder_commit(recorder, at + 1, 0);
    }
    recorder->dropping = true;
    recorder->drops_before_retry = DROPS_BETWEEN_RETRIES;
    ppaml_recorder_set_gate(recorder);
}

static PPAML_COLD bool make_room(struct ppaml_recorder *recorder, uint32_t extra)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    struct ppaml_recording *recording = ppaml_tracer_visit(recorder->tracer);
    int cause = ECANCELED;
    if (recording) {
        cause =
            ppaml_lane_make_room(&recorder->lane, &recording->budget, event_bytes(recorder), extra);
        if (cause)
            ppaml_tracer_refuse(recorder->tracer, cause);
        ppaml_tracer_leave(recorder->tracer);
    }
    if (cause)
        begin_dropping(recorder);
    ppaml_shield_lower(&shield);
    return !cause;
}

static bool has_room(struct ppaml_recorder *recorder, uint32_t extra)
{
    return !recorder->dropping &&
           (!ppaml_lane_lacks_room(&recorder->lane, extra) || make_room(recorder, extra));
}

void ppaml_recorder_turn_over(struct ppaml_recorder *recorder)
{
    if (make_room(recorder, PPAML_STEP_BYTES_MAX))
        ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, PPAML_RECORD_OWN), 2);
}

bool ppaml_recorder_drop(struct ppaml_recorder *recorder)
{
    if (!recorder->dropping)
        begin_dropping(recorder);
    bool may_retry = !ppaml_tracer_is_full(recorder->tracer);
    if (may_retry && !--recorder->drops_before_retry && make_room(recorder, 0)) {
        /* The gap ended the open calls, and their stops may have been dropped. */
        ppaml_filter_clear(&recorder->filter);
        recorder->dropping = false;
        ppaml_recorder_set_gate(recorder);
        return false;
    }
    recorder->lane.header->dropped++;
    return true;
}

bool ppaml_recorder_name_thread(struct ppaml_recorder *recorder, const char *name)
{
    size_t length = strlen(name);
    if (!has_room(recorder, (uint32_t)length + 16))
        return false;
    write_text(recorder, PPAML_RECORD_THREAD_NAME, name, length);
    return true;
}

bool ppaml_recorder_write_hidden(struct ppaml_recorder *recorder, uint32_t phase)
{
    uint64_t *hidden = &recorder->filter.phases[phase].hidden;
    if (!*hidden)
        return true;
    if (!has_room(recorder, 32))
        return false;
    uint8_t *at = ppaml_lane_cursor(&recorder->lane);
    *at = PPAML_RECORD_HIDDEN;
    ppaml_recorder_commit(recorder, ppaml_put_number(ppaml_put_number(at + 1, phase), *hidden), 0);
    *hidden = 0;
    return true;
}

bool ppaml_recorder_follow_pause(struct ppaml_recorder *recorder, bool paused)
{
    /* The fast path asks no filter, so from here on the spool's reader must know the hidden calls.
     */
    for (uint32_t phase; !paused && ppaml_filter_take_listed(&recorder->filter, &phase);)
        if (!ppaml_recorder_write_hidden(recorder, phase))
            return false;
    if (!has_room(recorder, PPAML_STEP_BYTES_MAX))
        return false;
    unsigned code = paused ? PPAML_RECORD_PAUSE : PPAML_RECORD_RESUME;
    ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, code), 1);
    recorder->paused = paused;
    ppaml_recorder_set_gate(recorder);
    return true;
}

int ppaml_recorder_begin(struct ppaml_recorder *recorder, uint64_t ticks)
{
    struct ppaml_recording *recording = recorder->tracer->recording;
    struct ppaml_lane_writer *lane = &recorder->lane;
    int cause = ppaml_lane_admit_thread(lane, &recording->budget, event_bytes(recorder));
    if (cause)
        return cause;
    int counting = ppaml_recorder_start_counting(recorder);

    uint8_t *at = ppaml_lane_cursor(lane);
    *at = PPAML_RECORD_THREAD_BEGIN; /* before the count rises, so that it explains a kill here */
    uint64_t tid = (uint64_t)syscall(SYS_gettid);
    at = ppaml_put_number(at + 1, atomic_fetch_add(&recording->file.header->threads, 1));
    ppaml_recorder_commit(recorder, ppaml_put_halves(ppaml_put_number(at, tid), ticks), 0);
    ppaml_process_file_save(&recording->file);
    recorder->last_ticks = ticks;
    recorder->paused = recorder->dropping = false;
    if (counting)
        go_on_without_counters(recorder, -counting);
    if (recorder->probe)
        ppaml_recorder_commit(recorder, ppaml_recorder_put_counts(recorder, &ticks), 0);
    ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, PPAML_RECORD_OWN), 0);
    ppaml_recorder_set_gate(recorder);
    return 0;
}

void ppaml_recorder_end(struct ppaml_recorder *recorder)
{
    if (!recorder->dropping)
        ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, PPAML_RECORD_THREAD_END), 0);
    ppaml_recorder_stop_counting(recorder, false);
    ppaml_filter_clear(&recorder->filter);
    recorder->gate = 0;
}

void ppaml_recorder_retire(struct ppaml_recorder *recorder)
{
    ppaml_lane_retire(&recorder->lane, &recorder->tracer->recording->budget, event_bytes(recorder));
    ppaml_recorder_destroy(recorder);
}
