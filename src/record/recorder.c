#include "record/recorder.h"

#include "base/error.h"
#include "base/notice.h"
#include "base/pages.h"
#include "base/shield.h"

#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert((int)PPAML_MAX_TRACED <= (int)PPAML_SPOOL_COUNTERS_MAX, "the spool holds them all");

enum {
    REASON_MAX = PPAML_STEP_BYTES_MAX - 16,
    CHECKPOINT_BYTES_MAX = 2 * PPAML_STEP_BYTES_MAX,
    /* A retry can take 10 ms, which this many calls make up for. */
    DROPS_BETWEEN_RETRIES = 1 << 16,
};

/* How often a thread that is recording looks whether a clean-up has removed any of its files. */
static const uint64_t restore_interval_ns = 1000000000;

struct ppaml_recorder *ppaml_recorder_create(struct ppaml_tracer *tracer)
{
    const struct ppaml_recording *recording = tracer->recording;
    size_t bytes =
        offsetof(struct ppaml_recorder, probe) + ppaml_probe_bytes(recording->events) + PATH_MAX;
    struct ppaml_recorder *recorder = ppaml_pages_take(bytes);
    if (!recorder)
        return NULL;
    recorder->tracer = tracer;
    recorder->clock = ppaml_clock_get();
    recorder->is_ordered = recording->settings.clock == PPAML_CLOCK_ORDERED;
    recorder->max_depth = recording->settings.max_depth;
    recorder->counters = ppaml_traced_events_size(recording->events);
    recorder->followers = recording->terms.followers;
    recorder->bytes = bytes;
    recorder->lane.path = (char *)recorder + bytes - PATH_MAX;
    ppaml_probe_init(&recorder->probe);
    return recorder;
}

static void clear_filters(struct ppaml_recorder *recorder)
{
    ppaml_filter_clear(&recorder->filter);
    ppaml_filter_clear(&recorder->adopters_filter);
    ppaml_throttle_end_thread(&recorder->throttle);
}

void ppaml_recorder_destroy(struct ppaml_recorder *recorder)
{
    ppaml_recorder_stop_counting(recorder, false);
    clear_filters(recorder);
    ppaml_folding_free(&recorder->folding);
    ppaml_lane_close(&recorder->lane);
    ppaml_pages_give_back(recorder, recorder->bytes);
}

void ppaml_recorder_stop_counting(struct ppaml_recorder *recorder, bool in_child)
{
    ppaml_probe_close(&recorder->probe, in_child);
    recorder->path = PPAML_PATH_UNCHOSEN;
}

int ppaml_recorder_start_counting(struct ppaml_recorder *recorder)
{
    int status = recorder->counters
                     ? ppaml_probe_open(&recorder->probe, recorder->tracer->recording->events)
                     : 0;
    if (status)
        ppaml_recorder_stop_counting(recorder, false);
    return status;
}

static uint8_t *next_record(const struct ppaml_recorder *recorder)
{
    return ppaml_lane_cursor(&recorder->lane).at;
}

/* Stores the code of the next record, and gives the place for its fields. */
static uint8_t *begin_record(struct ppaml_recorder *recorder, enum ppaml_record_code code)
{
    uint8_t *at = next_record(recorder);
    *at = (uint8_t)code;
    return at + 1;
}

static void write_text(struct ppaml_recorder *recorder, enum ppaml_record_code code,
                       const char *text, size_t length)
{
    uint8_t *at = ppaml_put_number(begin_record(recorder, code), length);
    ppaml_recorder_commit(recorder, mempcpy(at, text, length), 0);
}

static PPAML_COLD void go_on_without_counters(struct ppaml_recorder *recorder, int errnum)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    const char *advice = ppaml_probe_advice(errnum);
    ppaml_recorder_stop_counting(recorder, false);
    write_text(recorder, PPAML_CODE_NO_COUNTERS, advice, strnlen(advice, REASON_MAX));
    struct ppaml_recording *recording = ppaml_tracer_visit(recorder->tracer);
    if (recording) {
        if (!atomic_exchange(&recording->told_of_counters, true) && !recorder->tracer->quiet)
            ppaml_notice_pieces("a thread is timed without its counters: ", advice, NULL);
        ppaml_tracer_leave(recorder->tracer);
    }
    ppaml_shield_lower(&shield);
}

