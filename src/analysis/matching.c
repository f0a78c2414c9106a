#include "analysis/matching.h"

#include <otf2/OTF2_Events.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    CLOCK_ERROR_NS = 1000000 /* more than this is no error of measured clocks */
};

#define ORDER_BY(field)       \
    if (a->field != b->field) \
    return a->field < b->field ? -1 : 1

struct matching {
    struct ppaml_exchanges *exchanges;
    struct ppaml_matches *matches;
    PPAML_ARRAY(uint64_t) ordinals;
};

static void sort(struct ppaml_exchange *events, size_t count,
                 int (*compare)(const void *, const void *))
{
    if (count)
        qsort(events, count, sizeof *events, compare);
}

static int earlier_first(const void *left, const void *right)
{
    const struct ppaml_exchange *a = left, *b = right;
    ORDER_BY(posted_ns);
    ORDER_BY(serial);
    return 0;
}

/* The call, if it lasted, was held up until then by that process. */
static void note_wait(struct matching *matching, uint32_t index, int64_t until_ns, uint32_t process,
                      enum ppaml_wait_kind kind)
{
    if (index == PPAML_NONE)
        return;
    struct ppaml_mpi_call *call = &matching->exchanges->calls.items[index];
    int64_t wait_ns = MIN(until_ns, call->end_ns) - call->start_ns;
    if (wait_ns > call->wait_ns) {
        call->wait_ns = wait_ns;
        call->waited_for = process;
        call->kind = kind;
    }
}

static int64_t end_of(const struct matching *matching, uint32_t call)
{
    return call == PPAML_NONE ? INT64_MIN : matching->exchanges->calls.items[call].end_ns;
}

/* ---- Requests ---- */

static bool has_request(const struct ppaml_exchange *event)
{
    enum ppaml_message_kind kind = event->message.kind;
    return kind != PPAML_MESSAGE_SEND && kind != PPAML_MESSAGE_RECV &&
           kind != PPAML_MESSAGE_COLLECTIVE_END;
}

/* Some writers use a request's number again. */
static int by_request(const void *left, const void *right)
{
    const struct ppaml_exchange *a = left, *b = right;
    if (has_request(a) != has_request(b) || !has_request(a))
        return has_request(a) - has_request(b);
    ORDER_BY(process);
    ORDER_BY(message.request);
    return earlier_first(a, b);
}

static bool share_request(const struct ppaml_exchange *a, const struct ppaml_exchange *b)
{
    return a->process == b->process && a->message.request == b->message.request;
}

/* Leaves one event for each send and receive, with the calls of both its halves. */
static void join_requests(struct ppaml_exchanges *exchanges)
{
    struct ppaml_exchange *events = exchanges->events.items, previous = {0};
    size_t count = exchanges->events.count, kept = 0;
    sort(events, count, by_request);
    for (size_t i = 0; i < count; i++) {
        struct ppaml_exchange event = events[i];
        if (event.message.kind == PPAML_MESSAGE_ISEND) {
            bool is_completed = i + 1 < count && share_request(&event, &events[i + 1]) &&
                                events[i + 1].message.kind == PPAML_MESSAGE_ISEND_COMPLETE;
            event.completed_in = is_completed ? events[i + 1].completed_in : PPAML_NONE;
        } else if (event.message.kind == PPAML_MESSAGE_IRECV) {
            bool is_posted = previous.message.kind == PPAML_MESSAGE_IRECV_REQUEST &&
                             share_request(&event, &previous);
            event.posted_in = is_posted ? previous.posted_in : PPAML_NONE;
            event.probed_in = is_posted ? previous.probed_in : PPAML_NONE;
            event.posted_ns = is_posted ? previous.posted_ns : event.posted_ns;
            event.serial = is_posted ? previous.serial : event.serial;
        }
        previous = events[i];
        if (ppaml_message_has_communicator(event.message.kind))
            events[kept++] = event;
    }
    exchanges->events.count = kept;
}

/* ---- Channels: an envelope's messages, or a communicator's collectives ---- */

static bool is_collective(const struct ppaml_exchange *event)
{
    return event->message.kind == PPAML_MESSAGE_COLLECTIVE_END;
}

static bool is_send(const struct ppaml_exchange *event)
{
    return event->message.kind == PPAML_MESSAGE_SEND || event->message.kind == PPAML_MESSAGE_ISEND;
}

static int compare_channels(const struct ppaml_exchange *a, const struct ppaml_exchange *b)
{
    ORDER_BY(message.communicator);
    if (is_collective(a) || is_collective(b))
        return is_collective(a) - is_collective(b);
    ORDER_BY(message.tag);
    uint64_t ends[2];
    for (size_t i = 0; i < 2; i++) {
        const struct ppaml_exchange *event = i ? b : a;
        ends[i] = is_send(event) ? (uint64_t)event->process << 32 | event->message.peer
                                 : (uint64_t)event->message.peer << 32 | event->process;
    }
    return (ends[0] > ends[1]) - (ends[0] < ends[1]);
}

static bool share_side(const struct ppaml_exchange *a, const struct ppaml_exchange *b)
{
    return a->process == b->process && is_send(a) == is_send(b);
}

static int by_channel_and_side(const void *left, const void *right)
{
    const struct ppaml_exchange *a = left, *b = right;
    return compare_channels(a, b) ?: is_send(b) - is_send(a) ?: (a->process > b->process) - (a->process < b->process) ?: earlier_first(a, b);
}

static int by_ordinal(const void *left, const void *right)
{
    const struct ppaml_exchange *a = left, *b = right;
    ORDER_BY(message.ordinal);
    return is_send(b) - is_send(a) ?: earlier_first(a, b);
}

