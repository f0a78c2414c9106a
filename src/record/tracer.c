#include "record/tracer.h"

#include "archive/definitions.h"
#include "base/notice.h"

#include <errno.h>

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

bool ppaml_tracer_await_visitors(struct ppaml_tracer *tracer)
{
    enum {
        NAP_NS = 100000,
        NAPS_MAX = 200000
    };
    for (int naps = 0; atomic_load(&tracer->visitors); naps++) {
        if (naps == NAPS_MAX)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    return true;
}

void ppaml_tracer_refuse(struct ppaml_tracer *tracer, int cause)
{
    struct ppaml_recording *recording = tracer->recording;
    bool may_pass = cause == EMFILE || cause == ENFILE || cause == ENOMEM;
    if (ppaml_tracer_modes(tracer) & PPAML_STOPPED)
        return;
    atomic_store(&recording->file.header->drop_cause, cause);
    if (cause == PPAML_DROPPED_AT_MAX_SIZE)
        atomic_store(&tracer->at_max_size, true);
    else if (!may_pass)
        atomic_fetch_or(&tracer->gate, PPAML_STOPPED);
    if (!atomic_exchange(&recording->told_of_drops, true) && !recording->settings.quiet)
        ppaml_notice_pieces(may_pass ? "calls are being dropped: " : "recording stopped: ",
                            ppaml_drop_advice(cause), ". What was recorded is kept; if it gets no ",
                            "traces.otf2, run `ppaml-trace recover ", tracer->folder, "`", NULL);
}

void ppaml_tracer_lose_track(struct ppaml_tracer *tracer, int cause)
{
    ppaml_tracer_refuse(tracer, cause);
    atomic_fetch_add(&tracer->recording->file.header->dropped, 1);
}
