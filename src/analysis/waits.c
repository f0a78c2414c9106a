#include "analysis/waits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int64_t ppaml_waits_within(const struct ppaml_waits *waits, const struct ppaml_mpi_call *call)
{
    return ppaml_window_overlap(&waits->window, call->start_ns, call->start_ns + call->wait_ns);
}

static int longest_first(const void *left, const void *right)
{
    const struct ppaml_wait_row *a = left, *b = right;
    return (a->wait_ns < b->wait_ns) - (a->wait_ns > b->wait_ns);
}

static int add_wait(struct ppaml_waits *waits, struct ppaml_keymap *index,
                    const struct ppaml_mpi_call *call)
{
    struct ppaml_wait_row key = {call->path,
                                 waits->exchanges.trace->threads.items[call->thread].process,
                                 call->waited_for,
                                 call->kind,
                                 0,
                                 0};
    uint64_t who = (uint64_t)key.process << 33 | (uint64_t)key.waited_for << 2 | key.kind;
    uint32_t number = ppaml_keymap_find(index, key.path, who);
    if (number == PPAML_NONE) {
        number = (uint32_t)waits->rows.count;
        if (!PPAML_APPEND(&waits->rows, key) || ppaml_keymap_set(index, key.path, who, number))
            return ppaml_fail_memory();
    }
    waits->rows.items[number].count++;
    waits->rows.items[number].wait_ns += ppaml_waits_within(waits, call);
    return 0;
}

static int finish(void *context)
{
    struct ppaml_waits *waits = context;
    struct ppaml_keymap index = {0};
    int status = ppaml_exchanges_match(&waits->exchanges, &waits->matches);
    for (size_t i = 0; i < waits->exchanges.calls.count && !status; i++) {
        const struct ppaml_mpi_call *call = &waits->exchanges.calls.items[i];
        if (ppaml_waits_within(waits, call))
            status = add_wait(waits, &index, call);
        if (call->lacks_partner)
            waits->exchanges.unjudged_ns[waits->exchanges.paths.steps.items[call->path].phase] +=
                (double)ppaml_window_overlap(&waits->window, call->start_ns + call->wait_ns,
                                             call->end_ns);
    }
    free(index.slots);
    if (waits->rows.count)
        qsort(waits->rows.items, waits->rows.count, sizeof *waits->rows.items, longest_first);
    return status;
}

struct ppaml_consumer ppaml_waits_consumer(struct ppaml_waits *waits)
{
    struct ppaml_consumer consumer = ppaml_exchanges_consumer(&waits->exchanges);
    consumer.finish = finish;
    waits->exchanges.window = &waits->window;
    return consumer;
}

void ppaml_waits_free(struct ppaml_waits *waits)
{
    ppaml_exchanges_free(&waits->exchanges);
    free(waits->matches.deliveries.items);
    free(waits->rows.items);
}

const char *ppaml_wait_phase(struct ppaml_waits *waits, const struct ppaml_wait_row *row)
{
    struct ppaml_paths *paths = &waits->exchanges.paths;
    uint32_t around = paths->steps.items[row->path].parent;
    return around == PPAML_NONE ? "" : ppaml_paths_text(paths, waits->exchanges.trace, around);
}

const char *ppaml_wait_call(const struct ppaml_waits *waits, const struct ppaml_wait_row *row)
{
    return waits->exchanges.trace->phases.items[waits->exchanges.paths.steps.items[row->path].phase]
        .name;
}

const char *ppaml_wait_kind_name(enum ppaml_wait_kind kind)
{
    static const char *const names[] = {[PPAML_LATE_SENDER] = "late sender",
                                        [PPAML_LATE_RECEIVER] = "late receiver",
                                        [PPAML_LATE_AT_COLLECTIVE] = "late at collective"};
    return names[kind];
}

uint64_t ppaml_waits_rank(const struct ppaml_waits *waits, uint32_t process)
{
    const struct ppaml_trace *trace = waits->exchanges.trace;
    if (trace->processes.items[process].has_rank)
        return trace->processes.items[process].rank;
    const struct ppaml_communicator *world = trace->communicators.items;
    for (size_t i = 1; i < trace->communicators.count; i++)
        world = trace->communicators.items[i].size > world->size ? &trace->communicators.items[i]
                                                                 : world;
    for (uint32_t rank = 0; rank < world->size; rank++)
        if (world->processes[rank] == process)
            return rank;
    return process;
}

