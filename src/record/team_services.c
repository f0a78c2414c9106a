#include "record/team.h"

#include "base/error.h"
#include "record/annotations.h"
#include "record/closing.h"
#include "record/defaults.h"
#include "record/owner.h"
#include "record/process_lock.h"

static int open_tracer(ppaml_tracer_t *handle, const char *base, const struct ppaml_team *team)
{
    struct ppaml_open_request request = {.base = base, .owner = &ppaml_this_copy, .team = team};
    return ppaml_defaults_open(handle, &request);
}

static int store_offset(ppaml_tracer_t *handle, const struct ppaml_clock_offset *offset)
{
    return ppaml_annotate(handle->private_state, PPAML_ENTRY_CLOCK_OFFSET, offset, sizeof *offset);
}

static struct ppaml_team_identity identify(const ppaml_tracer_t *handle)
{
    const struct ppaml_tracer *tracer = handle->private_state;
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    struct ppaml_team_identity identity;
    memcpy(identity.member, tracer->recording->file.presence.name, sizeof identity.member);
    ppaml_process_unlock(&shield);
    return identity;
}

static int seal(ppaml_tracer_t *handle)
{
    return ppaml_tracer_close(handle->private_state, false);
}

const struct ppaml_team_services *ppaml_private_team_services(void)
{
    static const struct ppaml_team_services services = {PACKAGE_VERSION,
                                                        ppaml_last_error,
                                                        ppaml_error_set,
                                                        open_tracer,
                                                        identify,
                                                        store_offset,
                                                        seal,
                                                        ppaml_defaults_has_automatic};
    return &services;
}