/* Reads the counters and then the clock, and gives the end of the counts. */
static uint8_t *put_counts(struct ppaml_recorder *recorder, uint64_t *ticks)
{
    /* A switch between the two reads would count the time away as time on the CPU. */
    struct ppaml_probe *probe = &recorder->probe;
    int64_t updated = 0;
    int attempts = 3;
    do {
        int64_t now_updated = ppaml_probe_read(probe);
        if (PPAML_UNLIKELY(now_updated < 0))
            go_on_without_counters(recorder, (int)-now_updated);
        updated = probe->is_open ? updated | now_updated : 0;
        *ticks = ppaml_clock_ticks(recorder->clock);
    } while (PPAML_UNLIKELY(ppaml_probe_was_switched_out(probe)) && --attempts);

    if (!updated)
        return next_record(recorder);
    uint8_t *at = ppaml_put_number(begin_record(recorder, PPAML_CODE_COUNTS), (uint64_t)updated);
    for (; updated; updated &= updated - 1) {
        size_t i = (size_t)__builtin_ctzll((uint64_t)updated);
        at = ppaml_put_number(at, ppaml_probe_total(probe, i));
        recorder->read_at[i] = *ticks;
    }
    return at;
}

/* Gives the end of the counts, and the ticks since the previous record that has them. */
PPAML_INLINE uint8_t *read_all(struct ppaml_recorder *recorder, uint64_t *ticks)
{
    if (recorder->is_ordered)
        ppaml_clock_fence();
    uint64_t now = 0;
    bool still = recorder->probe.need == PPAML_NEEDS_WATCH &&
                 (now = ppaml_clock_ticks(recorder->clock), ppaml_probe_is_still(&recorder->probe));
    uint8_t *at = still ? next_record(recorder) : put_counts(recorder, &now);
    int64_t passed = (int64_t)(now - recorder->last_ticks);
    *ticks =
        passed < 0 ? 0 : (uint64_t)passed; /* unfenced reads can swap, and cores can disagree */
    recorder->last_ticks += *ticks;
    return at;
}

uint8_t *ppaml_recorder_stamp(struct ppaml_recorder *recorder, enum ppaml_record_code code)
{
    uint64_t ticks;
    uint8_t *at = read_all(recorder, &ticks);
    *at = (uint8_t)code;
    return ppaml_put_number(at + 1, ticks);
}

uint8_t *ppaml_recorder_stamp_fields(struct ppaml_recorder *recorder, uint8_t **record)
{
    uint64_t ticks;
    *record = read_all(recorder, &ticks);
    return ppaml_put_number(ppaml_fields_of(*record), ticks);
}

static uint8_t *put_thread(const struct ppaml_recorder *recorder, uint8_t *at)
{
    at = ppaml_put_number(ppaml_put_number(at, recorder->index), recorder->tid);
    return ppaml_put_halves(at, recorder->last_ticks);
}

static void write_checkpoint(struct ppaml_recorder *recorder)
{
    const struct ppaml_probe *probe = &recorder->probe;
    size_t counters = probe->is_open ? recorder->counters : 0;
    uint8_t *record = next_record(recorder);
    uint8_t *at = ppaml_put_number(ppaml_fields_of(record), probe->in_registers);
    at = ppaml_put_number(put_thread(recorder, at), counters);
    for (size_t i = 0; i < counters; i++) {
        uint64_t age = recorder->last_ticks - MIN(recorder->read_at[i], recorder->last_ticks);
        at = ppaml_put_number(ppaml_put_number(at, ppaml_probe_total(probe, i)), age);
    }
    ppaml_recorder_commit(recorder, ppaml_close_record(record, PPAML_CODE_CHECKPOINT, at), 0);
}

