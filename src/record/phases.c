#include "record/phases.h"

#include "base/error.h"
#include "base/notice.h"
#include "base/pages.h"
#include "record/process_lock.h"

enum {
    PHASES_AT_A_TIME = 512
};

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

/* Under the process lock, as is the next. Gives false for a new name. */
static bool look_up(const struct ppaml_tracer *tracer, const char *name,
                    const struct ppaml_phase **phase)
{
    if (ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return true;
    const struct ppaml_recording *recording = tracer->recording;
    const struct ppaml_registered *known =
        ppaml_registry_find(&recording->registry, &recording->journal, name);
    if (known)
        *phase = known->phase;
    return known != NULL;
}

/* The name is in the spool before any record can use the number. */
static int add(struct ppaml_tracer *tracer, const char *name, bool selected,
               const struct ppaml_phase **phase)
{
    struct ppaml_recording *recording = tracer->recording;
    struct ppaml_journal *journal = &recording->journal;
    if (!reserve_phase() || !ppaml_registry_reserve(&recording->registry, journal))
        return -ENOMEM;
    struct ppaml_registered added = {.name_at =
                                         journal->bytes.count + sizeof(struct ppaml_entry_header)};
    ppaml_journal_add_text(journal, selected ? PPAML_ENTRY_PHASE : PPAML_ENTRY_EXCLUDED, name);
    int status = ppaml_tracer_store_journal(tracer);
    if (status)
        return status;
    if (selected) {
        *unused_phase = ppaml_phase_make(tracer, recording->phases++);
        *phase = added.phase = unused_phase++;
        ppaml_budget_charge_phase(&recording->budget, strlen(name));
    }
    ppaml_registry_add(&recording->registry, journal, added);
    return 0;
}

/* Matching patterns may call malloc, so it is done between two turns at the lock. */
static int select_and_add(struct ppaml_tracer *tracer, const char *name,
                          const struct ppaml_phase **phase)
{
    struct ppaml_shield visit, lock;
    int status = 0;
    ppaml_shield_raise(&visit, PPAML_SHIELD_ALL);
    const struct ppaml_recording *recording = ppaml_tracer_visit(tracer);
    if (recording) {
        bool selected = ppaml_settings_select(&recording->settings, name);
        ppaml_process_lock(&lock);
        status = look_up(tracer, name, phase) ? 0 : add(tracer, name, selected, phase);
        ppaml_process_unlock(&lock);
        if (status)
            ppaml_tracer_lose_track(tracer, -status);
        ppaml_tracer_leave(tracer);
    }
    ppaml_shield_lower(&visit);
    return status ? ppaml_fail_path(-status, "store a phase's name in", tracer->folder) : 0;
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
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    bool is_known = look_up(tracer, name, phase);
    ppaml_process_unlock(&lock);
    return is_known ? 0 : select_and_add(tracer, name, phase);
}

int ppaml_phases_store_binding_cost(const struct ppaml_phase *phase, double nanoseconds)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_tracer *tracer = phase->tracer;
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
