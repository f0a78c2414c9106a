/* Counter sets. A count is the sum of the differences between readings at stop and at start. */
#include "base/clock.h"
#include "base/settings.h"
#include "counters/advice.h"
#include "counters/trial.h"

#include <inttypes.h>
#include <ppaml/counters.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct reading {
    uint64_t count, enabled_ns, running_ns;
};

struct slot {
    struct ppaml_group *group; /* NULL: the event cannot be counted */
    const uint64_t *total;
    uint64_t preset;
    struct reading at_start, earlier; /* earlier: what the finished runs added up to */
    uint64_t asked_at, clock_ns;      /* a clock's last read() in ticks, and its latest value */
};

struct ppaml_counters_t {
    uint64_t owner;
    pid_t process;
    bool running;
    const struct ppaml_clock *clock;
    double ns_per_tick;
    struct slot slots[PPAML_MAX_EVENTS];
    struct ppaml_trial trial;
};

/* The thread's number, which is never reused as a pthread_t is. 0 until it opens a set. */
static PPAML_THREAD_LOCAL uint64_t this_thread;

static void disown_in_child(void)
{
    this_thread = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, disown_in_child);
}

static uint64_t claim_ownership(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic uint64_t threads;
    pthread_once(&once, watch_forks);
    if (!this_thread)
        this_thread = ++threads;
    return this_thread;
}

PPAML_COLD static int explain_misuse(const ppaml_counters_t *set, size_t index)
{
    if (!set)
        return ppaml_fail(EINVAL, "the counter set is NULL; open one first");
    if (set->owner != this_thread)
        return ppaml_fail(EPERM, "the counter set belongs to another thread or process; open one "
                                 "on each thread, and anew after fork");
    return ppaml_fail(EINVAL, "there is no event %zu in a set of %zu; the first is 0", index,
                      set->trial.events.count);
}

static int check_owner(const ppaml_counters_t *set)
{
    return set && set->owner == this_thread ? 0 : explain_misuse(set, 0);
}

PPAML_INLINE int check_index(const ppaml_counters_t *set, size_t index)
{
    bool is_fine = set && set->owner == this_thread && index < set->trial.events.count;
    return PPAML_LIKELY(is_fine) ? 0 : explain_misuse(set, index);
}

/* While the thread stays on its CPU, its task-clock advances with the clock. The kernel is still
 * asked now and then, so that the error in the tick rate cannot add up. */
static uint64_t follow_clock(const ppaml_counters_t *set, struct slot *slot)
{
    enum {
        LONGEST_GUESS_NS = 1000000
    };
    double since = (double)(ppaml_clock_ticks(set->clock) - slot->asked_at) * set->ns_per_tick;
    if (PPAML_UNLIKELY(since > LONGEST_GUESS_NS || !ppaml_group_is_still(slot->group))) {
        ppaml_group_ask_kernel(slot->group);
        slot->asked_at = ppaml_clock_ticks(set->clock);
        since = 0;
    }
    slot->clock_ns = MAX(slot->clock_ns, *slot->total + (uint64_t)(int64_t)since);
    return slot->clock_ns;
}

/* Any group but a clock's must have been read just before. */
PPAML_INLINE struct reading take_reading(const ppaml_counters_t *set, struct slot *slot)
{
    const struct ppaml_group *group = slot->group;
    if (group->plan.method == PPAML_BY_CLOCK)
        return (struct reading){.count = follow_clock(set, slot)};
    return (struct reading){*slot->total, group->enabled_ns, group->running_ns};
}

PPAML_INLINE struct reading add_this_run(const ppaml_counters_t *set, struct slot *slot)
{
    struct reading now = take_reading(set, slot), sum = slot->earlier;
    sum.count += now.count - slot->at_start.count;
    sum.enabled_ns += now.enabled_ns - slot->at_start.enabled_ns;
    sum.running_ns += now.running_ns - slot->at_start.running_ns;
    return sum;
}

/* Hardware groups take the system call here, as only that gives their times. */
static void read_groups(const ppaml_counters_t *set)
{
    const struct ppaml_meter *meter = set->trial.meter;
    for (struct ppaml_group *group = meter->groups; group < meter->groups + meter->group_count;
         group++) {
        if (group->plan.method == PPAML_BY_REGISTER)
            ppaml_group_ask_kernel(group);
        else if (group->plan.method != PPAML_BY_CLOCK)
            ppaml_group_read(group);
    }
}

