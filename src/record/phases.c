#include "record/phases.h"

#include "base/error.h"
#include "base/notice.h"
#include "base/pages.h"
#include "base/trace_names.h"
#include "counters/generic.h"
#include "record/process_lock.h"

#include <fnmatch.h>

enum {
    PHASES_AT_A_TIME = 512,
    EXCLUDED_BY_ADOPTER = PPAML_NAME_KINDS, /* a kind of name, for the registry */
    TAKEN = 1,                              /* refusals, beside negative errnos */
    TOO_MANY,
};

static const uint32_t most_names[EXCLUDED_BY_ADOPTER + 1] = {
    [PPAML_NAME_PHASE] = UINT32_MAX,
    [PPAML_NAME_AUTOMATIC] = UINT32_MAX,
    [PPAML_NAME_AMOUNT] = PPAML_AMOUNTS_MAX,
    [PPAML_NAME_VALUE] = PPAML_VALUES_MAX,
    [PPAML_NAME_COMMUNICATOR] = PPAML_COMMUNICATORS_MAX};

/* Under the process lock. Phases lie side by side, so that a thousand fit the processor's cache. */
static struct ppaml_phase *unused_phase, *unused_end;

static bool reserve_phase(void)
{
    if (unused_phase == unused_end) {
        unused_phase = ppaml_pages_take(PHASES_AT_A_TIME * sizeof *unused_phase);
        unused_end = unused_phase ? unused_phase + PHASES_AT_A_TIME : NULL;
    }
    return unused_phase != NULL;
}

/* Under the process lock, as are the next two. Without memory it gives NULL. */
static const struct ppaml_phase *new_phase(struct ppaml_tracer *tracer, uint32_t number)
{
    if (!reserve_phase())
        return NULL;
    *unused_phase = ppaml_phase_make(tracer, number);
    return unused_phase++;
}

/* Gives false for a new name. */
static bool look_up(struct ppaml_tracer *tracer, unsigned kind, const char *name,
                    const struct ppaml_phase **phase)
{
    if (!ppaml_tracer_is_open(tracer))
        return true;
    const struct ppaml_recording *recording = ppaml_tracer_host(tracer)->recording;
    struct ppaml_registered *known =
        ppaml_registry_find(&recording->registry, &recording->journal, kind, name);
    if (!known || !known->phase)
        return known != NULL;
    if (tracer->host && (!known->adopters || known->adopters->tracer != tracer))
        known->adopters = new_phase(tracer, known->phase->number);
    *phase = tracer->host ? known->adopters : known->phase;
    return true;
}

/* The name is in the spool before any record can use the number. */
static int add(struct ppaml_tracer *host, unsigned kind, const char *name, bool selected)
{
    static const enum ppaml_entry_kind entries[] = {[PPAML_NAME_PHASE] = PPAML_ENTRY_PHASE,
                                                    [PPAML_NAME_AUTOMATIC] = PPAML_ENTRY_AUTOMATIC,
                                                    [PPAML_NAME_AMOUNT] = PPAML_ENTRY_AMOUNT,
                                                    [PPAML_NAME_VALUE] = PPAML_ENTRY_VALUE,
                                                    [PPAML_NAME_COMMUNICATOR] =
                                                        PPAML_ENTRY_COMMUNICATOR};
    struct ppaml_recording *recording = host->recording;
    struct ppaml_journal *journal = &recording->journal;
    unsigned counted_as = ppaml_name_is_of_phase(kind) ? PPAML_NAME_PHASE : kind;
    if (selected && recording->names[counted_as] == most_names[kind])
        return TOO_MANY;
    if (!reserve_phase() || !ppaml_registry_reserve(&recording->registry, journal))
        return -ENOMEM;
    struct ppaml_registered added = {
        .kind = kind, .name_at = journal->bytes.count + sizeof(struct ppaml_entry_header)};
    ppaml_journal_add_text(journal, selected ? entries[kind] : PPAML_ENTRY_EXCLUDED, name);
    int status = ppaml_tracer_store_journal(host);
    if (status)
        return status;
    if (selected) {
        added.phase = new_phase(host, recording->names[counted_as]++);
        ppaml_budget_charge_phase(&recording->budget, strlen(name));
    }
    ppaml_registry_add(&recording->registry, journal, added);
    return 0;
}

