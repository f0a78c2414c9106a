/* Opening a tracer. */
#ifndef PPAML_RECORD_OPENING_H
#define PPAML_RECORD_OPENING_H

#include "record/tracer.h"

/* Why opening failed, numbered as version 0.2's ppaml_tracer_init does. */
enum ppaml_open_failure {
    PPAML_OPEN_SETUP = 1,
    PPAML_OPEN_FILES = 2,
    PPAML_OPEN_NO_BASE = 5,
};

struct ppaml_open_request {
    const char *base, *settings;
    bool base_from_environment;
    bool is_implicit; /* no call asked for it, so with no base there is just no tracer */
    const struct ppaml_owner *owner;
    const struct ppaml_team *team;   /* or NULL */
    enum ppaml_open_failure failure; /* set on failure */
};

/* Gives 0, or a negative errno with a message, which is also a notice. The handle is inert on
 * failure, and when tracing is off. Keeps errno. */
int ppaml_tracer_open(ppaml_tracer_t *handle, struct ppaml_open_request *request);

/* The base that the request comes to under these settings, or NULL. */
const char *ppaml_open_request_base(const struct ppaml_open_request *request,
                                    const struct ppaml_settings *settings);

void ppaml_recording_free(struct ppaml_recording *recording);

#endif
