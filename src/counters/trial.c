#include "counters/trial.h"

#include "counters/advice.h"
#include "counters/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ppaml_trial_close_meter(struct ppaml_trial *trial, bool in_child)
{
    if (trial->meter)
        ppaml_meter_close(trial->meter, in_child);
    free(trial->meter);
    trial->meter = NULL;
}

void ppaml_trial_free(struct ppaml_trial *trial)
{
    ppaml_trial_close_meter(trial, false);
    ppaml_plan_free(&trial->plan);
    free(trial->events.items);
    *trial = (struct ppaml_trial){0};
}

static int open_first(struct ppaml_trial *trial, size_t count, enum ppaml_sharing sharing)
{
    ppaml_trial_close_meter(trial, false);
    int status = ppaml_plan_make(&trial->plan, trial->events.items, count, sharing);
    if (status)
        return status;
    trial->meter = malloc(ppaml_meter_bytes(&trial->plan));
    return trial->meter ? ppaml_meter_open(trial->meter, &trial->plan) : -ENOMEM;
}

static int open_best(struct ppaml_trial *trial, size_t count, bool exact)
{
    int status = open_first(trial, count, exact ? PPAML_EXACT : PPAML_TOGETHER);
    return status == -ENOSPC && !exact ? open_first(trial, count, PPAML_IN_TURN) : status;
}

/* Adds the events one at a time and refuses each that fails, so earlier ones get the counters. */
static void leave_out_failures(struct ppaml_trial *trial, bool exact)
{
    for (size_t i = 0; i < trial->events.count; i++) {
        struct ppaml_event *event = &trial->events.items[i];
        int status = event->status ? 0 : open_best(trial, i + 1, exact);
        if (status)
            ppaml_advice_diagnose(event, -status);
    }
}

int ppaml_trial_run(struct ppaml_trial *trial, bool exact)
{
    int status = open_best(trial, trial->events.count, exact);
    if (status) {
        leave_out_failures(trial, exact);
        status = open_best(trial, trial->events.count, exact);
    }
    trial->status = ppaml_list_explain(&trial->events, trial->problem);
    return status ? ppaml_fail(-status, "cannot count: %s", ppaml_advice_on_loss(-status)) : 0;
}

static void drop_repeats(ppaml_event_list *events)
{
    size_t kept = 0;
    for (size_t i = 0; i < events->count; i++) {
        size_t earlier = 0;
        while (earlier < kept && strcmp(events->items[earlier].name, events->items[i].name) != 0)
            earlier++;
        if (earlier == kept)
            memmove(&events->items[kept++], &events->items[i], sizeof *events->items);
    }
    events->count = kept;
}

static void refuse_surplus(ppaml_event_list *events)
{
    for (size_t i = 0, usable = 0; i < events->count; i++)
        if (!events->items[i].status && ++usable > PPAML_MAX_TRACED)
            ppaml_event_refuse(&events->items[i], ENOSPC,
                               "at most %d events are traced at once; name fewer",
                               PPAML_MAX_TRACED);
}

static int choose_listed(struct ppaml_trial *trial, const char *text, bool exact)
{
    int status = ppaml_list_parse(&trial->events, text);
    if (status)
        return status;
    if (exact) {
        drop_repeats(&trial->events);
        refuse_surplus(&trial->events);
    }
    return ppaml_trial_run(trial, exact);
}

/* Falls back to software events. The user is told why, unless the machine just has no PMU. */
static int choose_automatically(struct ppaml_trial *trial, bool exact)
{
    int status = choose_listed(trial, "cycles,instructions", exact);
    if (status || !trial->status)
        return status;
    char note[PPAML_MESSAGE_MAX] = "";
    if (trial->status != -ENOENT)
        memcpy(note, trial->problem, sizeof note);
    status = choose_listed(trial, "task-clock,page-faults", exact);
    if (!trial->status)
        memcpy(trial->problem, note, sizeof note);
    trial->status = 0;
    return status;
}

int ppaml_trial_make(struct ppaml_trial *trial, const char *text, bool exact)
{
    return ppaml_list_is(text, "auto") ? choose_automatically(trial, exact)
                                       : choose_listed(trial, text, exact);
}