/* An amount's column must not be taken for another's. */
static bool is_taken(const struct ppaml_recording *recording, const char *name)
{
    static const char *const columns[] = {"time", PPAML_CSV_FIRST_COLUMNS, PPAML_CSV_LAST_COLUMNS};
    /* Few machines can count FLOPs, so a program may, unless this run does. */
    const struct ppaml_generic *event = ppaml_generic_find(name);
    bool taken = !*name || (event && event->type != PPAML_TYPE_FLOPS) ||
                 fnmatch("*.exclusive", name, 0) == 0;
    for (size_t i = 0; i < PPAML_LENGTH(columns); i++)
        taken |= strcasecmp(name, columns[i]) == 0;
    for (size_t i = 0; i < ppaml_traced_events_size(recording->events); i++)
        taken |= strcasecmp(name, ppaml_traced_events_counter(recording->events, i)->name) == 0;
    return taken;
}

/* Matching patterns may call malloc, so it is done between two turns at the lock. */
static int select_and_add(struct ppaml_tracer *tracer, unsigned kind, const char *name,
                          const struct ppaml_phase **phase)
{
    struct ppaml_tracer *host = ppaml_tracer_host(tracer);
    struct ppaml_shield visit, lock;
    int status = 0;
    ppaml_shield_raise(&visit, PPAML_SHIELD_ALL);
    const struct ppaml_recording *recording = ppaml_tracer_visit(host);
    if (recording) {
        bool selected = ppaml_name_is_of_phase(kind)
                            ? ppaml_settings_select(&recording->settings, name)
                            : kind != EXCLUDED_BY_ADOPTER;
        status = kind == PPAML_NAME_AMOUNT && is_taken(recording, name) ? TAKEN : 0;
        ppaml_process_lock(&lock);
        if (!status && !look_up(tracer, kind, name, phase) &&
            !(status = add(host, kind, name, selected)))
            look_up(tracer, kind, name, phase);
        ppaml_process_unlock(&lock);
        if (status < 0)
            ppaml_tracer_lose_track(host, -status);
        ppaml_tracer_leave(host);
    }
    ppaml_shield_lower(&visit);
    if (status == TAKEN)
        return ppaml_fail(
            EINVAL,
            "an amount cannot be called '%.80s', as an event or a column is; choose another name",
            name);
    if (status == TOO_MANY)
        return ppaml_fail(
            ENOSPC, "'%.80s' is refused, as there are already %u names of its kind; use fewer",
            name, most_names[kind]);
    return status ? ppaml_fail_path(-status, "store a phase's name in", tracer->folder) : 0;
}

int ppaml_phases_register_name(struct ppaml_tracer *tracer, enum ppaml_name_kind kind,
                               const char *name, const struct ppaml_phase **phase)
{
    bool is_left_out = tracer->host && ppaml_name_is_of_phase(kind) &&
                       !ppaml_settings_select(tracer->adopted_settings, name);
    unsigned key = is_left_out ? EXCLUDED_BY_ADOPTER : kind;
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    bool is_known = look_up(tracer, key, name, phase);
    ppaml_process_unlock(&lock);
    return is_known ? 0 : select_and_add(tracer, key, name, phase);
}

static int check_name(const char *name)
{
    if (!name)
        return ppaml_fail(EINVAL, "a phase's name is NULL; give it a string");
    if (strnlen(name, PPAML_NAME_MAX + 1) > PPAML_NAME_MAX)
        return ppaml_fail(ENAMETOOLONG, "a phase's name is over %d bytes; use a shorter one",
                          PPAML_NAME_MAX);
    return 0;
}

int ppaml_phases_register(struct ppaml_tracer *tracer, const char *name,
                          const struct ppaml_phase **phase)
{
    PPAML_KEEP_ERRNO();
    if (ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return 0;
    int status = check_name(name);
    if (status) {
        /* Few programs look at the result. */
        if (!tracer->quiet)
            ppaml_notice("%s", ppaml_last_error());
        return status;
    }
    return ppaml_phases_register_name(tracer, PPAML_NAME_PHASE, name, phase);
}

int ppaml_phases_store_binding_cost(const struct ppaml_phase *phase, double nanoseconds)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_tracer *tracer = ppaml_tracer_host(phase->tracer);
    struct ppaml_binding_cost cost = {phase->number, nanoseconds};
    struct ppaml_shield lock;
    int status = 0;
    ppaml_process_lock(&lock);
    if (!(ppaml_tracer_modes(tracer) & PPAML_CLOSED)) {
        ppaml_journal_add(&tracer->recording->journal, PPAML_ENTRY_BINDING_COST, &cost,
                          sizeof cost);
        status = ppaml_tracer_store_journal(tracer);
        tracer->recording->binding_costs_end = tracer->recording->journal.bytes.count;
    }
    ppaml_process_unlock(&lock);
    return status ? ppaml_fail_path(-status, "store a binding's cost in", tracer->folder) : 0;
}
