#include "counters/survey.h"

#include "base/clock.h"
#include "counters/advice.h"
#include "counters/resolve.h"
#include "counters/trial.h"

#include <math.h>

/* Opens copies of one event as one group. The event gets the first copy's status. */
static void try_copies(struct ppaml_trial *trial, struct ppaml_event *event, size_t copies)
{
    if (!PPAML_RESERVE(&trial->events, copies)) {
        ppaml_event_refuse(event, ENOMEM, "%s", ppaml_advice_on_loss(ENOMEM));
        return;
    }
    while (trial->events.count < copies)
        trial->events.items[trial->events.count++] = *event;
    int status = ppaml_trial_run(trial, true);
    *event = trial->events.items[0];
    if (status)
        ppaml_event_refuse(event, -status, "%s", ppaml_advice_on_loss(-status));
}

static double time_reads(struct ppaml_group *group)
{
    enum {
        ROUNDS = 3,
        READS = 32
    };
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = ppaml_clock_ns(CLOCK_MONOTONIC);
        for (int i = 0; i < READS; i++)
            ppaml_group_read(group);
        double each = (double)(ppaml_clock_ns(CLOCK_MONOTONIC) - start) / READS;
        best = each < best ? each : best;
    }
    return best;
}

double ppaml_survey_event(struct ppaml_event *event, const char *name)
{
    struct ppaml_trial trial = {0};
    ppaml_event_resolve(event, name);
    try_copies(&trial, event, 1);
    double read_ns = event->status ? NAN : time_reads(trial.meter->groups);
    ppaml_trial_free(&trial);
    return read_ns;
}

size_t ppaml_survey_counters(void)
{
    /* Branches first, since a CPU may have an extra counter that takes only instructions. */
    static const char *const fillers[] = {"branches", "instructions"};
    size_t counters = 0;
    for (size_t i = 0; i < PPAML_LENGTH(fillers) && !counters; i++) {
        struct ppaml_trial trial = {0};
        struct ppaml_event event;
        ppaml_event_resolve(&event, fillers[i]);
        try_copies(&trial, &event, PPAML_MAX_GROUP_SIZE);
        counters = trial.plan.counter_count;
        ppaml_trial_free(&trial);
    }
    return counters;
}

PPAML_NOINLINE static bool count_turns(const struct ppaml_workload *workload, uint64_t turns,
                                       struct ppaml_meter *meter, int64_t *counted)
{
    ppaml_group_read(meter->groups);
    uint64_t before = meter->totals[0];
    bool ran = workload->run(turns);
    ppaml_group_read(meter->groups);
    *counted = (int64_t)(meter->totals[0] - before);
    return ran;
}

/* The difference between a short and a long run is free of what starting and reading cost. */
static void count_workload(const struct ppaml_workload *workload, struct ppaml_meter *meter,
                           struct ppaml_event *event, int64_t *counted)
{
    const uint64_t turns[] = {1, 1, 1 + workload->turns};
    int64_t counts[PPAML_LENGTH(turns)];
    for (size_t i = 0; i < PPAML_LENGTH(turns); i++)
        if (!count_turns(workload, turns[i], meter, &counts[i]))
            ppaml_event_refuse(event, ENOTSUP, "this machine cannot run that test");
    if (meter->groups->status)
        ppaml_event_refuse(event, ENODATA, "%s", ppaml_advice_on_loss(-meter->groups->status));
    *counted = counts[2] - counts[1];
}

int ppaml_survey_workload(const struct ppaml_workload *workload, struct ppaml_event *event,
                          int64_t *counted)
{
    struct ppaml_trial trial = {0};
    ppaml_event_resolve(event, workload->event);
    try_copies(&trial, event, 1);
    if (!event->status)
        count_workload(workload, trial.meter, event, counted);
    ppaml_trial_free(&trial);
    return event->status;
}