/* What libotf2 takes, at most, for an Enter or Leave and its Metric: the totals may grow. */
static uint32_t event_bytes(const struct ppaml_recorder *recorder)
{
    uint32_t bytes =
        PPAML_ARCHIVE_EVENT_BYTES + (recorder->counters ? PPAML_ARCHIVE_METRIC_BYTES : 0);
    for (size_t i = 0; i < recorder->counters; i++) {
        uint64_t total = ppaml_probe_total(&recorder->probe, i);
        bytes +=
            PPAML_ARCHIVE_VALUE_BYTES + MAX((uint32_t)(79 - __builtin_clzll(total | 1)) / 8, 5);
    }
    return bytes;
}

static void begin_dropping(struct ppaml_recorder *recorder)
{
    if (!recorder->dropping)
        ppaml_recorder_commit(recorder, begin_record(recorder, PPAML_CODE_GAP), 0);
    recorder->dropping = true;
    recorder->drops_before_retry = DROPS_BETWEEN_RETRIES;
    recorder->path = PPAML_PATH_UNCHOSEN;
}

static bool restore_files(struct ppaml_recorder *recorder)
{
    recorder->next_restore_ns = recorder->lane.header->latest.monotonic_ns + restore_interval_ns;
    if (ppaml_tracer_try_restoring(recorder->tracer) || ppaml_lane_restore(&recorder->lane))
        return false;
    ppaml_folding_restore(&recorder->folding, &recorder->lane);
    return true;
}

static int try_for_room(struct ppaml_recorder *recorder, uint32_t extra)
{
    struct ppaml_recording *recording = recorder->tracer->recording;
    bool shares_location = recorder->tid && recording->file.header->threads >= PPAML_OWN_LOCATIONS;
    int cause = recorder->folding.failure
                    ?: extra ? ppaml_lane_make_room(&recorder->lane, &recording->budget,
                                                    event_bytes(recorder), extra)
                             : ppaml_lane_admit_thread(&recorder->lane, &recording->budget,
                                                       event_bytes(recorder), shares_location);
    return ppaml_folding_catch_up(&recorder->folding, &recorder->lane, recorder->tracer) ?: cause;
}

/* For a visitor: makes room for `extra` bytes, or with 0 for a new thread. Gives 0 or the cause of
 * failure. */
static int find_room(struct ppaml_recorder *recorder, uint32_t extra)
{
    int cause = try_for_room(recorder, extra);
    bool is_full = cause == PPAML_DROPPED_AT_MAX_SIZE || cause == ENOSPC || cause == EFBIG;
    if (!is_full || ppaml_lane_is_folded(&recorder->lane))
        return cause;
    int failure = ppaml_lane_end_timeline(&recorder->lane);
    if (failure)
        return failure;
    ppaml_tracer_end_timeline(recorder->tracer, cause);
    return ppaml_folding_catch_up(&recorder->folding, &recorder->lane, recorder->tracer)
               ?: try_for_room(recorder, extra);
}

/* For a visitor. Gives 0 or the cause of failure. */
static int extend_lane(struct ppaml_recorder *recorder, uint32_t extra)
{
    struct ppaml_recording *recording = recorder->tracer->recording;
    struct ppaml_lane_writer *lane = &recorder->lane;
    ppaml_probe_read_registers(&recorder->probe); /* the paths keep no totals */
    extra += CHECKPOINT_BYTES_MAX;
    int cause = find_room(recorder, extra);
    bool may_lack_files = cause == ENOENT ||
                          lane->header->latest.monotonic_ns > recorder->next_restore_ns ||
                          ppaml_process_file_is_gone(&recording->file);
    if (may_lack_files && restore_files(recorder) && cause == ENOENT)
        cause = find_room(recorder, extra);
    if (recording->settings.throttle) {
        ppaml_throttle_review(&recorder->throttle, lane, &recording->terms);
        recorder->path = PPAML_PATH_UNCHOSEN;
    }
    if (!ppaml_state_used(lane->state))
        write_checkpoint(recorder);
    return cause;
}