static void restart_slot(const ppaml_counters_t *set, struct slot *slot, uint64_t value)
{
    slot->preset = value;
    slot->earlier = (struct reading){0};
    if (slot->group)
        slot->at_start = take_reading(set, slot);
}

static void find_groups(ppaml_counters_t *set)
{
    struct ppaml_meter *meter = set->trial.meter;
    for (size_t i = 0, counter = 0; i < set->trial.events.count; i++) {
        if (set->trial.events.items[i].status)
            continue;
        struct ppaml_group *group = meter->groups;
        while (!(group->plan.counters >> counter & 1))
            group++;
        set->slots[i] = (struct slot){.group = group, .total = &meter->totals[counter++]};
    }
}

static int choose_events(struct ppaml_trial *trial, const char *events)
{
    struct ppaml_settings settings;
    int status = ppaml_settings_load(&settings, NULL);
    if (status)
        return status;
    status = ppaml_trial_make(trial, events ? events : settings.events, false);
    bool is_fatal = settings.strict && trial->status;
    ppaml_settings_free(&settings);
    if (status || !(is_fatal || (trial->events.count && !trial->plan.counter_count)))
        return status;
    status = ppaml_list_explain(&trial->events, trial->problem);
    return ppaml_fail(-status, "%s", trial->problem);
}

int ppaml_counters_open(ppaml_counters_t **counters, const char *events)
{
    PPAML_KEEP_ERRNO();
    if (!counters)
        return ppaml_fail(EINVAL, "there is no place for the counter set; pass its address");
    *counters = NULL;
    ppaml_counters_t *set = calloc(1, sizeof *set);
    if (!set)
        return ppaml_fail_memory();
    set->owner = claim_ownership();
    set->process = getpid();
    set->clock = ppaml_clock_get();
    set->ns_per_tick = 1e9 / (double)set->clock->ticks_per_second;
    int status = choose_events(&set->trial, events);
    if (status) {
        ppaml_counters_close(set);
        return status;
    }
    find_groups(set);
    ppaml_meter_run(set->trial.meter, false);
    *counters = set;
    return 0;
}

int ppaml_counters_close(ppaml_counters_t *counters)
{
    PPAML_KEEP_ERRNO();
    if (!counters)
        return 0;
    ppaml_trial_close_meter(&counters->trial, counters->process != getpid());
    ppaml_trial_free(&counters->trial);
    free(counters);
    return 0;
}

int ppaml_counters_start(ppaml_counters_t *counters)
{
    PPAML_KEEP_ERRNO();
    int status = check_owner(counters);
    if (status || counters->running)
        return status;
    read_groups(counters);
    for (size_t i = 0; i < counters->trial.events.count; i++)
        if (counters->slots[i].group)
            counters->slots[i].at_start = take_reading(counters, &counters->slots[i]);
    counters->running = true;
    ppaml_meter_run(counters->trial.meter, true);
    return 0;
}

int ppaml_counters_stop(ppaml_counters_t *counters)
{
    PPAML_KEEP_ERRNO();
    int status = check_owner(counters);
    if (status || !counters->running)
        return status;
    ppaml_meter_run(counters->trial.meter, false);
    counters->running = false;
    read_groups(counters);
    for (size_t i = 0; i < counters->trial.events.count; i++)
        if (counters->slots[i].group)
            counters->slots[i].earlier = add_this_run(counters, &counters->slots[i]);
    return 0;
}

int ppaml_counters_clear(ppaml_counters_t *counters)
{
    int status = check_owner(counters);
    if (status)
        return status;
    read_groups(counters);
    for (size_t i = 0; i < counters->trial.events.count; i++)
        restart_slot(counters, &counters->slots[i], 0);
    return 0;
}

int ppaml_counters_preset(ppaml_counters_t *counters, size_t index, uint64_t value)
{
    int status = check_index(counters, index);
    if (status)
        return status;
    read_groups(counters);
    restart_slot(counters, &counters->slots[index], value);
    return 0;
}

int ppaml_counters_size(const ppaml_counters_t *counters, size_t *events)
{
    if (!counters || !events)
        return ppaml_fail(EINVAL, "the counter set or the place for its size is NULL");
    *events = counters->trial.events.count;
    return 0;
}

const char *ppaml_counters_name(const ppaml_counters_t *counters, size_t index)
{
    if (counters && index < counters->trial.events.count)
        return counters->trial.events.items[index].name;
    explain_misuse(counters, index);
    return NULL;
}

