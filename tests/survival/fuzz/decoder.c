/* libFuzzer target: the decoder takes any bytes as records of either version. It stays within the
 * block and its margin, moves on with every record, and gives only phases and counters that exist.
 *
 * The input is a byte for the version and the counters, one for the phases, and then blocks, each
 * after a byte with its length. */
#include "spool/format/decoder.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

static void check_record(const struct ppaml_decoder *decoder, enum ppaml_record_kind kind,
                         const uint8_t *block)
{
    assert(decoder->at >= block && decoder->at <= decoder->end);
    assert(decoder->in_thread || kind == PPAML_RECORD_THREAD_END);
    assert(!((uint64_t)(decoder->fresh | decoder->in_registers) >> decoder->counters));
    if (kind == PPAML_RECORD_START || kind == PPAML_RECORD_STOP || kind == PPAML_RECORD_HIDDEN)
        assert(decoder->phase < decoder->process_phases);
    if (kind == PPAML_RECORD_THREAD_NAME || kind == PPAML_RECORD_NO_COUNTERS) {
        const uint8_t *text = (const uint8_t *)decoder->text;
        assert(text > block && decoder->value <= (uint64_t)(decoder->end - text));
    }
}

/* False if it is corrupt. The margin is all ones, which makes every number there a long one. */
static bool decode_block(struct ppaml_decoder *decoder, const uint8_t *records, size_t size)
{
    uint8_t *block = malloc(size + PPAML_STEP_BYTES_MAX);
    memset(mempcpy(block, records, size), 0xFF, PPAML_STEP_BYTES_MAX);
    ppaml_decoder_feed(decoder, block, size);
    enum ppaml_record_kind kind;
    for (size_t given = 1; (kind = ppaml_decode(decoder)) < PPAML_BLOCK_END; given++) {
        assert(given <= size);
        check_record(decoder, kind, block);
    }
    assert(kind == PPAML_BLOCK_CORRUPT || decoder->at == decoder->end);
    free(block);
    return kind == PPAML_BLOCK_END;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    struct ppaml_decoder decoder;
    ppaml_decoder_init(&decoder, 1 + data[0] % 2, (UINT64_C(1) << data[1] % 33) - 1,
                       data[0] / 2 % (PPAML_SPOOL_COUNTERS_MAX + 1));
    for (size_t at = 3, length; at <= size; at += length + 1) {
        length = MIN(data[at - 1], size - at);
        if (!decode_block(&decoder, data + at, length))
            break;
    }
    return 0;
}
