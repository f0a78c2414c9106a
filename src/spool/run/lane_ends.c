#include "spool/run/lane_ends.h"

#include <sys/param.h>

int ppaml_lane_find_first_thread(struct ppaml_lane_extent *extent, struct ppaml_decoder decoder)
{
    if (extent->folding.is_folded) {
        extent->first_thread =
            extent->folding.first_thread == UINT64_MAX ? 0 : extent->folding.first_thread;
        return 0;
    }
    struct ppaml_lane_reader reader;
    ppaml_lane_reader_open(&reader, extent);
    int status;
    while ((status = ppaml_lane_reader_next(&reader)) > 0) {
        ppaml_decoder_feed(&decoder, reader.records, reader.size);
        if (ppaml_decode(&decoder) != PPAML_BLOCK_END)
            break;
    }
    extent->first_thread = decoder.index;
    ppaml_lane_reader_close(&reader);
    return MIN(status, 0);
}

int ppaml_lane_find_last_ticks(const struct ppaml_lane_extent *extent, struct ppaml_decoder decoder,
                               uint64_t *ticks)
{
    struct ppaml_lane_reader reader;
    ppaml_lane_reader_open(&reader, extent);
    ppaml_lane_reader_skip_to_end(&reader);
    int status;
    while ((status = ppaml_lane_reader_next(&reader)) > 0) {
        ppaml_decoder_feed(&decoder, reader.records, reader.size);
        enum ppaml_record_kind kind;
        uint64_t of_spans = 0; /* their records leave the lane's clock alone */
        while ((kind = ppaml_decode(&decoder)) < PPAML_BLOCK_END)
            if (kind == PPAML_RECORD_SPAN_BEGIN || kind == PPAML_RECORD_SPAN_END)
                of_spans = decoder.span.ended; /* of a beginning, its own moment */
        /* A buffer has no checksum, so it counts only if all of it makes sense. */
        if (kind == PPAML_BLOCK_CORRUPT)
            break;
        *ticks = MAX(*ticks, MAX(decoder.ticks, of_spans));
    }
    ppaml_lane_reader_close(&reader);
    return MIN(status, 0);
}
