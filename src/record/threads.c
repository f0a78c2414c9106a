#include "record/threads.h"

#include "base/error.h"
#include "base/shield.h"

#include <pthread.h>

enum {
    CALLS_BETWEEN_RETRIES = 1 << 16
};

/* It has no path, and no tracer. */
static struct ppaml_recorder no_recorder;

PPAML_THREAD_LOCAL struct ppaml_thread ppaml_self = {.current = &no_recorder};

static pthread_key_t exit_key;

/* Whichever of the thread and the closer comes second destroys the recorder. The exchange also
 * hands its lane to the next thread, which pairs with take_vacant. */
static void give_up(struct ppaml_recorder **link)
{
    struct ppaml_recorder *recorder = *link;
    *link = recorder->next_of_thread;
    if (ppaml_self.current == recorder)
        ppaml_self.current = &no_recorder;
    ppaml_recorder_end(recorder);
    if (atomic_exchange(&recorder->ownership, PPAML_VACANT) == PPAML_ORPHANED)
        ppaml_recorder_destroy(recorder);
}

static void on_thread_exit(void *round)
{
    /* The program's own destructors may trace, so wait a round for them. */
    if (round == &exit_key) {
        pthread_setspecific(exit_key, &no_recorder);
        return;
    }
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    while (ppaml_self.recorders)
        give_up(&ppaml_self.recorders);
    ppaml_shield_lower(&shield);
}

int ppaml_threads_init(void)
{
    return -pthread_key_create(&exit_key, on_thread_exit);
}

static struct ppaml_recorder *take_vacant(struct ppaml_recording *recording)
{
    struct ppaml_recorder *recorder = atomic_load(&recording->recorders);
    for (; recorder; recorder = recorder->next_of_tracer) {
        enum ppaml_ownership vacant = PPAML_VACANT;
        if (atomic_load_explicit(&recorder->ownership, memory_order_relaxed) == vacant &&
            atomic_compare_exchange_strong(&recorder->ownership, &vacant, PPAML_OWNED))
            break;
    }
    return recorder;
}

static int add_recorder(struct ppaml_tracer *tracer, struct ppaml_recorder **added)
{
    struct ppaml_recording *recording = tracer->recording;
    struct ppaml_recorder *recorder = ppaml_recorder_create(tracer);
    if (!recorder)
        return ENOMEM;
    bool is_folded = ppaml_keep_is_bounded(&recording->terms.keep);
    bool throttles = recording->settings.throttle;
    int cause = ppaml_lane_open(&recorder->lane, &recording->file, is_folded, throttles);
    if (cause == ENOENT && !ppaml_tracer_try_restoring(tracer))
        cause = ppaml_lane_open(&recorder->lane, &recording->file, is_folded, throttles);
    if (cause) {
        ppaml_recorder_destroy(recorder);
        return cause;
    }
    struct ppaml_recorder *first = atomic_load(&recording->recorders);
    do
        recorder->next_of_tracer = first;
    while (!atomic_compare_exchange_weak(&recording->recorders, &first, recorder));
    *added = recorder;
    return 0;
}

int ppaml_threads_prepare(struct ppaml_tracer *tracer)
{
    struct ppaml_recorder *recorder;
    int cause = add_recorder(tracer, &recorder);
    if (!cause)
        atomic_store(&recorder->ownership, PPAML_VACANT);
    return cause;
}

static struct ppaml_recorder *attach_visitor(struct ppaml_tracer *tracer, uint64_t ticks)
{
    /* glibc allocates nothing for the first 32 keys, and ours was made when the library loaded. */
    int cause = pthread_setspecific(exit_key, &exit_key);
    struct ppaml_recorder *recorder = cause ? NULL : take_vacant(tracer->recording);
    if (!cause && !recorder)
        cause = add_recorder(tracer, &recorder);
    if (!cause && (cause = ppaml_recorder_begin(recorder, ticks)))
        atomic_store(&recorder->ownership, PPAML_VACANT);
    if (cause) {
        ppaml_tracer_refuse(tracer, cause);
        ppaml_self.calls_before_retry = ppaml_tracer_is_full(tracer) ? 0 : CALLS_BETWEEN_RETRIES;
        return NULL;
    }
    recorder->next_of_thread = ppaml_self.recorders;
    return ppaml_self.current = ppaml_self.recorders = recorder;
}

