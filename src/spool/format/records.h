/* The bytes of a thread's records, which doc/spool-format.md specifies. The recorder writes them
 * with these functions, and only decoder.h reads them. */
#ifndef PPAML_SPOOL_RECORDS_H
#define PPAML_SPOOL_RECORDS_H

#include "base/compiler.h"
#include "base/message.h"
#include "base/words.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A record's first byte. `ticks` is the time since the previous record that has one. */
enum ppaml_record_code {
    /* Transitions of a fixed length. A stop has PPAML_CODE_STOP_BIT added. */
    PPAML_CODE_SHORT = 0x00,     /* the phase is in this byte; 8 bits of ticks, or 24 */
    PPAML_CODE_MEDIUM = 0x80,    /* so are the phase's low 5 bits; 16 of ticks, 8 more of phase */
    PPAML_CODE_WIDE = 0xC0,      /* 32 bits of ticks, 24 of phase */
    PPAML_CODE_REGISTERS = 0xC1, /* 16 bits of phase, 40 of ticks, 48 for each hardware counter */

    PPAML_CODE_SIZE = 0xC4, /* the size of the call just started */

    /* From here to 0xEF, and past PPAML_CODE_GAP, a length comes first. So a reader can skip a
     * record that it does not know. */
    PPAML_CODE_CHECKPOINT = 0xC5, /* what is needed to decode a block without those before it */
    PPAML_CODE_SKIPPED = 0xC6,    /* how many transitions a pause or max_depth just left out */
    PPAML_CODE_MOMENT,            /* ticks */
    PPAML_CODE_UNWIND,            /* ticks, phase: a stop that ends the calls inside it too */
    PPAML_CODE_VALUE,             /* ticks, its number, the low and high halves of a double */
    PPAML_CODE_AMOUNT,            /* its number, the low and high halves of what is added */
    /* These two leave the clock where it is, as they come with no counts. */
    PPAML_CODE_SPAN_BEGIN, /* phase, ID, the ticks since the previous record that has ticks */
    PPAML_CODE_SPAN_END,   /* the same, then the span's length in ticks */
    /* So do these. */
    PPAML_CODE_MESSAGE, /* the fields of a ppaml_message, with the peer plus 1 */
    PPAML_CODE_JOINED,  /* a counter or an amount, the halves of what other threads counted */

    PPAML_CODE_START = 0xF0, /* ticks, phase */
    PPAML_CODE_STOP,         /* ticks, phase */
    PPAML_CODE_SIZED_START,  /* ticks, phase, the size's low and high halves */
    PPAML_CODE_OWN,          /* ticks: they and their counts were the tracer's */
    PPAML_CODE_PAUSE,        /* ticks */
    PPAML_CODE_RESUME,       /* ticks */
    PPAML_CODE_THREAD_END,   /* ticks */
    PPAML_CODE_COUNTS,       /* a mask, then those readings, as of the next record with ticks */
    PPAML_CODE_THREAD_BEGIN, /* index, tid, the clock's low and high halves */
    PPAML_CODE_THREAD_NAME,  /* length, bytes */
    PPAML_CODE_NO_COUNTERS,  /* length, bytes: why there are none from here on */
    PPAML_CODE_HIDDEN,       /* phase, count: open calls that were left out */
    PPAML_CODE_GAP,          /* transitions were dropped here */
};

enum {
    PPAML_CODE_LONGER_BIT = 1, /* in a short transition: it has 24 bits of ticks */
    PPAML_CODE_STOP_BIT = 2,

    PPAML_SHORT_PHASES = 32,
    PPAML_MEDIUM_PHASES = 1 << 13,
    PPAML_WIDE_PHASES = 1 << 24,
    PPAML_REGISTERS_PHASES = 1 << 16,
    PPAML_REGISTERS_TICK_BITS = 40,
    PPAML_REGISTER_BYTES = 6,

    PPAML_NAME_MAX = 16384, /* of a phase or a thread */
    PPAML_SPOOL_COUNTERS_MAX = 32,
    PPAML_AMOUNTS_MAX = 16, /* the names of each in a process */
    PPAML_VALUES_MAX = 256,
    PPAML_JOINED_MAX = PPAML_AMOUNTS_MAX + PPAML_SPOOL_COUNTERS_MAX,
    PPAML_COMMUNICATORS_MAX = 1 << 16,
    PPAML_AMOUNT_NAME_MAX = 64, /* or of a value */
    /* The most that one transition writes: counts, its own record, and the bytes that the store of
     * a number overshoots. */
    PPAML_STEP_BYTES_MAX = 8 * (PPAML_SPOOL_COUNTERS_MAX + 10),
};

#define PPAML_NUMBER_MAX (UINT64_MAX >> 3)

