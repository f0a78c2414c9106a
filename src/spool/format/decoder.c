#include "spool/format/decoder.h"

/* Beside the kinds of record: one that concerns only the decoder, or that it does not know. */
#define PASSED_OVER ((enum ppaml_record_kind)(PPAML_BLOCK_CORRUPT + 1))

void ppaml_decoder_init(struct ppaml_decoder *decoder, unsigned version, uint64_t phases,
                        size_t counters)
{
    /* In version 1 the short transitions had every code below the long ones. */
    *decoder =
        (struct ppaml_decoder){.short_end = version == 1 ? PPAML_CODE_START : PPAML_CODE_MEDIUM,
                               .version = version,
                               .process_counters = counters,
                               .process_phases = phases};
}

void ppaml_decoder_feed(struct ppaml_decoder *decoder, const uint8_t *block, size_t size)
{
    decoder->at = block;
    decoder->end = block + size;
}

static void set_in_thread(struct ppaml_decoder *decoder, bool in_thread)
{
    decoder->in_thread = in_thread;
    decoder->phases = in_thread ? decoder->process_phases : 0;
}

/* Ends a record whose last field has been taken. */
static enum ppaml_record_kind accept(struct ppaml_decoder *decoder, enum ppaml_record_kind kind,
                                     uint64_t ticks)
{
    if (decoder->at > decoder->end)
        return PPAML_BLOCK_CORRUPT;
    decoder->ticks += ticks;
    return kind;
}

static enum ppaml_record_kind accept_with_phase(struct ppaml_decoder *decoder,
                                                enum ppaml_record_kind kind, uint64_t ticks,
                                                uint64_t phase)
{
    decoder->phase = (uint32_t)phase;
    return phase < decoder->phases ? accept(decoder, kind, ticks) : PPAML_BLOCK_CORRUPT;
}

static void take_registers(struct ppaml_decoder *decoder)
{
    enum {
        UNUSED_BITS = 64 - 8 * PPAML_REGISTER_BYTES
    };
    decoder->fresh |= decoder->in_registers;
    for (uint32_t rest = decoder->in_registers; rest; rest &= rest - 1) {
        uint64_t *reading = &decoder->readings[__builtin_ctz(rest)];
        int64_t rise = (int64_t)((ppaml_word_at(decoder->at) - *reading) << UNUSED_BITS);
        *reading += rise > 0 ? (uint64_t)rise >> UNUSED_BITS : 0;
        decoder->at += PPAML_REGISTER_BYTES;
    }
}

static enum ppaml_record_kind take_fixed_transition(struct ppaml_decoder *decoder, unsigned code)
{
    uint64_t word = ppaml_word_at(decoder->at - 1);
    enum ppaml_record_kind kind =
        code & PPAML_CODE_STOP_BIT ? PPAML_RECORD_STOP : PPAML_RECORD_START;
    decoder->at += sizeof word - 1;
    if ((code & ~PPAML_CODE_STOP_BIT) == PPAML_CODE_WIDE)
        return accept_with_phase(decoder, kind, (uint32_t)(word >> 8), word >> 40);
    take_registers(decoder);
    return accept_with_phase(decoder, kind, word >> 24, (uint16_t)(word >> 8));
}

/* A start with a size is given out as two records, so it is decoded twice. */
static enum ppaml_record_kind take_long_transition(struct ppaml_decoder *decoder, unsigned code)
{
    const uint8_t *record = decoder->at - 1;
    uint64_t ticks = ppaml_take_number(&decoder->at), phase = ppaml_take_number(&decoder->at);
    enum ppaml_record_kind kind = code == PPAML_CODE_STOP ? PPAML_RECORD_STOP : PPAML_RECORD_START;
    if (code != PPAML_CODE_SIZED_START)
        return accept_with_phase(decoder, kind, ticks, phase);
    decoder->value = ppaml_take_halves(&decoder->at);
    decoder->size_is_due = !decoder->size_is_due;
    if (!decoder->size_is_due)
        return PPAML_RECORD_SIZE;
    kind = accept_with_phase(decoder, kind, ticks, phase);
    decoder->at = record;
    return kind;
}

static enum ppaml_record_kind take_counts(struct ppaml_decoder *decoder)
{
    uint64_t mask = ppaml_take_number(&decoder->at);
    if (mask >> decoder->counters)
        return PPAML_BLOCK_CORRUPT;
    decoder->fresh |= (uint32_t)mask;
    for (; mask; mask &= mask - 1) {
        /* Version 1 stored each reading as its rise. */
        uint64_t *reading = &decoder->readings[__builtin_ctzll(mask)];
        *reading = (decoder->version == 1 ? *reading : 0) + ppaml_take_number(&decoder->at);
    }
    return accept(decoder, PASSED_OVER, 0);
}

