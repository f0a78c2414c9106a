#include "calls/timeline/events.h"

static uint8_t *put_message(uint8_t *at, const struct ppaml_message *message)
{
    const uint64_t fields[] = {
        message->kind,   message->communicator, (uint32_t)(message->peer + 1),
        message->tag,    message->bytes,        message->request,
        message->ordinal};
    for (size_t i = 0; i < PPAML_LENGTH(fields); i++)
        at = ppaml_put_packed(at, fields[i]);
    return at;
}

static const struct ppaml_message *take_message(struct ppaml_packing *in,
                                                struct ppaml_message *message)
{
    message->kind = (enum ppaml_message_kind)ppaml_pack_below(in, 0, PPAML_MESSAGE_KINDS);
    PPAML_PACK(in, message->communicator);
    message->peer = (uint32_t)ppaml_unpack(in) - 1;
    PPAML_PACK(in, message->tag);
    PPAML_PACK(in, message->bytes);
    PPAML_PACK(in, message->request);
    PPAML_PACK(in, message->ordinal);
    return message;
}

uint8_t *ppaml_event_put(uint8_t *at, struct ppaml_event_base *base,
                         const struct ppaml_timeline_event *event, size_t levels)
{
    uint64_t changed = 0;
    for (size_t i = 0; i < levels; i++)
        changed |= (uint64_t)(event->levels[i] != base->levels[i]) << i;
    at = ppaml_event_put_head(at, base, event, changed != 0);
    if (event->kind == PPAML_EVENT_MESSAGE)
        at = put_message(at, event->message);
    if (changed)
        at = ppaml_put_packed(at, changed);
    for (; changed; changed &= changed - 1) {
        int i = __builtin_ctzll(changed);
        at = ppaml_put_packed(at, ppaml_zigzag((int64_t)(event->levels[i] - base->levels[i])));
        base->levels[i] = event->levels[i];
    }
    return at;
}

bool ppaml_event_take(struct ppaml_packing *in, struct ppaml_event_base *base,
                      struct ppaml_timeline_event *event)
{
    if (in->at == in->end)
        return false;
    uint64_t first = ppaml_unpack(in);
    *event =
        (struct ppaml_timeline_event){.kind = (enum ppaml_event_kind)(first % PPAML_EVENT_KINDS),
                                      .phase = (uint32_t)(first >> PPAML_EVENT_PHASE_SHIFT),
                                      .has_detail = first & PPAML_EVENT_HAS_DETAIL,
                                      .ns = base->ns += ppaml_unpack(in),
                                      .levels = base->levels};
    if (event->has_detail)
        event->detail = ppaml_unpack(in);
    if (event->kind == PPAML_EVENT_MESSAGE)
        event->message = take_message(in, &base->message);
    uint64_t changed = first & PPAML_EVENT_HAS_LEVELS
                           ? ppaml_pack_below(in, 0, UINT64_C(1) << PPAML_LEVELS_MAX)
                           : 0;
    for (; changed; changed &= changed - 1)
        base->levels[__builtin_ctzll(changed)] += (uint64_t)ppaml_pack_signed(in, 0);
    return !in->failed;
}