/* A number takes 1 to 8 bytes, their count less one in the low three bits. There is no branch, so a
 * transition runs the same instructions whatever it stores. */
PPAML_INLINE uint8_t *ppaml_put_number(uint8_t *at, uint64_t number)
{
    uint64_t word = number << 3;
    unsigned extra = (unsigned)(63 - __builtin_clzll(word | 1)) / 8;
    ppaml_put_word(at, word | extra);
    return at + 1 + extra;
}

PPAML_INLINE uint64_t ppaml_take_number(const uint8_t **at)
{
    uint64_t word = ppaml_word_at(*at);
    unsigned extra = word & 7;
    *at += 1 + extra;
    return (word & UINT64_MAX >> (56 - 8 * extra)) >> 3;
}

PPAML_INLINE uint8_t *ppaml_put_halves(uint8_t *at, uint64_t number)
{
    return ppaml_put_number(ppaml_put_number(at, number & UINT32_MAX), number >> 32);
}

PPAML_INLINE uint64_t ppaml_take_halves(const uint8_t **at)
{
    uint64_t low = ppaml_take_number(at);
    return low | ppaml_take_number(at) << 32;
}

PPAML_INLINE double ppaml_real_of(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* For a record that begins with its length: gives the place for its fields, and then, with their
 * end, fills in the code and the length. The length always takes two bytes. */
PPAML_INLINE uint8_t *ppaml_fields_of(uint8_t *record)
{
    return record + 3;
}

PPAML_INLINE uint8_t *ppaml_close_record(uint8_t *record, enum ppaml_record_code code, uint8_t *end)
{
    size_t length = (size_t)(end - ppaml_fields_of(record)) << 3 | 1;
    record[0] = (uint8_t)code;
    record[1] = (uint8_t)length;
    record[2] = (uint8_t)(length >> 8);
    return end;
}

/* As ppaml_put_number. A branch that is foreseen lets the next field's place be known early. */
PPAML_INLINE uint8_t *ppaml_put_small_number(uint8_t *at, uint64_t number)
{
    if (PPAML_UNLIKELY(number >= 32))
        return ppaml_put_number(at, number);
    *at = (uint8_t)(number << 3);
    return at + 1;
}

PPAML_INLINE uint8_t *ppaml_put_message(uint8_t *at, const struct ppaml_message *message,
                                        uint32_t communicator)
{
    at = ppaml_put_small_number(ppaml_put_small_number(at, message->kind), communicator);
    at = ppaml_put_small_number(ppaml_put_small_number(at, (uint32_t)(message->peer + 1)),
                                message->tag);
    at = ppaml_put_small_number(ppaml_put_small_number(at, message->bytes), message->request);
    return ppaml_put_small_number(at, message->ordinal);
}

/* The shortest form that a phase's transitions can take. With it, one piece of code writes
 * `ticks << 8 | tags[stop]` for any phase. */
struct ppaml_transition_form {
    uint32_t tags[2];
    uint32_t bytes;
    uint32_t tick_limit; /* it holds fewer ticks than this */
};

static inline struct ppaml_transition_form ppaml_shortest_form(uint32_t phase)
{
    uint32_t tag = phase << 2;
    if (phase < PPAML_SHORT_PHASES)
        return (struct ppaml_transition_form){{tag, tag | PPAML_CODE_STOP_BIT}, 2, 1 << 8};
    tag = PPAML_CODE_MEDIUM | (phase & 1) | (phase & 30) << 1 | phase >> 5 << 24;
    if (phase < PPAML_MEDIUM_PHASES)
        return (struct ppaml_transition_form){{tag, tag | PPAML_CODE_STOP_BIT}, 4, 1 << 16};
    return (struct ppaml_transition_form){0};
}

/* A transition with too many ticks for its shortest form. Gives its length, or 0 if it needs
 * PPAML_CODE_START or PPAML_CODE_STOP. */
PPAML_INLINE size_t ppaml_longer_form(uint64_t *word, uint32_t phase, bool stop, uint64_t ticks)
{
    *word = ticks << 8 | (stop ? PPAML_CODE_STOP_BIT : 0);
    if (phase < PPAML_SHORT_PHASES && ticks >> 24 == 0) {
        *word |= phase << 2 | PPAML_CODE_LONGER_BIT;
        return 4;
    }
    *word |= PPAML_CODE_WIDE | (uint64_t)phase << 40;
    return phase < PPAML_WIDE_PHASES && ticks >> 32 == 0 ? 8 : 0;
}

/* The first 8 bytes of a transition with hardware counters. */
PPAML_INLINE uint64_t ppaml_registers_form(uint32_t phase, bool stop, uint64_t ticks)
{
    return ticks << 24 | (uint64_t)phase << 8 | PPAML_CODE_REGISTERS |
           (stop ? PPAML_CODE_STOP_BIT : 0);
}

#endif
