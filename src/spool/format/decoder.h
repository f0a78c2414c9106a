/* The one reader of records, for every version of the spool. It follows a lane's clock and counter
 * readings from block to block. Async-signal-safe. */
#ifndef PPAML_SPOOL_DECODER_H
#define PPAML_SPOOL_DECODER_H

#include "spool/format/records.h"

enum ppaml_record_kind {
    PPAML_RECORD_START, /* phase */
    PPAML_RECORD_STOP,  /* phase */
    PPAML_RECORD_SIZE,  /* value: of the call just started */
    PPAML_RECORD_OWN,
    PPAML_RECORD_PAUSE,
    PPAML_RECORD_RESUME,
    PPAML_RECORD_HIDDEN,  /* phase; value: how many calls */
    PPAML_RECORD_SKIPPED, /* value: how many transitions */
    PPAML_RECORD_GAP,
    PPAML_RECORD_MOMENT,
    PPAML_RECORD_UNWIND,     /* phase */
    PPAML_RECORD_AMOUNT,     /* phase: its number; value */
    PPAML_RECORD_VALUE,      /* phase: its number; value: the bits of a double */
    PPAML_RECORD_SPAN_BEGIN, /* phase, span */
    PPAML_RECORD_SPAN_END,   /* the same */
    PPAML_RECORD_MESSAGE,    /* message */
    PPAML_RECORD_JOINED,     /* phase: a counter, or after those an amount; value */
    PPAML_RECORD_THREAD_BEGIN,
    PPAML_RECORD_THREAD_REJOIN, /* a checkpoint of a thread whose beginning was not read */
    PPAML_RECORD_THREAD_END,
    PPAML_RECORD_THREAD_NAME, /* text; value: its length */
    PPAML_RECORD_NO_COUNTERS, /* the same */
    /* These two are no records. */
    PPAML_BLOCK_END,
    PPAML_BLOCK_CORRUPT,
};

struct ppaml_decoder {
    const uint8_t *at, *end;
    unsigned short_end; /* codes below this are short transitions */
    uint64_t phases;    /* a number from this on is corrupt; 0 between threads */

    /* The fields of the latest record, as its kind lists them: */
    uint32_t phase;
    uint64_t value;
    const char *text;
    struct {
        uint64_t id, began, ended; /* in ticks; a begin has its own for both */
    } span;
    struct ppaml_message message;

    /* The thread, as of the latest record: */
    uint64_t ticks;
    uint32_t fresh; /* a mask of the readings taken since the caller last cleared it */
    uint64_t index, tid;
    size_t counters;
    uint32_t in_registers; /* a mask of the counters that PPAML_CODE_REGISTERS holds */
    uint64_t readings[PPAML_SPOOL_COUNTERS_MAX];
    uint64_t ages[PPAML_SPOOL_COUNTERS_MAX]; /* at a rejoin: ticks since each reading */

    bool in_thread;
    bool size_is_due; /* the start of the PPAML_CODE_SIZED_START at `at` has been given out */
    unsigned version;
    size_t process_counters;
    uint64_t process_phases;
};

/* For a lane of a process that has so many phases and counters. */
void ppaml_decoder_init(struct ppaml_decoder *decoder, unsigned version, uint64_t phases,
                        size_t counters);

/* PPAML_STEP_BYTES_MAX bytes past the block's end may be read, and must be there. */
void ppaml_decoder_feed(struct ppaml_decoder *decoder, const uint8_t *block, size_t size);

/* Whether it is a short or a medium transition, as most records are. */
PPAML_INLINE bool ppaml_code_is_brief(const struct ppaml_decoder *decoder, unsigned code)
{
    return code < PPAML_CODE_WIDE || code < decoder->short_end;
}

PPAML_INLINE enum ppaml_record_kind ppaml_decode_brief(struct ppaml_decoder *decoder)
{
    const uint8_t *at = decoder->at;
    uint32_t word = (uint32_t)ppaml_word_at(at), code = word & 0xFF;
    uint32_t phase = code >> 2, ticks = word >> 8;
    if (code >= decoder->short_end) {
        phase = (code & 1) | (code >> 1 & 30) | word >> 24 << 5;
        ticks &= 0xFFFF;
        at += 4;
    } else if (PPAML_UNLIKELY(code & PPAML_CODE_LONGER_BIT)) {
        at += 4;
    } else {
        ticks &= 0xFF;
        at += 2;
    }
    if (PPAML_UNLIKELY(at > decoder->end || phase >= decoder->phases))
        return PPAML_BLOCK_CORRUPT;
    decoder->at = at;
    decoder->phase = phase;
    decoder->ticks += ticks;
    return code & PPAML_CODE_STOP_BIT ? PPAML_RECORD_STOP : PPAML_RECORD_START;
}

/* Takes the next record if it is a sound PPAML_CODE_SIZE, which is no brief one. */
PPAML_INLINE bool ppaml_decode_size(struct ppaml_decoder *decoder)
{
    const uint8_t *at = decoder->at;
    if (*at++ != PPAML_CODE_SIZE)
        return false;
    decoder->value = ppaml_take_number(&at);
    decoder->at = at;
    return at <= decoder->end;
}

/* The same for a PPAML_CODE_SKIPPED in its usual form. */
PPAML_INLINE bool ppaml_decode_skipped(struct ppaml_decoder *decoder)
{
    const uint8_t *record = decoder->at, *at = record + 3;
    if (*record != PPAML_CODE_SKIPPED || record[2])
        return false;
    decoder->value = ppaml_take_number(&at);
    decoder->at = at;
    return at <= decoder->end && record[1] == ((at - record - 3) << 3 | 1);
}

enum ppaml_record_kind ppaml_decode_long(struct ppaml_decoder *decoder);

/* Takes the next record. After a corrupt one, nothing more of the lane can be decoded. */
PPAML_INLINE enum ppaml_record_kind ppaml_decode(struct ppaml_decoder *decoder)
{
    return PPAML_LIKELY(decoder->at < decoder->end && ppaml_code_is_brief(decoder, *decoder->at))
               ? ppaml_decode_brief(decoder)
               : ppaml_decode_long(decoder);
}

#endif
