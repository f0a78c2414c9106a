#include "record/owner.h"

#include "base/error.h"
#include "record/closing.h"
#include "record/defaults.h"
#include "record/extras.h"
#include "record/phases.h"
#include "record/team.h"
#include "record/threads.h"
#include "record/transition.h"

static int name_thread(struct ppaml_tracer *tracer, const char *name)
{
    if (!name)
        return ppaml_fail(EINVAL, "a thread's name is NULL; give it a string");
    if (strnlen(name, PPAML_NAME_MAX + 1) > PPAML_NAME_MAX)
        return ppaml_fail(ENAMETOOLONG, "a thread's name is over %d bytes; use a shorter one",
                          PPAML_NAME_MAX);
    bool named = false;
    if (!ppaml_self.busy) {
        ppaml_thread_set_busy(true);
        struct ppaml_recorder *recorder =
            ppaml_tracer_is_open(tracer) ? ppaml_thread_recorder(ppaml_tracer_host(tracer)) : NULL;
        named = recorder && ppaml_recorder_name_thread(recorder, name);
        ppaml_thread_set_busy(false);
    }
    if (named || ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return 0;
    return ppaml_fail(EIO, "the thread cannot be named, as recording has stopped; "
                           "ppaml_tracer_done says why");
}

static int done(ppaml_tracer_t *handle)
{
    struct ppaml_tracer *tracer = handle->private_state;
    const struct ppaml_team *team = tracer->team;
    int status = 0;
    if (tracer->host)
        atomic_fetch_or(&tracer->gate, PPAML_CLOSED);
    else
        status = team ? team->done(team, handle) : ppaml_tracer_close(tracer, true);
    ppaml_defaults_choose();
    return status;
}

const struct ppaml_owner ppaml_this_copy = {.make_transition = ppaml_transition_make,
                                            .last_error = ppaml_last_error,
                                            .register_phase = ppaml_phases_register,
                                            .store_binding_cost = ppaml_phases_store_binding_cost,
                                            .name_thread = name_thread,
                                            .done = done,
                                            .unwind = ppaml_extras_unwind,
                                            .begin_span = ppaml_extras_begin_span,
                                            .end_span = ppaml_extras_end_span};
