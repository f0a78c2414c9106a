#include "record/messages.h"

#include "record/entry.h"

/* Each of these gives false if there is no room for more. */

static bool put_size(struct ppaml_recorder *recorder, uint64_t size)
{
    uint8_t *at = ppaml_lane_cursor(&recorder->lane).at;
    *at = PPAML_CODE_SIZE;
    ppaml_recorder_commit(recorder, ppaml_put_small_number(at + 1, size), 1);
    if (PPAML_UNLIKELY(ppaml_lane_lacks_room(&recorder->lane, 0)))
        ppaml_recorder_turn_over_now(recorder);
    return !recorder->dropping;
}

static bool put_message(struct ppaml_recorder *recorder, const struct ppaml_phase *call,
                        const struct ppaml_client_message *given)
{
    uint32_t communicator = 0;
    if (ppaml_message_has_communicator(given->message.kind)) {
        const struct ppaml_phase *name = ppaml_phase_of(given->communicator);
        if (!name || name->tracer != call->tracer)
            return true;
        communicator = name->number;
    }
    uint8_t *record = ppaml_lane_cursor(&recorder->lane).at;
    return ppaml_entry_put(
        recorder, PPAML_CODE_MESSAGE, record,
        ppaml_put_message(ppaml_fields_of(record), &given->message, communicator),
        PPAML_ARCHIVE_MESSAGE_EVENTS);
}

/* At the latest record's time, which saves reading the clock. False if a filter must see it. */
static bool put_stop(struct ppaml_recorder *recorder, const struct ppaml_phase *call)
{
    if (recorder->max_depth || recorder->paused || recorder->skipped || !call->form.bytes ||
        recorder->gate != atomic_load_explicit(&call->tracer->gate, memory_order_relaxed))
        return false;
    uint8_t *at = ppaml_lane_cursor(&recorder->lane).at;
    ppaml_put_word(at, call->form.tags[PPAML_STOP]);
    ppaml_recorder_commit(recorder, at + call->form.bytes, 1);
    if (PPAML_UNLIKELY(ppaml_lane_lacks_room(&recorder->lane, 0)))
        ppaml_recorder_turn_over(recorder);
    return true;
}

void ppaml_messages_put(const ppaml_phase_t *handle, const struct ppaml_client_message *messages,
                        size_t count, unsigned also, uint64_t size)
{
    const struct ppaml_phase *call = ppaml_phase_of(handle);
    struct ppaml_recorder *recorder = call ? ppaml_entry_enter(call->tracer) : NULL;
    bool is_stopped = !(also & PPAML_THEN_STOP);
    if (recorder) {
        bool goes_on = !ppaml_entry_is_left_out(recorder, call) &&
                       (!(also & PPAML_WITH_SIZE) || put_size(recorder, size)) &&
                       (!(also & PPAML_AS_OF_NOW) || ppaml_entry_put_moment(recorder));
        for (size_t i = 0; i < count && goes_on; i++)
            goes_on = put_message(recorder, call, &messages[i]);
        is_stopped = is_stopped || (goes_on && also & PPAML_AS_OF_NOW && put_stop(recorder, call));
        ppaml_thread_set_busy(false);
    }
    if (!is_stopped)
        ppaml_transition_stop(handle);
}
