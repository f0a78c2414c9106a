#include "record/tracer.h"

#include "base/file.h"
#include "base/notice.h"
#include "record/process_lock.h"
#include "spool/run/drop_advice.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char ppaml_copy_mark;

/* Sequentially consistent: either the visitor sees the tracer closed, or the closer sees it. */
struct ppaml_recording *ppaml_tracer_visit(struct ppaml_tracer *tracer)
{
    atomic_fetch_add(&tracer->visitors, 1);
    if (!(atomic_load(&tracer->gate) & PPAML_CLOSED))
        return tracer->recording;
    ppaml_tracer_leave(tracer);
    return NULL;
}

void ppaml_tracer_leave(struct ppaml_tracer *tracer)
{
    atomic_fetch_sub(&tracer->visitors, 1);
}

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static bool falls_to_zero(_Atomic unsigned *count, int naps)
{
    for (; atomic_load(count) && naps; naps--)
        nap();
    return !atomic_load(count);
}

bool ppaml_tracer_await_visitors(struct ppaml_tracer *tracer)
{
    /* A thread that is counting may be below us on this very stack, and never go on. */
    if (!falls_to_zero(&tracer->counting, 100))
        tracer->recording->file.mapping.is_in_use = true;
    return falls_to_zero(&tracer->visitors, 200000);
}

static void count_in_header(struct ppaml_tracer *tracer, size_t offset)
{
    if (!ppaml_tracer_is_open(tracer))
        return;
    atomic_fetch_add(&tracer->counting, 1);
    if (!(atomic_load(&tracer->gate) & PPAML_CLOSED))
        atomic_fetch_add((_Atomic uint64_t *)((char *)tracer->header + offset), 1);
    atomic_fetch_sub(&tracer->counting, 1);
}

void ppaml_tracer_count_lost(struct ppaml_tracer *tracer, bool interrupting)
{
    count_in_header(tracer, interrupting ? offsetof(struct ppaml_process_header, interrupting)
                                         : offsetof(struct ppaml_process_header, dropped));
}

void ppaml_tracer_count_refused(struct ppaml_tracer *tracer)
{
    count_in_header(tracer, offsetof(struct ppaml_process_header, refused));
}

void ppaml_tracer_refuse(struct ppaml_tracer *tracer, int cause)
{
    struct ppaml_recording *recording = tracer->recording;
    bool may_pass = cause == EMFILE || cause == ENFILE || cause == ENOMEM;
    if (ppaml_tracer_modes(tracer) & PPAML_STOPPED)
        return;
    atomic_store(&tracer->has_refused, true);
    atomic_store(&recording->file.header->drop_cause, cause);
    if (!may_pass)
        atomic_fetch_or(&tracer->gate, PPAML_STOPPED);
    if (!atomic_exchange(&recording->told_of_drops, true) && !tracer->quiet)
        ppaml_notice_pieces(may_pass ? "calls are being dropped: " : "recording stopped: ",
                            ppaml_drop_advice(cause), ". What was recorded is kept; if it gets no ",
                            "traces.otf2, run `ppaml-trace recover ", tracer->folder, "`", NULL);
}

/* Of all the run's processes. */
static bool is_first_to_tell(const struct ppaml_tracer *tracer)
{
    PPAML_PATH(path, tracer->folder, PPAML_TOLD_FILE);
    return ppaml_write_at(path, O_CREAT | O_EXCL, 0, NULL, 0) != -EEXIST;
}

void ppaml_tracer_end_timeline(struct ppaml_tracer *tracer, int cause)
{
    struct ppaml_recording *recording = tracer->recording;
    atomic_compare_exchange_strong(&recording->file.header->drop_cause, &(int32_t){0}, cause);
    if (!atomic_exchange(&recording->told_of_timeline, true) && !tracer->quiet &&
        is_first_to_tell(tracer))
        ppaml_notice_pieces(
            "the timeline ends here, and only the totals go on: ", ppaml_drop_advice(cause), NULL);
}

void ppaml_tracer_lose_track(struct ppaml_tracer *tracer, int cause)
{
    ppaml_tracer_refuse(tracer, cause);
    atomic_fetch_add(&tracer->recording->file.header->dropped, 1);
}

void ppaml_tracer_note_daemon(struct ppaml_tracer *tracer)
{
    uint32_t forked = PPAML_BORN_BY_FORK;
    if (tracer->header->birth == forked && getsid(0) != tracer->first_session)
        atomic_compare_exchange_strong(&tracer->header->birth, &forked, PPAML_BORN_A_DAEMON);
}

int ppaml_tracer_restore_files(struct ppaml_tracer *tracer)
{
    struct ppaml_recording *recording = tracer->recording;
    /* A run that was moved has lost nothing, and a new one in its place would split the trace. */
    if (ppaml_process_file_is_gone(&recording->file) &&
        !ppaml_folder_has(tracer->folder, PPAML_SPOOL) &&
        ppaml_mapping_has_file(&recording->file.mapping, tracer->folder))
        return -ENOENT;
    return ppaml_run_restore(tracer->folder, &recording->label)
               ?: ppaml_process_file_restore(&recording->file, tracer->folder, &recording->journal);
}

int ppaml_tracer_try_restoring(struct ppaml_tracer *tracer)
{
    struct ppaml_shield lock;
    for (int naps = 100; !ppaml_process_try_lock(&lock); nap())
        if (!naps--)
            return -EBUSY;
    int status = ppaml_tracer_restore_files(tracer);
    ppaml_process_unlock(&lock);
    return status;
}

int ppaml_tracer_store_journal(struct ppaml_tracer *tracer)
{
    struct ppaml_recording *recording = tracer->recording;
    if (ppaml_process_file_is_gone(&recording->file))
        ppaml_tracer_restore_files(tracer);
    return ppaml_process_file_catch_up(&recording->file, &recording->journal);
}