/* Gives the end of the bytes whose length comes next, or NULL if they are not all there. */
static const uint8_t *take_length(struct ppaml_decoder *decoder)
{
    uint64_t length = ppaml_take_number(&decoder->at);
    bool fits = decoder->at <= decoder->end && length <= (uint64_t)(decoder->end - decoder->at);
    return fits ? decoder->at + length : NULL;
}

static enum ppaml_record_kind take_text(struct ppaml_decoder *decoder, enum ppaml_record_kind kind)
{
    const uint8_t *end = take_length(decoder);
    if (!end || end - decoder->at > PPAML_NAME_MAX)
        return PPAML_BLOCK_CORRUPT;
    decoder->text = (const char *)decoder->at;
    decoder->value = (uint64_t)(end - decoder->at);
    decoder->at = end;
    return kind;
}

static bool take_thread(struct ppaml_decoder *decoder, const uint8_t *end)
{
    uint64_t index = ppaml_take_number(&decoder->at), tid = ppaml_take_number(&decoder->at);
    uint64_t ticks = ppaml_take_halves(&decoder->at);
    if (decoder->at > end)
        return false;
    decoder->index = index;
    decoder->tid = tid;
    decoder->ticks = ticks;
    decoder->counters = decoder->process_counters;
    decoder->fresh = decoder->in_registers = 0;
    memset(decoder->readings, 0, sizeof decoder->readings);
    set_in_thread(decoder, true);
    return true;
}

/* Within a thread, all but the first field repeat what the decoder knows. */
static enum ppaml_record_kind take_checkpoint(struct ppaml_decoder *decoder, const uint8_t *end)
{
    uint64_t in_registers = ppaml_take_number(&decoder->at);
    bool rejoins = !decoder->in_thread;
    if (rejoins) {
        if (!take_thread(decoder, end))
            return PPAML_BLOCK_CORRUPT;
        uint64_t counters = ppaml_take_number(&decoder->at);
        if (counters && counters != decoder->counters)
            return PPAML_BLOCK_CORRUPT;
        decoder->counters = counters;
        for (size_t i = 0; i < counters && decoder->at <= end; i++) {
            decoder->readings[i] = ppaml_take_number(&decoder->at);
            decoder->ages[i] = ppaml_take_number(&decoder->at);
        }
    }
    if (in_registers >> decoder->counters)
        return PPAML_BLOCK_CORRUPT;
    decoder->in_registers = (uint32_t)in_registers;
    return rejoins ? PPAML_RECORD_THREAD_REJOIN : PASSED_OVER;
}

static enum ppaml_record_kind take_span(struct ppaml_decoder *decoder, bool has_ended)
{
    uint64_t phase = ppaml_take_number(&decoder->at);
    decoder->span.id = ppaml_take_number(&decoder->at);
    decoder->span.began = decoder->span.ended = decoder->ticks + ppaml_take_number(&decoder->at);
    decoder->span.began -= has_ended ? ppaml_take_number(&decoder->at) : 0;
    return accept_with_phase(decoder, has_ended ? PPAML_RECORD_SPAN_END : PPAML_RECORD_SPAN_BEGIN,
                             0, phase);
}

/* An amount, a value or a count, whose number must be below `limit`. */
static enum ppaml_record_kind take_figure(struct ppaml_decoder *decoder,
                                          enum ppaml_record_kind kind, uint64_t ticks,
                                          uint64_t limit)
{
    uint64_t number = ppaml_take_number(&decoder->at);
    decoder->phase = (uint32_t)number;
    decoder->value = ppaml_take_halves(&decoder->at);
    return number < limit ? accept(decoder, kind, ticks) : PPAML_BLOCK_CORRUPT;
}

static enum ppaml_record_kind take_message(struct ppaml_decoder *decoder)
{
    struct ppaml_message *message = &decoder->message;
    uint64_t kind = ppaml_take_number(&decoder->at);
    message->kind = (enum ppaml_message_kind)(kind % PPAML_MESSAGE_KINDS);
    message->communicator = (uint32_t)ppaml_take_number(&decoder->at);
    message->peer = (uint32_t)ppaml_take_number(&decoder->at) - 1;
    message->tag = (uint32_t)ppaml_take_number(&decoder->at);
    message->bytes = ppaml_take_number(&decoder->at);
    message->request = ppaml_take_number(&decoder->at);
    message->ordinal = ppaml_take_number(&decoder->at);
    return kind < PPAML_MESSAGE_KINDS ? PPAML_RECORD_MESSAGE : PASSED_OVER;
}

