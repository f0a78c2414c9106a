/* The public functions on a tracer. */
#include "base/error.h"
#include "record/closing.h"
#include "record/opening.h"
#include "record/team.h"
#include "record/threads.h"

const size_t ppaml_tracer_t_size = sizeof(ppaml_tracer_t);
const size_t ppaml_phase_t_size = sizeof(ppaml_phase_t);

/* NULL for an inert one. Pairs with the store in opening.c. */
static struct ppaml_tracer *tracer_of(const ppaml_tracer_t *handle)
{
    return handle ? __atomic_load_n(&handle->private_state, __ATOMIC_ACQUIRE) : NULL;
}

int ppaml_tracer_init(ppaml_tracer_t *handle, const char *base)
{
    struct ppaml_open_request request = {.base = base};
    return ppaml_tracer_open(handle, &request) ? (int)request.failure : 0;
}

int ppaml_tracer_init_from_env(ppaml_tracer_t *handle)
{
    struct ppaml_open_request request = {.base_from_environment = true};
    return ppaml_tracer_open(handle, &request) ? (int)request.failure : 0;
}

int ppaml_tracer_init_with(ppaml_tracer_t *handle, const char *base, const char *settings)
{
    struct ppaml_open_request request = {.base = base, .settings = settings};
    return ppaml_tracer_open(handle, &request);
}

/* The handle keeps pointing at the closed tracer, which is inert but still knows its path. */
int ppaml_tracer_done(ppaml_tracer_t *handle)
{
    struct ppaml_tracer *tracer = tracer_of(handle);
    if (!tracer || ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return 0;
    const struct ppaml_team *team = tracer->team;
    return (team ? team->done(team, handle) : ppaml_tracer_close(tracer, true)) != 0;
}

const char *ppaml_tracer_path(const ppaml_tracer_t *handle)
{
    const struct ppaml_tracer *tracer = tracer_of(handle);
    return tracer ? tracer->folder : "";
}

int ppaml_tracer_pause(ppaml_tracer_t *handle)
{
    struct ppaml_tracer *tracer = tracer_of(handle);
    if (tracer)
        atomic_fetch_or(&tracer->gate, PPAML_PAUSED);
    return 0;
}

int ppaml_tracer_resume(ppaml_tracer_t *handle)
{
    struct ppaml_tracer *tracer = tracer_of(handle);
    if (tracer)
        atomic_fetch_and(&tracer->gate, ~(uintptr_t)PPAML_PAUSED);
    return 0;
}

int ppaml_tracer_name_thread(ppaml_tracer_t *handle, const char *name)
{
    struct ppaml_tracer *tracer = tracer_of(handle);
    if (!tracer)
        return 0;
    if (!name)
        return ppaml_fail(EINVAL, "a thread's name is NULL; give it a string");
    if (strnlen(name, PPAML_NAME_MAX + 1) > PPAML_NAME_MAX)
        return ppaml_fail(ENAMETOOLONG, "a thread's name is over %d bytes; use a shorter one",
                          PPAML_NAME_MAX);
    bool named = false;
    if (!ppaml_self.busy) {
        ppaml_thread_set_busy(true);
        struct ppaml_recorder *recorder = ppaml_thread_recorder(tracer);
        named = recorder && ppaml_recorder_name_thread(recorder, name);
        ppaml_thread_set_busy(false);
    }
    if (named || ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return 0;
    return ppaml_fail(EIO, "the thread cannot be named, as recording has stopped; "
                           "ppaml_tracer_done says why");
}
