#include "spool/run/skim.h"

#include <sys/param.h>

static void skip_numbers(const uint8_t **at, int count)
{
    while (count--)
        ppaml_take_number(at);
}

/* False for a corrupt record. */
static bool skim_long_record(const uint8_t **at, uint64_t *ticks)
{
    unsigned code = *(*at)++;
    uint64_t length;
    switch (code) {
    case PPAML_RECORD_START:
    case PPAML_RECORD_STOP:
    case PPAML_RECORD_SIZED_START:
        *ticks += ppaml_take_number(at);
        skip_numbers(at, code == PPAML_RECORD_SIZED_START ? 3 : 1);
        return true;
    case PPAML_RECORD_OWN:
    case PPAML_RECORD_PAUSE:
    case PPAML_RECORD_RESUME:
    case PPAML_RECORD_THREAD_END:
        *ticks += ppaml_take_number(at);
        return true;
    case PPAML_RECORD_COUNTS:
        skip_numbers(at, __builtin_popcount((uint32_t)ppaml_take_number(at)));
        return true;
    case PPAML_RECORD_THREAD_BEGIN:
        skip_numbers(at, 2);
        *ticks = ppaml_take_halves(at);
        return true;
    case PPAML_RECORD_THREAD_NAME:
    case PPAML_RECORD_NO_COUNTERS:
        length = ppaml_take_number(at);
        *at += MIN(length, PPAML_NAME_MAX);
        return length <= PPAML_NAME_MAX;
    case PPAML_RECORD_HIDDEN:
        skip_numbers(at, 2);
        return true;
    default:
        return code == PPAML_RECORD_GAP;
    }
}

/* A buffer has no checksum, so it counts only if all of it makes sense. */
static bool skim_block(const uint8_t *at, const uint8_t *end, uint64_t *ticks)
{
    uint64_t now = *ticks;
    while (at < end) {
        if (PPAML_LIKELY(*at < PPAML_RECORD_START))
            now += ppaml_take_short(&at);
        else if (!skim_long_record(&at, &now))
            return false;
    }
    if (at == end)
        *ticks = now;
    return at == end;
}

int ppaml_lane_skim(const char *stem, const struct ppaml_lane_extent *extent, uint64_t *ticks)
{
    struct ppaml_lane_reader reader;
    ppaml_lane_reader_open(&reader, stem, extent);
    uint64_t now = 0;
    int status;
    while ((status = ppaml_lane_reader_next(&reader)) > 0 &&
           skim_block(reader.records, reader.records + reader.size, &now))
        continue;
    ppaml_lane_reader_close(&reader);
    *ticks = MAX(*ticks, now);
    return MIN(status, 0);
}
