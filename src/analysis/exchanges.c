#include "analysis/exchanges.h"

#include <fnmatch.h>
#include <stdlib.h>

static bool is_call(const struct ppaml_phase_info *phase, const char *pattern)
{
    return !phase->is_marked && fnmatch(pattern, phase->name, FNM_EXTMATCH) == 0;
}

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    struct ppaml_exchanges *exchanges = context;
    const struct ppaml_trace *trace = exchanges->trace;
    exchanges->current = current;
    exchanges->slot = slot;
    exchanges->is_probe = calloc(trace->phases.count + 1, sizeof *exchanges->is_probe);
    exchanges->may_wait = calloc(trace->phases.count + 1, sizeof *exchanges->may_wait);
    exchanges->unjudged_ns = calloc(trace->phases.count + 1, sizeof *exchanges->unjudged_ns);
    if (!exchanges->is_probe || !exchanges->may_wait || !exchanges->unjudged_ns)
        return NULL;
    for (size_t i = 0; i < trace->phases.count; i++) {
        const struct ppaml_phase_info *phase = &trace->phases.items[i];
        exchanges->is_probe[i] = is_call(phase, "MPI_@(Probe|Mprobe)?( *)");
        /* The first and the last call take long with nobody late. */
        exchanges->may_wait[i] =
            is_call(phase, "MPI_*") && !is_call(phase, "MPI_@(Init|Init_thread|Finalize)?( *)");
    }
    return exchanges;
}

static int forget_calls(void *state)
{
    struct ppaml_exchanges *exchanges = state;
    exchanges->open_call = exchanges->latest_probe = PPAML_NONE;
    return 0;
}

static int take_pause(void *state, bool begins, int64_t ns)
{
    ((struct ppaml_exchanges *)state)->latest_probe = PPAML_NONE;
    return 0;
}

static int enter(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    struct ppaml_exchanges *exchanges = state;
    return ppaml_paths_tag(&exchanges->paths, call, parent, exchanges->slot);
}

static bool is_open_call(const struct ppaml_exchanges *exchanges, const struct ppaml_call *call)
{
    return exchanges->open_call != PPAML_NONE &&
           exchanges->calls.items[exchanges->open_call].level == call->level;
}

static int open_call(struct ppaml_exchanges *exchanges, const struct ppaml_call *call)
{
    if (is_open_call(exchanges, call))
        return 0;
    if (exchanges->calls.count == PPAML_NONE)
        return ppaml_fail(E2BIG,
                          "the trace has over 4 billion MPI calls; record with a size for keep");
    exchanges->open_call = (uint32_t)exchanges->calls.count;
    struct ppaml_mpi_call added = {call->start_ns, call->start_ns, exchanges->current->thread,
                                   call->level, .path = ppaml_path_of(call, exchanges->slot)};
    return PPAML_APPEND(&exchanges->calls, added) ? 0 : ppaml_fail_memory();
}

static int leave(void *state, const struct ppaml_call *call)
{
    struct ppaml_exchanges *exchanges = state;
    if (exchanges->is_probe[call->phase]) {
        int status = open_call(exchanges, call);
        if (status)
            return status;
        exchanges->latest_probe = exchanges->open_call;
    }
    if (is_open_call(exchanges, call)) {
        exchanges->calls.items[exchanges->open_call].end_ns = call->end_ns;
        exchanges->open_call = PPAML_NONE;
    } else if (exchanges->may_wait[call->phase]) {
        exchanges->unjudged_ns[call->phase] +=
            (double)ppaml_window_overlap(exchanges->window, call->start_ns, call->end_ns);
    }
    return 0;
}

/* Turns its peer into a process. False if the trace lacks what that takes. */
static bool find_peer(const struct ppaml_trace *trace, struct ppaml_exchange *event)
{
    struct ppaml_message *message = &event->message;
    if (message->communicator >= trace->communicators.count)
        return false;
    const struct ppaml_communicator *ranks = &trace->communicators.items[message->communicator];
    message->peer = !ranks->size                  ? event->process
                    : message->peer < ranks->size ? ranks->processes[message->peer]
                                                  : PPAML_NONE;
    return message->peer != PPAML_NONE || message->kind == PPAML_MESSAGE_COLLECTIVE_END;
}

static int take_message(void *state, const struct ppaml_message *message,
                        const struct ppaml_call *call)
{
    struct ppaml_exchanges *exchanges = state;
    if (message->kind == PPAML_MESSAGE_TESTED || message->kind == PPAML_MESSAGE_COLLECTIVE_BEGIN)
        return 0;
    int status = open_call(exchanges, call);
    struct ppaml_exchange event = {
        *message,
        exchanges->trace->threads.items[exchanges->current->thread].process,
        exchanges->open_call,
        exchanges->open_call,
        exchanges->latest_probe,
        exchanges->events.count,
        call->start_ns};
    exchanges->latest_probe = PPAML_NONE;
    if (ppaml_message_has_communicator(message->kind) && !find_peer(exchanges->trace, &event)) {
        exchanges->strangers++;
        if (!status)
            exchanges->calls.items[exchanges->open_call].lacks_partner = true;
        return status;
    }
    return status ?: PPAML_APPEND(&exchanges->events, event) ? 0 : ppaml_fail_memory();
}

static int merge(void *context, void *state)
{
    return 0;
}

struct ppaml_consumer ppaml_exchanges_consumer(struct ppaml_exchanges *exchanges)
{
    return (struct ppaml_consumer){exchanges,           start,
                                   forget_calls,        enter,
                                   .leave = leave,      .message = take_message,
                                   .pause = take_pause, .merge = merge};
}

void ppaml_exchanges_free(struct ppaml_exchanges *exchanges)
{
    ppaml_paths_free(&exchanges->paths);
    free(exchanges->calls.items);
    free(exchanges->events.items);
    free(exchanges->is_probe);
    free(exchanges->may_wait);
    free(exchanges->unjudged_ns);
}
