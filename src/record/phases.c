/* Registering phases. */
#include "base/error.h"
#include "base/notice.h"
#include "record/process.h"

#include <stdlib.h>

/* No recorder's gate is odd. */
static const _Atomic uintptr_t never_open = 1;

static struct ppaml_phase *make_phase(struct ppaml_tracer *tracer)
{
    struct ppaml_phase *phase = malloc(sizeof *phase);
    uint32_t number = tracer->newest_phase ? tracer->newest_phase->number + 1 : 0;
    uint8_t tag = (uint8_t)(number << PPAML_SHORT_PHASE_SHIFT);
    if (phase)
        *phase =
            (struct ppaml_phase){.gate = number < PPAML_SHORT_PHASES ? &tracer->gate : &never_open,
                                 .tracer = tracer,
                                 .number = number,
                                 .short_tags = {tag, tag | PPAML_SHORT_STOP},
                                 .older = tracer->newest_phase};
    return phase;
}

/* The name is in the spool before any record can use the number. */
static int add_phase(struct ppaml_tracer *tracer, const char *name, struct ppaml_phase **added)
{
    struct ppaml_recording *recording = tracer->recording;
    bool selected = ppaml_settings_select(&recording->settings, name);
    struct ppaml_phase *phase = selected ? make_phase(tracer) : NULL;
    if (selected && !phase)
        return -ENOMEM;
    ppaml_journal_add_text(&recording->journal, selected ? PPAML_ENTRY_PHASE : PPAML_ENTRY_EXCLUDED,
                           name);
    int status = ppaml_process_file_catch_up(&recording->file, &recording->journal);
    if (status) {
        free(phase);
        return status;
    }
    if (phase) {
        tracer->newest_phase = phase;
        ppaml_budget_charge_phase(&recording->budget, strlen(name));
    }
    /* Without memory to remember it, it is registered again next time, and matched by name. */
    if (PPAML_RESERVE(&recording->phases, recording->phases.count + 1) &&
        ppaml_intern_add_text(&recording->names, name) != PPAML_INTERN_NONE)
        recording->phases.items[recording->phases.count++] = phase;
    *added = phase;
    return 0;
}

static int find_phase(struct ppaml_tracer *tracer, const char *name, struct ppaml_phase **phase)
{
    if (ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return 0;
    struct ppaml_recording *recording = tracer->recording;
    int status = 0;
    uint32_t known;
    if (!name)
        status = ppaml_fail(EINVAL, "a phase's name is NULL; give it a string");
    else if (strnlen(name, PPAML_NAME_MAX + 1) > PPAML_NAME_MAX)
        status = ppaml_fail(ENAMETOOLONG, "a phase's name is over %d bytes; use a shorter one",
                            PPAML_NAME_MAX);
    else if ((known = ppaml_intern_find(&recording->names, name, strlen(name))) !=
             PPAML_INTERN_NONE)
        *phase = recording->phases.items[known];
    else if ((status = add_phase(tracer, name, phase))) {
        (void)ppaml_fail_path(-status, "store a phase's name in", tracer->folder);
        ppaml_tracer_lose_track(tracer, -status);
        return status;
    }
    /* Few programs look at the result. */
    if (status && !recording->settings.quiet)
        ppaml_notice("%s", ppaml_last_error());
    return status;
}

int ppaml_phase_init(ppaml_tracer_t *handle, ppaml_phase_t *phase, const char *name)
{
    PPAML_KEEP_ERRNO();
    if (!handle || !phase) {
        ppaml_error_set("ppaml_phase_init got a null pointer; pass a tracer and a phase");
        return 1;
    }
    struct ppaml_tracer *tracer = handle->private_state;
    struct ppaml_phase *found = NULL;
    int status = 0;
    if (tracer) {
        struct ppaml_shield shield;
        ppaml_process_lock(&shield);
        status = find_phase(tracer, name, &found);
        ppaml_process_unlock(&shield);
    }
    __atomic_store_n(&phase->private_state, found, __ATOMIC_RELEASE);
    return status != 0;
}

static int store_binding_cost(const struct ppaml_phase *phase, double nanoseconds)
{
    struct ppaml_tracer *tracer = phase->tracer;
    if (ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return 0;
    struct ppaml_recording *recording = tracer->recording;
    struct ppaml_binding_cost cost = {phase->number, nanoseconds};
    ppaml_journal_add(&recording->journal, PPAML_ENTRY_BINDING_COST, &cost, sizeof cost);
    return ppaml_process_file_catch_up(&recording->file, &recording->journal);
}

int ppaml_phase_set_binding_cost(ppaml_phase_t *handle, double nanoseconds)
{
    PPAML_KEEP_ERRNO();
    if (!(nanoseconds >= 0 && nanoseconds <= 1e9))
        return ppaml_fail(EINVAL, "a binding's cost cannot be %g; give nanoseconds from 0 to 1e9",
                          nanoseconds);
    const struct ppaml_phase *phase =
        handle ? __atomic_load_n(&handle->private_state, __ATOMIC_ACQUIRE) : NULL;
    if (!phase)
        return 0;
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    int status = store_binding_cost(phase, nanoseconds);
    ppaml_process_unlock(&shield);
    return status ? ppaml_fail_path(-status, "store a binding's cost in", phase->tracer->folder)
                  : 0;
}

int ppaml_phase_done(ppaml_phase_t *phase)
{
    if (phase)
        __atomic_store_n(&phase->private_state, NULL, __ATOMIC_RELAXED);
    return 0;
}
