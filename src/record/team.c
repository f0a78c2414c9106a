#include "record/team.h"

#include "base/error.h"
#include "record/closing.h"
#include "record/opening.h"
#include "record/process.h"

static int open_tracer(ppaml_tracer_t *handle, const char *base, const struct ppaml_team *team)
{
    return ppaml_tracer_open(handle, &(struct ppaml_open_request){.base = base, .team = team});
}

static int store_offset(ppaml_tracer_t *handle, const struct ppaml_clock_offset *offset)
{
    struct ppaml_tracer *tracer = handle->private_state;
    struct ppaml_recording *recording = tracer->recording;
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    ppaml_journal_add(&recording->journal, PPAML_ENTRY_CLOCK_OFFSET, offset, sizeof *offset);
    int status = ppaml_member_catch_up(&recording->member, &recording->journal);
    ppaml_process_unlock(&shield);
    return status ? ppaml_fail_path(-status, "store a clock offset in", tracer->folder) : 0;
}

static void member_name(const ppaml_tracer_t *handle, char name[PPAML_MEMBER_NAME_MAX])
{
    const struct ppaml_tracer *tracer = handle->private_state;
    memcpy(name, tracer->recording->member.presence.name, PPAML_MEMBER_NAME_MAX);
}

static int seal(ppaml_tracer_t *handle)
{
    return ppaml_tracer_close(handle->private_state, false);
}

const struct ppaml_team_services *ppaml_private_team_services(void)
{
    static const struct ppaml_team_services services = {
        PACKAGE_VERSION, open_tracer, store_offset, member_name, seal, ppaml_error_set};
    return &services;
}