static void note_cause(struct ppaml_notes *notes, const struct ppaml_waits *waits)
{
    double *caused_ns = calloc(waits->exchanges.trace->processes.count, sizeof *caused_ns),
           all_ns = 0;
    if (!caused_ns) {
        notes->status = ppaml_fail_memory();
        return;
    }
    uint32_t worst = 0;
    for (size_t i = 0; i < waits->rows.count; i++) {
        const struct ppaml_wait_row *row = &waits->rows.items[i];
        all_ns += (double)row->wait_ns;
        if ((caused_ns[row->waited_for] += (double)row->wait_ns) > caused_ns[worst])
            worst = row->waited_for;
    }
    ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                    "The ranks waited %.3g s in all, %.0f%% of it for rank %" PRIu64 ".",
                    all_ns / 1e9, 100 * caused_ns[worst] / all_ns, ppaml_waits_rank(waits, worst));
    free(caused_ns);
}

/* Only if it could change the picture. */
static void note_unjudged(struct ppaml_notes *notes, const struct ppaml_waits *waits)
{
    const double least_ns = 1e6, least_share = 0.1, *ns = waits->exchanges.unjudged_ns;
    const struct ppaml_trace *trace = waits->exchanges.trace;
    double all_ns = 0, found_ns = 0;
    size_t most = 0;
    for (size_t i = 0; ns && i < trace->phases.count; i++) {
        all_ns += ns[i];
        most = ns[i] > ns[most] ? i : most;
    }
    for (size_t i = 0; i < waits->rows.count; i++)
        found_ns += (double)waits->rows.items[i].wait_ns;
    if (all_ns > least_ns && all_ns > least_share * found_ns)
        ppaml_notes_add(
            notes, PPAML_NOTE_WARNING,
            "Another %.3g s, most of all in %s, went to calls whose partners are not "
            "known. It may be waiting too, for any rank; `report --by rank` shows where.",
            all_ns / 1e9, trace->phases.items[most].name);
}

/* A wait ends when the partner comes, though the call may then be kept much longer. */
static void note_remainder(struct ppaml_notes *notes, const struct ppaml_waits *waits)
{
    const double least_ns = 1e6, least_share = 0.25;
    double remainder_ns = 0, found_ns = 0;
    for (size_t i = 0; i < waits->exchanges.calls.count; i++) {
        const struct ppaml_mpi_call *call = &waits->exchanges.calls.items[i];
        found_ns += (double)ppaml_waits_within(waits, call);
        if (!call->lacks_partner)
            remainder_ns += (double)ppaml_window_overlap(
                &waits->window, call->start_ns + call->wait_ns, call->end_ns);
    }
    if (remainder_ns > least_ns && remainder_ns > least_share * found_ns)
        ppaml_notes_add(
            notes, PPAML_NOTE_REMARK,
            "Calls took %.3g s more after their known partners had come: for the transfer, a "
            "nonblocking collective, or a rank that was slow to pass data on.",
            remainder_ns / 1e9);
}

static void note_hangs(struct ppaml_notes *notes, const struct ppaml_waits *waits)
{
    const struct ppaml_trace *trace = waits->exchanges.trace;
    uint64_t calls = 0;
    for (size_t i = 0; waits->exchanges.may_wait && i < trace->phases.count; i++)
        calls += waits->exchanges.may_wait[i] ? trace->phases.items[i].mishaps.open_ended : 0;
    if (calls)
        ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                        "Waits leave out %" PRIu64 " MPI call%s that never ended, which may have "
                        "been the longest. On a job that hangs, use `ppaml-trace top`.",
                        calls, ppaml_plural(calls));
}

int ppaml_notes_on_waits(struct ppaml_notes *notes, const struct ppaml_waits *waits)
{
    const char *alignment = waits->exchanges.trace->clock_alignment;
    const struct ppaml_matches *matches = &waits->matches;
    if (waits->rows.count)
        note_cause(notes, waits);
    note_remainder(notes, waits);
    note_unjudged(notes, waits);
    note_hangs(notes, waits);
    if (matches->unmatched)
        ppaml_notes_add(
            notes, PPAML_NOTE_WARNING,
            "Waits leave out %" PRIu64
            " sends, receives or collective calls whose partners are not on the timeline.",
            matches->unmatched);
    if (matches->impossible)
        ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                        "Waits leave out %" PRIu64
                        " message%s received before being sent. The ranks' clocks "
                        "differ, or calls are missing, so other waits may be wrong too.",
                        matches->impossible, ppaml_plural(matches->impossible));
    if (alignment && strcmp(alignment, "wall time") == 0 && waits->rows.count)
        ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                        "Waits between hosts are only as right as their wall clocks.");
    return notes->status;
}