static PPAML_COLD bool make_room(struct ppaml_recorder *recorder, uint32_t extra)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    int cause = ECANCELED;
    if (ppaml_tracer_visit(recorder->tracer)) {
        if ((cause = extend_lane(recorder, extra)))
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
        ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, PPAML_CODE_OWN), 2);
}

void ppaml_recorder_turn_over_now(struct ppaml_recorder *recorder)
{
    uint8_t *record, *end = ppaml_recorder_stamp_fields(recorder, &record);
    ppaml_recorder_commit(recorder, ppaml_close_record(record, PPAML_CODE_MOMENT, end), 0);
    ppaml_recorder_turn_over(recorder);
}

bool ppaml_recorder_drop(struct ppaml_recorder *recorder)
{
    if (!recorder->dropping)
        begin_dropping(recorder);
    bool may_retry = !ppaml_tracer_is_full(recorder->tracer);
    if (may_retry && !--recorder->drops_before_retry && make_room(recorder, 0)) {
        /* The gap ended the open calls, and their stops may have been dropped. */
        clear_filters(recorder);
        recorder->dropping = false;
        recorder->skipped = 0;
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
    write_text(recorder, PPAML_CODE_THREAD_NAME, name, length);
    return true;
}

/* It needs no room of its own, as a part of the step that follows. */
static void write_hidden(struct ppaml_recorder *recorder, uint32_t phase)
{
    uint64_t *hidden = &recorder->filter.phases[phase].hidden;
    if (!*hidden)
        return;
    uint8_t *at = ppaml_put_number(begin_record(recorder, PPAML_CODE_HIDDEN), phase);
    ppaml_recorder_commit(recorder, ppaml_put_number(at, *hidden), 0);
    *hidden = 0;
}

bool ppaml_recorder_leaves_out(struct ppaml_recorder *recorder, uint32_t phase, bool stop)
{
    struct ppaml_filter *filter = &recorder->filter;
    struct ppaml_filtered_phase *calls = ppaml_filter_phase(filter, phase);
    if (!calls)
        return false; /* without memory, recording too much is the lesser harm */
    if (recorder->max_depth)
        ppaml_filter_count(filter, phase, stop);
    if (stop && calls->hidden) {
        calls->hidden--;
    } else if (!stop && (recorder->paused || filter->depth > recorder->max_depth)) {
        struct ppaml_buffer_header *header = recorder->lane.header;
        ++*(recorder->paused ? &header->paused_calls : &header->deep_calls);
        ppaml_filter_hide(filter, phase);
    } else {
        if (!stop)
            write_hidden(recorder, phase);
        ppaml_recorder_write_skipped(recorder);
        return false;
    }
    recorder->skipped++;
    return true;
}

bool ppaml_recorder_adopter_leaves_out(struct ppaml_recorder *recorder,
                                       const struct ppaml_phase *phase, bool stop)
{
    struct ppaml_filter *filter = &recorder->adopters_filter;
    if (recorder->adopter != phase->tracer)
        ppaml_filter_clear(filter);
    recorder->adopter = phase->tracer;
    struct ppaml_filtered_phase *calls = ppaml_filter_phase(filter, phase->number);
    if (!calls)
        return false;
    uint64_t max_depth = phase->tracer->adopted_settings->max_depth;
    bool paused = ppaml_tracer_modes(phase->tracer) & PPAML_PAUSED;
    if (max_depth)
        ppaml_filter_count(filter, phase->number, stop);
    if (stop ? !calls->hidden : !paused && filter->depth <= max_depth)
        return false;
    calls->hidden += stop ? -1 : 1;
    *(paused ? &recorder->lane.header->paused_calls : &recorder->lane.header->deep_calls) += !stop;
    return true;
}

/* Room is made after a record with ticks, so that the time of that is booked as the tracer's. */
static bool goes_on(struct ppaml_recorder *recorder)
{
    if (ppaml_lane_lacks_room(&recorder->lane, 0))
        ppaml_recorder_turn_over(recorder);
    return !recorder->dropping;
}

void ppaml_recorder_follow_pause(struct ppaml_recorder *recorder, bool paused)
{
    if (recorder->dropping)
        return;
    ppaml_recorder_write_skipped(recorder);
    enum ppaml_record_code code = paused ? PPAML_CODE_PAUSE : PPAML_CODE_RESUME;
    ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, code), 1);
    recorder->paused = paused;
    recorder->path = PPAML_PATH_UNCHOSEN;
    /* Most paths ask no filter, so from here on the spool's reader must know the hidden calls. */
    for (uint32_t phase;
         goes_on(recorder) && !paused && ppaml_filter_take_listed(&recorder->filter, &phase);)
        write_hidden(recorder, phase);
}

