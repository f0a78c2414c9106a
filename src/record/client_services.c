#include "record/client.h"

#include "base/error.h"
#include "record/annotations.h"
#include "record/defaults.h"
#include "record/entry.h"
#include "record/joins.h"
#include "record/messages.h"
#include "record/owner.h"

static ppaml_phase_t *phase_from(const char *name, const struct ppaml_phase_origin *origin)
{
    return ppaml_defaults_take(&ppaml_this_copy, PPAML_NAME_AUTOMATIC, name, origin);
}

static const ppaml_phase_t *communicator(const char *name)
{
    return ppaml_defaults_take(&ppaml_this_copy, PPAML_NAME_COMMUNICATOR, name, NULL);
}

static size_t read_counts(uint64_t counts[PPAML_JOINED_MAX])
{
    struct ppaml_tracer *tracer = ppaml_defaults_current();
    return tracer ? ppaml_joins_read(tracer, counts) : 0;
}

static void join_counts(const uint64_t counts[PPAML_JOINED_MAX])
{
    struct ppaml_tracer *tracer = ppaml_defaults_current();
    if (tracer)
        ppaml_joins_add(tracer, counts);
}

static void begin_own_time(void)
{
    struct ppaml_tracer *tracer = ppaml_defaults_current();
    struct ppaml_recorder *recorder = tracer ? ppaml_entry_enter(tracer) : NULL;
    if (recorder) {
        ppaml_entry_put_moment(recorder);
        ppaml_thread_set_busy(false);
    }
}

static void end_own_time(void)
{
    struct ppaml_tracer *tracer = ppaml_defaults_current();
    struct ppaml_recorder *recorder = tracer ? ppaml_entry_enter(tracer) : NULL;
    if (!recorder)
        return;
    if (ppaml_lane_lacks_room(&recorder->lane, PPAML_STEP_BYTES_MAX))
        ppaml_recorder_turn_over(recorder);
    else
        ppaml_recorder_commit(recorder, ppaml_recorder_stamp(recorder, PPAML_CODE_OWN), 2);
    ppaml_thread_set_busy(false);
}

static void store_offset(const struct ppaml_clock_offset *offset)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_tracer *tracer = ppaml_defaults_current();
    if (tracer)
        ppaml_annotate(tracer, PPAML_ENTRY_CLOCK_OFFSET, offset, sizeof *offset);
}

const struct ppaml_client_services *ppaml_private_client_services(void)
{
    static const struct ppaml_client_services services = {
        PACKAGE_VERSION, phase_from,         ppaml_transition_start_or_count,
        communicator,    ppaml_messages_put, read_counts,
        join_counts,     begin_own_time,     end_own_time,
        store_offset};
    return &services;
}
