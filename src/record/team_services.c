#include "record/team.h"

#include "base/error.h"
#include "record/closing.h"
#include "record/defaults.h"
#include "record/owner.h"
#include "record/process_lock.h"

#include <zlib.h>

static int open_tracer(ppaml_tracer_t *handle, const char *base, const struct ppaml_team *team)
{
    struct ppaml_open_request request = {.base = base, .owner = &ppaml_this_copy, .team = team};
    return ppaml_defaults_open(handle, &request);
}

static int store_offset(ppaml_tracer_t *handle, const struct ppaml_clock_offset *offset)
{
    struct ppaml_tracer *tracer = handle->private_state;
    struct ppaml_recording *recording = tracer->recording;
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    ppaml_journal_add(&recording->journal, PPAML_ENTRY_CLOCK_OFFSET, offset, sizeof *offset);
    int status = ppaml_tracer_store_journal(tracer);
    ppaml_process_unlock(&shield);
    return status ? ppaml_fail_path(-status, "store a clock offset in", tracer->folder) : 0;
}

static uint32_t clock_domain_in(const struct ppaml_journal *journal)
{
    const char *at = (const char *)journal->bytes.items, *end = at + journal->bytes.count;
    for (struct ppaml_entry entry; ppaml_journal_next(&at, end, &entry);)
        if (entry.kind == PPAML_ENTRY_CLOCK_DOMAIN)
            return (uint32_t)crc32(0, (const Bytef *)entry.payload, (uInt)entry.size);
    return 0;
}

static struct ppaml_team_identity identify(const ppaml_tracer_t *handle)
{
    const struct ppaml_tracer *tracer = handle->private_state;
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    struct ppaml_team_identity identity = {.clock_domain =
                                               clock_domain_in(&tracer->recording->journal)};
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
                                                        seal};
    return &services;
}