/* The kinds of core are read one after another, so the times of a running set are a little off. */
PPAML_INLINE bool missed_time(const struct ppaml_group *group, const struct reading *sum)
{
    uint64_t slack = group->plan.kinds > 1 && sum->running_ns ? PPAML_UNCOUNTED_SLACK_NS : 0;
    return sum->running_ns + slack < sum->enabled_ns;
}

/* Gives NULL, or why the count is absent. */
PPAML_INLINE const char *measure(ppaml_counters_t *set, size_t index, uint64_t *value,
                                 double *coverage)
{
    struct slot *slot = &set->slots[index];
    struct ppaml_group *group = slot->group;
    if (PPAML_UNLIKELY(!group))
        return set->trial.events.items[index].problem;
    if (set->running && group->plan.method != PPAML_BY_CLOCK)
        ppaml_group_read(group);
    struct reading sum = set->running ? add_this_run(set, slot) : slot->earlier;
    if (PPAML_UNLIKELY(group->status))
        return ppaml_advice_on_loss(-group->status);
    *coverage = 1;
    if (PPAML_UNLIKELY(missed_time(group, &sum))) {
        if (!group->plan.scalable)
            return ppaml_advice_on_loss(EXDEV);
        if (!sum.running_ns)
            return "it never had a counter; measure for longer, or name fewer events";
        *coverage = (double)sum.running_ns / (double)sum.enabled_ns;
        sum.count = (uint64_t)((double)sum.count / *coverage);
    }
    *value = slot->preset + sum.count;
    return NULL;
}

int ppaml_counters_read(ppaml_counters_t *counters, size_t index, uint64_t *value, double *coverage)
{
    uint64_t count = 0;
    double share = 0;
    int status = value ? check_index(counters, index)
                       : ppaml_fail(EINVAL, "there is no place for the count; pass its address");
    const char *absence = status ? NULL : measure(counters, index, &count, &share);
    if (PPAML_UNLIKELY(absence))
        status = ppaml_fail(ENODATA, "%s has no count: %s", ppaml_counters_name(counters, index),
                            absence);
    if (value)
        *value = count;
    if (coverage)
        *coverage = status ? 0 : share;
    return status;
}

struct row {
    char code[PPAML_EVENT_CODE_MAX];
    const char *absence;
    uint64_t value;
    double coverage;
};

static void print_status(const struct row *row, FILE *file)
{
    /* Rounded down, so that no estimate reads as 100%. */
    int permille = (int)(1000 * row->coverage);
    if (row->absence)
        fprintf(file, "%20s  absent: %s\n", "-", row->absence);
    else if (row->coverage < 1)
        fprintf(file, "%20" PRIu64 "  estimate, from %d.%d%% of the time\n", row->value,
                permille / 10, permille % 10);
    else
        fprintf(file, "%20" PRIu64 "  exact\n", row->value);
}

int ppaml_counters_print(ppaml_counters_t *counters, FILE *file)
{
    PPAML_KEEP_ERRNO();
    int status = file ? check_owner(counters) : ppaml_fail(EINVAL, "the file to print to is NULL");
    if (status)
        return status;
    const ppaml_event_list *events = &counters->trial.events;
    struct row rows[PPAML_MAX_EVENTS] = {0};
    for (size_t i = 0; i < events->count; i++)
        rows[i].absence = measure(counters, i, &rows[i].value, &rows[i].coverage);

    int name_width = sizeof "Event" - 1, code_width = sizeof "Code" - 1;
    for (size_t i = 0; i < events->count; i++) {
        ppaml_event_format_code(&events->items[i], rows[i].code);
        name_width = MAX(name_width, (int)strlen(events->items[i].name));
        code_width = MAX(code_width, (int)strlen(rows[i].code));
    }
    flockfile(file);
    fprintf(file, "%-*s  %-*s %20s  Status\n", name_width, "Event", code_width, "Code", "Count");
    for (size_t i = 0; i < events->count; i++) {
        fprintf(file, "%-*s  %-*s ", name_width, events->items[i].name, code_width, rows[i].code);
        print_status(&rows[i], file);
    }
    funlockfile(file);
    return fflush(file) || ferror(file)
               ? ppaml_fail(EIO, "cannot print the counts: %s", ppaml_file_advice(errno))
               : 0;
}