static enum ppaml_record_kind take_fields_of_thread(struct ppaml_decoder *decoder, unsigned code)
{
    uint64_t ticks;
    switch (code) {
    case PPAML_CODE_SKIPPED:
        decoder->value = ppaml_take_number(&decoder->at);
        return PPAML_RECORD_SKIPPED;
    case PPAML_CODE_MOMENT:
        return accept(decoder, PPAML_RECORD_MOMENT, ppaml_take_number(&decoder->at));
    case PPAML_CODE_UNWIND:
        ticks = ppaml_take_number(&decoder->at);
        return accept_with_phase(decoder, PPAML_RECORD_UNWIND, ticks,
                                 ppaml_take_number(&decoder->at));
    case PPAML_CODE_VALUE:
        return take_figure(decoder, PPAML_RECORD_VALUE, ppaml_take_number(&decoder->at),
                           PPAML_VALUES_MAX);
    case PPAML_CODE_AMOUNT:
        return take_figure(decoder, PPAML_RECORD_AMOUNT, 0, PPAML_AMOUNTS_MAX);
    case PPAML_CODE_MESSAGE:
        return take_message(decoder);
    case PPAML_CODE_JOINED:
        return take_figure(decoder, PPAML_RECORD_JOINED, 0,
                           decoder->process_counters + PPAML_AMOUNTS_MAX);
    default:
        return take_span(decoder, code == PPAML_CODE_SPAN_END);
    }
}

/* A later release may add fields at the end of such a record, and new codes. */
static enum ppaml_record_kind take_record_with_length(struct ppaml_decoder *decoder, unsigned code)
{
    const uint8_t *end = decoder->version > 1 ? take_length(decoder) : NULL;
    if (!end)
        return PPAML_BLOCK_CORRUPT;
    enum ppaml_record_kind kind = PASSED_OVER;
    if (code == PPAML_CODE_CHECKPOINT)
        kind = take_checkpoint(decoder, end);
    else if (code <= PPAML_CODE_JOINED)
        kind = decoder->in_thread ? take_fields_of_thread(decoder, code) : PPAML_BLOCK_CORRUPT;
    if (decoder->at > end)
        return PPAML_BLOCK_CORRUPT;
    decoder->at = end;
    return kind;
}

static enum ppaml_record_kind take_record_of_thread(struct ppaml_decoder *decoder, unsigned code)
{
    uint64_t phase;
    switch (code) {
    case PPAML_CODE_SIZE:
        decoder->value = ppaml_take_number(&decoder->at);
        return accept(decoder, PPAML_RECORD_SIZE, 0);
    case PPAML_CODE_START:
    case PPAML_CODE_STOP:
    case PPAML_CODE_SIZED_START:
        return take_long_transition(decoder, code);
    case PPAML_CODE_OWN:
        return accept(decoder, PPAML_RECORD_OWN, ppaml_take_number(&decoder->at));
    case PPAML_CODE_PAUSE:
        return accept(decoder, PPAML_RECORD_PAUSE, ppaml_take_number(&decoder->at));
    case PPAML_CODE_RESUME:
        return accept(decoder, PPAML_RECORD_RESUME, ppaml_take_number(&decoder->at));
    case PPAML_CODE_THREAD_END:
        set_in_thread(decoder, false);
        return accept(decoder, PPAML_RECORD_THREAD_END, ppaml_take_number(&decoder->at));
    case PPAML_CODE_COUNTS:
        return take_counts(decoder);
    case PPAML_CODE_THREAD_NAME:
        return take_text(decoder, PPAML_RECORD_THREAD_NAME);
    case PPAML_CODE_NO_COUNTERS:
        decoder->counters = decoder->fresh = decoder->in_registers = 0;
        return take_text(decoder, PPAML_RECORD_NO_COUNTERS);
    case PPAML_CODE_HIDDEN:
        phase = ppaml_take_number(&decoder->at);
        decoder->value = ppaml_take_number(&decoder->at);
        return accept_with_phase(decoder, PPAML_RECORD_HIDDEN, 0, phase);
    case PPAML_CODE_GAP:
        return PPAML_RECORD_GAP;
    default:
        return take_fixed_transition(decoder, code);
    }
}

static enum ppaml_record_kind take_record(struct ppaml_decoder *decoder)
{
    unsigned code = *decoder->at++;
    if (code == PPAML_CODE_THREAD_BEGIN)
        return take_thread(decoder, decoder->end) ? PPAML_RECORD_THREAD_BEGIN : PPAML_BLOCK_CORRUPT;
    if ((code > PPAML_CODE_SIZE && code < PPAML_CODE_START) || code > PPAML_CODE_GAP)
        return take_record_with_length(decoder, code);
    return decoder->in_thread ? take_record_of_thread(decoder, code) : PPAML_BLOCK_CORRUPT;
}

enum ppaml_record_kind ppaml_decode_long(struct ppaml_decoder *decoder)
{
    enum ppaml_record_kind kind = PASSED_OVER;
    while (kind == PASSED_OVER && decoder->at < decoder->end) {
        if (ppaml_code_is_brief(decoder, *decoder->at))
            return ppaml_decode_brief(decoder);
        kind = take_record(decoder);
    }
    return kind == PASSED_OVER ? PPAML_BLOCK_END : kind;
}
