/* The public functions that need no tracer. */
#include "base/error.h"
#include "record/annotations.h"
#include "record/defaults.h"
#include "record/extras.h"
#include "record/owner.h"
#include "record/transition.h"

/* With no default tracer, this is all that a call costs. */
PPAML_INLINE bool is_idle(void)
{
    return atomic_load_explicit(&ppaml_default_state, memory_order_relaxed) == PPAML_DEFAULT_NONE;
}

/* NULL if there is none. */
PPAML_INLINE struct ppaml_tracer *default_tracer(void)
{
    enum ppaml_default_state state =
        atomic_load_explicit(&ppaml_default_state, memory_order_acquire);
    if (state == PPAML_DEFAULT_NONE)
        return NULL;
    if (PPAML_UNLIKELY(state != PPAML_DEFAULT_OPEN))
        ppaml_defaults_decide(&ppaml_this_copy);
    return ppaml_defaults_current();
}

static int refuse_if(int status)
{
    struct ppaml_tracer *tracer = status ? default_tracer() : NULL;
    if (tracer)
        ppaml_tracer_count_refused(ppaml_tracer_host(tracer));
    return status;
}

/* A phase stays bound to whichever tracer is the default. Other names are bound as they are used.
 */
static PPAML_NOINLINE int look_up(enum ppaml_name_kind kind, const char *name,
                                  struct ppaml_named **named)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_tracer *tracer = default_tracer();
    int status = ppaml_names_take(kind, name, named);
    if (status < 0)
        return refuse_if(status);
    if (kind == PPAML_NAME_PHASE)
        return refuse_if(ppaml_defaults_bind_if_new(*named));
    const struct ppaml_phase *phase = ppaml_phase_of(&(*named)->handle);
    return phase && phase->tracer == tracer ? 0 : refuse_if(ppaml_defaults_bind(*named));
}

ppaml_tracer_t *ppaml_default_tracer(void)
{
    default_tracer();
    return &ppaml_default_handle;
}

ppaml_phase_t *ppaml_phase_named(const char *name)
{
    struct ppaml_named *named = ppaml_names_find_recent(PPAML_NAME_PHASE, name);
    return named ? &named->handle
                 : ppaml_defaults_take(&ppaml_this_copy, PPAML_NAME_PHASE, name, NULL);
}

ppaml_phase_t *ppaml_phase_named_at(const char *name, const char *file, unsigned line)
{
    return ppaml_defaults_take(&ppaml_this_copy, PPAML_NAME_AUTOMATIC, name,
                               &(struct ppaml_phase_origin){PPAML_ROLE_FUNCTION, {file, line}});
}

ppaml_phase_t *ppaml_phase_numbered_(uint32_t number)
{
    struct ppaml_named *named = number <= PPAML_NAMES_MAX ? ppaml_names_by_number[number] : NULL;
    return named ? &named->handle : NULL;
}

PPAML_INLINE int make_transition(const char *name, enum ppaml_transition kind)
{
    struct ppaml_named *named = ppaml_names_find_recent(PPAML_NAME_PHASE, name);
    int status = PPAML_LIKELY(named) ? 0 : look_up(PPAML_NAME_PHASE, name, &named);
    return status
               ?: kind == PPAML_START ? ppaml_transition_start(&named->handle)
                                      : ppaml_transition_stop(&named->handle);
}

static PPAML_NOINLINE int begin(const char *name)
{
    return make_transition(name, PPAML_START);
}

static PPAML_NOINLINE int end(const char *name)
{
    return make_transition(name, PPAML_STOP);
}

int ppaml_begin(const char *name)
{
    return is_idle() ? 0 : begin(name);
}

int ppaml_end(const char *name)
{
    return is_idle() ? 0 : end(name);
}

/* *phase is NULL if there is nothing to record. */
PPAML_INLINE int find_label(enum ppaml_name_kind kind, const char *name,
                            const struct ppaml_phase **phase)
{
    struct ppaml_named *named = ppaml_names_find_recent(kind, name);
    *phase = named ? ppaml_phase_of(&named->handle) : NULL;
    if (PPAML_LIKELY(*phase &&
                     (*phase)->tracer ==
                         __atomic_load_n(&ppaml_default_handle.private_state, __ATOMIC_RELAXED)))
        return 0;
    int status = look_up(kind, name, &named);
    *phase = status ? NULL : ppaml_phase_of(&named->handle);
    return status;
}

static PPAML_NOINLINE int add(const char *name, uint64_t amount)
{
    if (PPAML_UNLIKELY(amount > INT64_MAX))
        return refuse_if(
            ppaml_fail(ERANGE, "an amount must be below 2^63; was it a negative number?"));
    const struct ppaml_phase *label;
    int status = find_label(PPAML_NAME_AMOUNT, name, &label);
    if (label)
        ppaml_extras_add(label, amount);
    return status;
}

int ppaml_add(const char *name, uint64_t amount)
{
    return is_idle() ? 0 : add(name, amount);
}

static PPAML_NOINLINE int take_value(const char *name, double value)
{
    const struct ppaml_phase *label;
    int status = find_label(PPAML_NAME_VALUE, name, &label);
    if (label)
        ppaml_extras_value(label, value);
    return status;
}

int ppaml_value(const char *name, double value)
{
    return is_idle() ? 0 : take_value(name, value);
}

int ppaml_mark(const char *text)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_tracer *tracer = default_tracer();
    return tracer ? refuse_if(ppaml_annotate_mark(tracer, text)) : 0;
}

int ppaml_tag(const char *key, const char *value)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_tracer *tracer = default_tracer();
    return tracer ? refuse_if(ppaml_annotate_tag(tracer, key, value)) : 0;
}
