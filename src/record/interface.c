/* The public functions, but for start and stop. */
#include "base/error.h"
#include "record/defaults.h"
#include "record/entry.h"
#include "record/extras.h"
#include "record/owner.h"

const size_t ppaml_tracer_t_size = sizeof(ppaml_tracer_t);
const size_t ppaml_phase_t_size = sizeof(ppaml_phase_t);

/* NULL for an inert one. Pairs with the store in opening.c. */
static struct ppaml_tracer *tracer_of(const ppaml_tracer_t *handle)
{
    return handle ? __atomic_load_n(&handle->private_state, __ATOMIC_ACQUIRE) : NULL;
}

/* Gives what the tracer's owner gave, with its message where the caller will look for it. */
static int from_owner(const struct ppaml_tracer *tracer, int status)
{
    if (status && ppaml_tracer_is_foreign(tracer))
        ppaml_error_set("%s", tracer->owner->last_error());
    return status;
}

int ppaml_tracer_init(ppaml_tracer_t *handle, const char *base)
{
    struct ppaml_open_request request = {.base = base, .owner = &ppaml_this_copy};
    return ppaml_defaults_open(handle, &request) ? (int)request.failure : 0;
}

int ppaml_tracer_init_from_env(ppaml_tracer_t *handle)
{
    struct ppaml_open_request request = {.base_from_environment = true, .owner = &ppaml_this_copy};
    return ppaml_defaults_open(handle, &request) ? (int)request.failure : 0;
}

int ppaml_tracer_init_with(ppaml_tracer_t *handle, const char *base, const char *settings)
{
    struct ppaml_open_request request = {
        .base = base, .settings = settings, .owner = &ppaml_this_copy};
    return ppaml_defaults_open(handle, &request);
}

/* The handle keeps pointing at the closed tracer, which is inert but still knows its path. */
int ppaml_tracer_done(ppaml_tracer_t *handle)
{
    struct ppaml_tracer *tracer = tracer_of(handle);
    if (!tracer || ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return 0;
    return from_owner(tracer, tracer->owner->done(handle)) != 0;
}

const char *ppaml_tracer_path(const ppaml_tracer_t *handle)
{
    const struct ppaml_tracer *tracer = tracer_of(handle);
    return tracer ? tracer->folder : "";
}

/* The calling thread's records have the true moment. Other threads meet it at their next call. */
static void follow_pause(struct ppaml_tracer *tracer)
{
    if (tracer && !ppaml_self.busy && ppaml_self.current->tracer == tracer &&
        !ppaml_self.current->dropping && !(ppaml_tracer_modes(tracer) & PPAML_STOPPED) &&
        ppaml_entry_enter(tracer))
        ppaml_thread_set_busy(false);
}

int ppaml_tracer_pause(ppaml_tracer_t *handle)
{
    struct ppaml_tracer *tracer = tracer_of(handle);
    if (tracer)
        atomic_fetch_or(&tracer->gate, PPAML_PAUSED | (tracer->host ? PPAML_ASKS_FILTER : 0));
    follow_pause(tracer);
    return 0;
}

int ppaml_tracer_resume(ppaml_tracer_t *handle)
{
    struct ppaml_tracer *tracer = tracer_of(handle);
    if (tracer)
        atomic_fetch_and(&tracer->gate, ~(uintptr_t)PPAML_PAUSED);
    follow_pause(tracer);
    return 0;
}

int ppaml_tracer_name_thread(ppaml_tracer_t *handle, const char *name)
{
    struct ppaml_tracer *tracer = tracer_of(handle);
    return tracer ? from_owner(tracer, tracer->owner->name_thread(tracer, name)) : 0;
}

int ppaml_phase_init(ppaml_tracer_t *handle, ppaml_phase_t *phase, const char *name)
{
    if (!handle || !phase) {
        ppaml_error_set("ppaml_phase_init got a null pointer; pass a tracer and a phase");
        return 1;
    }
    struct ppaml_tracer *tracer = tracer_of(handle);
    const struct ppaml_phase *found = NULL;
    int status =
        tracer ? from_owner(tracer, tracer->owner->register_phase(tracer, name, &found)) : 0;
    __atomic_store_n(&phase->private_state, (void *)found, __ATOMIC_RELEASE);
    return status != 0;
}

int ppaml_phase_set_binding_cost(ppaml_phase_t *handle, double nanoseconds)
{
    if (!(nanoseconds >= 0 && nanoseconds <= 1e9))
        return ppaml_fail(EINVAL, "a binding's cost cannot be %g; give nanoseconds from 0 to 1e9",
                          nanoseconds);
    const struct ppaml_phase *phase = ppaml_phase_of(handle);
    if (!phase)
        return 0;
    return from_owner(phase->tracer, phase->tracer->owner->store_binding_cost(phase, nanoseconds));
}

int ppaml_phase_unwind(ppaml_phase_t *handle)
{
    const struct ppaml_phase *phase = ppaml_phase_of(handle);
    if (phase)
        phase->tracer->owner->unwind(phase);
    return 0;
}

int ppaml_span_begin(ppaml_span_t *span, ppaml_phase_t *handle)
{
    if (PPAML_UNLIKELY(!span))
        return ppaml_fail(EINVAL, "the span is a null pointer; pass a ppaml_span_t's address");
    const struct ppaml_phase *phase = ppaml_phase_of(handle);
    *span = (ppaml_span_t){{0}};
    if (phase)
        phase->tracer->owner->begin_span(phase, span);
    return 0;
}

int ppaml_span_end(ppaml_span_t *span)
{
    const struct ppaml_phase *phase =
        span ? (void *)(uintptr_t)span->private_words[PPAML_SPAN_PHASE] : NULL;
    if (!phase)
        return 0;
    phase->tracer->owner->end_span(phase, span);
    *span = (ppaml_span_t){{0}};
    return 0;
}

int ppaml_phase_done(ppaml_phase_t *phase)
{
    if (phase)
        __atomic_store_n(&phase->private_state, NULL, __ATOMIC_RELAXED);
    return 0;
}
