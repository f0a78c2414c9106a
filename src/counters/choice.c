#include "counters/choice.h"

#include "counters/advice.h"
#include "counters/probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ppaml_choice_close_meter(struct ppaml_choice *choice, bool in_child)
{
    if (choice->meter)
        ppaml_meter_close(choice->meter, in_child);
    free(choice->meter);
    choice->meter = NULL;
}

void ppaml_choice_free(struct ppaml_choice *choice)
{
    ppaml_choice_close_meter(choice, false);
    ppaml_plan_free(&choice->plan);
    free(choice->events.items);
    *choice = (struct ppaml_choice){0};
}

static int open_first(struct ppaml_choice *choice, size_t count, enum ppaml_sharing sharing)
{
    ppaml_choice_close_meter(choice, false);
    int status = ppaml_plan_make(&choice->plan, choice->events.items, count, sharing);
    if (status)
        return status;
    choice->meter = malloc(ppaml_meter_bytes(&choice->plan));
    return choice->meter ? ppaml_meter_open(choice->meter, &choice->plan) : -ENOMEM;
}

static int open_best(struct ppaml_choice *choice, size_t count, bool exact)
{
    int status = open_first(choice, count, exact ? PPAML_EXACT : PPAML_TOGETHER);
    return status == -ENOSPC && !exact ? open_first(choice, count, PPAML_IN_TURN) : status;
}

/* Earlier events win. */
static void leave_out_failures(struct ppaml_choice *choice, bool exact)
{
    for (size_t i = 0; i < choice->events.count; i++) {
        struct ppaml_event *event = &choice->events.items[i];
        int status = event->status ? 0 : open_best(choice, i + 1, exact);
        if (status)
            ppaml_advice_diagnose(event, -status);
    }
}

int ppaml_choice_try(struct ppaml_choice *choice, bool exact)
{
    int status = open_best(choice, choice->events.count, exact);
    if (status) {
        leave_out_failures(choice, exact);
        status = open_best(choice, choice->events.count, exact);
    }
    choice->status = ppaml_list_explain(&choice->events, choice->problem);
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

static int choose_listed(struct ppaml_choice *choice, const char *text, bool exact)
{
    int status = ppaml_list_parse(&choice->events, text);
    if (status)
        return status;
    if (exact) {
        drop_repeats(&choice->events);
        refuse_surplus(&choice->events);
    }
    return ppaml_choice_try(choice, exact);
}

/* That a machine has no PMU is no news to its user, but one that is there and taken is. */
static int choose_automatically(struct ppaml_choice *choice, bool exact)
{
    int status = choose_listed(choice, "cycles,instructions", exact);
    if (status || !choice->status)
        return status;
    char note[PPAML_MESSAGE_MAX] = "";
    if (choice->status != -ENOENT)
        memcpy(note, choice->problem, sizeof note);
    status = choose_listed(choice, "task-clock,page-faults", exact);
    if (!choice->status)
        memcpy(choice->problem, note, sizeof note);
    choice->status = 0;
    return status;
}

int ppaml_choice_make(struct ppaml_choice *choice, const char *text, bool exact)
{
    return ppaml_list_is(text, "auto") ? choose_automatically(choice, exact)
                                       : choose_listed(choice, text, exact);
}
