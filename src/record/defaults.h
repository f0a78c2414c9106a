/* The default tracer, and the names that follow it. */
#ifndef PPAML_RECORD_DEFAULTS_H
#define PPAML_RECORD_DEFAULTS_H

#include "record/names.h"
#include "record/opening.h"

enum ppaml_default_state {
    PPAML_DEFAULT_NONE,
    PPAML_DEFAULT_OPEN,
    PPAML_DEFAULT_UNDECIDED, /* the first use may open one */
    PPAML_DEFAULT_OPENING,
};

extern _Atomic enum ppaml_default_state ppaml_default_state;
extern ppaml_tracer_t ppaml_default_handle;

/* NULL if there is none. */
PPAML_INLINE struct ppaml_tracer *ppaml_defaults_current(void)
{
    return __atomic_load_n(&ppaml_default_handle.private_state, __ATOMIC_ACQUIRE);
}

/* Opens the implicit tracer if this is the first use and the environment asks for a trace. */
void ppaml_defaults_decide(const struct ppaml_owner *owner);

/* ppaml_tracer_open for the program's own tracers. It may adopt the implicit one's recording. */
int ppaml_defaults_open(ppaml_tracer_t *handle, struct ppaml_open_request *request);

/* After a tracer was closed. */
void ppaml_defaults_choose(void);

/* Registers the name with the default tracer, if there is one. Gives 0, or a negative errno with a
 * message. */
int ppaml_defaults_bind(struct ppaml_named *named);
int ppaml_defaults_bind_if_new(struct ppaml_named *named);

/* The handle for a phase or a communicator, which counts as a first use. `origin` may be NULL. A
 * name that is refused gets an inert one. Keeps errno. */
ppaml_phase_t *ppaml_defaults_take(const struct ppaml_owner *owner, enum ppaml_name_kind kind,
                                   const char *name, const struct ppaml_phase_origin *origin);

/* See ppaml_team_services. */
bool ppaml_defaults_has_automatic(void);

#endif