static int lower_first(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

/* MPI matches receives in the order in which they were posted, but their ordinals are in the order
 * in which they completed. Without ordinals, the events are counted. */
static int number_side(struct matching *matching, struct ppaml_exchange *events, size_t count)
{
    if (!PPAML_RESERVE(&matching->ordinals, count))
        return ppaml_fail_memory();
    uint64_t *ordinals = matching->ordinals.items;
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        events[i].message.ordinal = events[i].message.ordinal ?: i + 1;
        if (events[i].posted_in != PPAML_NONE)
            ordinals[known++] = events[i].message.ordinal;
    }
    qsort(ordinals, known, sizeof *ordinals, lower_first);
    for (size_t i = 0; i < count; i++)
        if (events[i].posted_in != PPAML_NONE)
            events[i].message.ordinal = *ordinals++;
    return 0;
}

static int match_message(struct matching *matching, const struct ppaml_exchange *send,
                         const struct ppaml_exchange *receive)
{
    if (send->posted_ns - CLOCK_ERROR_NS > end_of(matching, receive->completed_in)) {
        matching->matches->impossible++;
        return 0;
    }
    note_wait(matching, receive->completed_in, send->posted_ns, send->process, PPAML_LATE_SENDER);
    note_wait(matching, receive->probed_in, send->posted_ns, send->process, PPAML_LATE_SENDER);
    if (receive->posted_in != PPAML_NONE &&
        receive->posted_ns < end_of(matching, send->completed_in))
        note_wait(matching, send->completed_in, receive->posted_ns, receive->process,
                  PPAML_LATE_RECEIVER);
    struct ppaml_delivery delivery = {send->posted_in, receive->completed_in, send->message.tag,
                                      send->message.bytes};
    return PPAML_APPEND(&matching->matches->deliveries, delivery) ? 0 : ppaml_fail_memory();
}

/* The last of the parts, which are in the order of their arrival, that came before this moment. */
static const struct ppaml_exchange *last_before(const struct ppaml_exchange *parts, size_t count,
                                                int64_t ns)
{
    for (size_t half; (half = count / 2); count -= half)
        parts += parts[half].posted_ns < ns ? half : 0;
    return parts;
}

/* The part that this one could not end without, or NULL. */
static const struct ppaml_exchange *awaited_by(const struct ppaml_exchange *part, int64_t end_ns,
                                               const struct ppaml_exchange *root,
                                               const struct ppaml_exchange *parts, size_t count)
{
    switch (part->message.operation) {
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return part == root ? last_before(parts, count, end_ns) : root;
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
    case OTF2_COLLECTIVE_OP_REDUCE:
        return part == root ? &parts[count - 1] : root;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return last_before(parts, count, end_ns);
    default:
        return &parts[count - 1];
    }
}

static void match_collective(struct matching *matching, const struct ppaml_exchange *parts,
                             size_t count)
{
    const struct ppaml_exchange *root = NULL;
    for (size_t i = 0; i < count; i++)
        root = parts[i].process == parts[i].message.peer ? &parts[i] : root;
    for (const struct ppaml_exchange *part = parts; part < parts + count; part++) {
        int64_t end_ns = end_of(matching, part->completed_in);
        const struct ppaml_exchange *awaited = awaited_by(part, end_ns, root, parts, count);
        /* One that ended before the other came, as with no bytes to exchange, did not need it.
         * Clocks that differ a little must not hide a long wait. */
        int64_t error_ns = MIN((end_ns - part->posted_ns) / 10, CLOCK_ERROR_NS);
        if (awaited && awaited->posted_ns - error_ns < end_ns)
            note_wait(matching, part->completed_in, awaited->posted_ns, awaited->process,
                      PPAML_LATE_AT_COLLECTIVE);
    }
}

static void leave_unmatched(struct matching *matching, const struct ppaml_exchange *events,
                            size_t count)
{
    matching->matches->unmatched += count;
    for (size_t i = 0; i < count; i++)
        if (events[i].completed_in != PPAML_NONE)
            matching->exchanges->calls.items[events[i].completed_in].lacks_partner = true;
}

static int match_channel(struct matching *matching, struct ppaml_exchange *events, size_t count)
{
    uint32_t ranks =
        matching->exchanges->trace->communicators.items[events->message.communicator].size;
    if (is_collective(events) && !ranks)
        return 0;
    int status = 0;
    for (size_t first = 0, end = 1; end <= count && !status; end++) {
        if (end < count && share_side(&events[first], &events[end]))
            continue;
        status = number_side(matching, events + first, end - first);
        first = end;
    }
    sort(events, count, by_ordinal);
    for (size_t first = 0, end = 1; end <= count && !status; end++) {
        if (end < count && events[end].message.ordinal == events[first].message.ordinal)
            continue;
        if (is_collective(events) && end - first == ranks)
            match_collective(matching, events + first, ranks);
        else if (end - first == 2 && is_send(&events[first]) && !is_send(&events[first + 1]))
            status = match_message(matching, &events[first], &events[first + 1]);
        else
            leave_unmatched(matching, events + first, end - first);
        first = end;
    }
    return status;
}

int ppaml_exchanges_match(struct ppaml_exchanges *exchanges, struct ppaml_matches *matches)
{
    struct matching matching = {exchanges, .matches = matches};
    matches->unmatched = exchanges->strangers;
    join_requests(exchanges);
    struct ppaml_exchange *events = exchanges->events.items;
    size_t count = exchanges->events.count;
    sort(events, count, by_channel_and_side);
    int status = 0;
    for (size_t first = 0, end = 1; end <= count && !status; end++) {
        if (end < count && compare_channels(&events[first], &events[end]) == 0)
            continue;
        status = match_channel(&matching, events + first, end - first);
        first = end;
    }
    free(matching.ordinals.items);
    return status;
}