/* Also the moment to give up the recorders of tracers that other threads have closed. */
static PPAML_COLD struct ppaml_recorder *attach(struct ppaml_tracer *tracer)
{
    PPAML_KEEP_ERRNO();
    uint64_t ticks = ppaml_clock_ticks(ppaml_clock_get());
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    for (struct ppaml_recorder **link = &ppaml_self.recorders; *link;) {
        if (ppaml_tracer_modes((*link)->tracer) & PPAML_CLOSED)
            give_up(link);
        else
            link = &(*link)->next_of_thread;
    }
    struct ppaml_recorder *recorder = NULL;
    if (ppaml_tracer_visit(tracer)) {
        recorder = attach_visitor(tracer, ticks);
        ppaml_tracer_leave(tracer);
    }
    ppaml_shield_lower(&shield);
    return recorder;
}

struct ppaml_recorder *ppaml_thread_recorder(struct ppaml_tracer *tracer)
{
    struct ppaml_recorder *recorder = ppaml_self.recorders;
    while (recorder && recorder->tracer != tracer)
        recorder = recorder->next_of_thread;
    if (ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return recorder ? attach(tracer) : NULL;
    if (recorder)
        return ppaml_self.current = recorder;
    /* The wait is the thread's, but a tracer that has refused nobody need not bear it. */
    if (ppaml_tracer_is_full(tracer) ||
        (tracer->has_refused && ppaml_self.calls_before_retry && ppaml_self.calls_before_retry--))
        return NULL;
    return attach(tracer);
}

int ppaml_threads_release(struct ppaml_tracer *tracer, bool may_restore)
{
    /* If a handler that interrupted a start or stop is closing, that call may yet go on. */
    for (struct ppaml_recorder **link = &ppaml_self.recorders; *link && !ppaml_self.busy;) {
        if ((*link)->tracer == tracer)
            give_up(link);
        else
            link = &(*link)->next_of_thread;
    }
    int failure = 0;
    bool for_other_hosts = ppaml_launch_is_parallel(&tracer->recording->launch);
    struct ppaml_recorder *recorder = atomic_exchange(&tracer->recording->recorders, NULL), *next;
    for (; recorder; recorder = next) {
        next = recorder->next_of_tracer;
        failure = ppaml_lane_save_last(&recorder->lane, may_restore, for_other_hosts) ?: failure;
        if (recorder->ownership == PPAML_OWNED)
            ppaml_recorder_count_cpu(recorder);
        if (atomic_exchange(&recorder->ownership, PPAML_ORPHANED) == PPAML_VACANT)
            ppaml_recorder_retire(recorder);
    }
    return failure;
}

void ppaml_threads_forget(struct ppaml_tracer *tracer)
{
    struct ppaml_recorder *recorder = atomic_exchange(&tracer->recording->recorders, NULL), *next;
    for (; recorder; recorder = next) {
        next = recorder->next_of_tracer;
        ppaml_recorder_stop_counting(recorder, true);
        /* Another thread may have been moving its tables, so those are left mapped. */
        recorder->folding = (struct ppaml_folding){0};
        recorder->throttle = (struct ppaml_throttle){0};
        recorder->filter = recorder->adopters_filter = (struct ppaml_filter){0};
        ppaml_recorder_destroy(recorder);
    }
}

void ppaml_thread_forget_own(void)
{
    ppaml_self = (struct ppaml_thread){.current = &no_recorder};
}