int ppaml_recorder_begin(struct ppaml_recorder *recorder, uint64_t ticks)
{
    struct ppaml_process_file *file = &recorder->tracer->recording->file;
    int cause = find_room(recorder, 0);
    if (cause == ENOENT && restore_files(recorder))
        cause = find_room(recorder, 0);
    if (cause)
        return cause;
    if (!recorder->next_restore_ns)
        recorder->next_restore_ns =
            recorder->lane.header->latest.monotonic_ns + restore_interval_ns;
    int counting = ppaml_recorder_start_counting(recorder);

    /* The code is stored before the count rises, so that it explains a kill here. */
    uint8_t *at = begin_record(recorder, PPAML_CODE_THREAD_BEGIN);
    recorder->tid = (uint64_t)syscall(SYS_gettid);
    recorder->index = atomic_fetch_add(&file->header->threads, 1);
    struct ppaml_lane_folding *folding = &recorder->lane.header->folding;
    folding->first_thread = MIN(folding->first_thread, recorder->index);
    ppaml_throttle_begin_thread(&recorder->throttle, (uint32_t)recorder->index);
    recorder->last_ticks = ticks;
    ppaml_recorder_commit(recorder, put_thread(recorder, at), 0);
    ppaml_tracer_note_daemon(recorder->tracer);
    ppaml_process_file_save(file);
    recorder->paused = recorder->dropping = false;
    recorder->skipped = 0;
    if (counting)
        go_on_without_counters(recorder, -counting);
    if (recorder->probe.in_registers)
        write_checkpoint(recorder);
    if (recorder->probe.is_open)
        ppaml_recorder_commit(recorder, put_counts(recorder, &ticks), 0);
    ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, PPAML_CODE_OWN), 0);
    return 0;
}

void ppaml_recorder_count_cpu(const struct ppaml_recorder *recorder)
{
    PPAML_KEEP_ERRNO();
    /* As pthread_getcpuclockid makes it, but that is not safe for a thread that may have ended. */
    clockid_t clock = (clockid_t)(~(uint32_t)recorder->tid << 3 | 6);
    struct timespec used;
    if (recorder->tid && clock_gettime(clock, &used) == 0)
        recorder->tracer->traced_cpu_ns +=
            (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

void ppaml_recorder_end(struct ppaml_recorder *recorder)
{
    ppaml_recorder_count_cpu(recorder);
    if (!recorder->dropping) {
        ppaml_recorder_write_skipped(recorder);
        ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, PPAML_CODE_THREAD_END), 0);
    }
    ppaml_recorder_stop_counting(recorder, false);
    clear_filters(recorder);
}

void ppaml_recorder_retire(struct ppaml_recorder *recorder)
{
    ppaml_folding_restore(&recorder->folding, &recorder->lane);
    ppaml_lane_retire(&recorder->lane, &recorder->tracer->recording->budget, event_bytes(recorder));
    ppaml_recorder_destroy(recorder);
}
