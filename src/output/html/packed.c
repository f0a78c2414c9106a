/* Compresses the worthiest chunks of single calls into the room that the page has left. */
#include "base/error.h"
#include "output/html/parts.h"

#include <stdlib.h>
#include <zlib.h>

/* Takes bytes, and writes them deflated and in base64. */
struct squeezer {
    z_stream stream;
    FILE *out;
    uint32_t bits, bit_count;
};

static void put_digits(struct squeezer *squeezer, uint32_t bits, uint32_t bit_count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    squeezer->bits = squeezer->bits << bit_count | bits;
    for (squeezer->bit_count += bit_count; squeezer->bit_count >= 6;)
        putc_unlocked(digits[squeezer->bits >> (squeezer->bit_count -= 6) & 63], squeezer->out);
}

static void squeeze(struct squeezer *squeezer, uint8_t *bytes, size_t size, int flush)
{
    squeezer->stream.next_in = bytes;
    squeezer->stream.avail_in = (uInt)size;
    do {
        uint8_t piece[16384];
        squeezer->stream.next_out = piece;
        squeezer->stream.avail_out = sizeof piece;
        deflate(&squeezer->stream, flush);
        for (const uint8_t *at = piece; at < squeezer->stream.next_out; at++)
            put_digits(squeezer, *at, 8);
    } while (!squeezer->stream.avail_out);
}

/* Each column is a block of its own, with the code that suits it. */
static void write_chunk(struct squeezer *squeezer, const struct ppaml_chunk *chunk,
                        size_t first_column, size_t end_column)
{
    const uint64_t facts[] = {chunk->thread,
                              chunk->serial,
                              chunk->calls,
                              chunk->own_calls,
                              (uint64_t)chunk->from_ns,
                              (uint64_t)chunk->to_ns};
    uint8_t heading[PPAML_PACKED_MAX * (PPAML_LENGTH(facts) + PPAML_CHUNK_COLUMNS)], *end = heading;
    for (size_t i = 0; first_column == 0 && i < PPAML_LENGTH(facts); i++)
        end = ppaml_put_packed(end, facts[i]);
    for (size_t i = first_column; i < end_column; i++)
        end = ppaml_put_packed(end, chunk->columns[i].count);
    squeeze(squeezer, heading, (size_t)(end - heading), Z_NO_FLUSH);
    for (size_t i = first_column; i < end_column; i++)
        squeeze(squeezer, chunk->columns[i].items, chunk->columns[i].count, Z_BLOCK);
}

/* Writes a field with these columns of the first `count` chunks, or lowers that to what fits. Takes
 * its bytes from `room`. */
static int write_columns(FILE *out, const char *key, const struct ppaml_chunk *chunks,
                         size_t *count, size_t first_column, size_t end_column, size_t *room)
{
    enum {
        SLACK = 2000
    };
    struct squeezer squeezer = {.out = out};
    if (deflateInit(&squeezer.stream, 3) != Z_OK)
        return ppaml_fail_memory();
    fprintf(out, ",\n\"%s\":\"", key);
    size_t written = 0;
    for (; written < *count; written++) {
        size_t most = squeezer.stream.total_out + SLACK;
        for (size_t i = first_column; i < end_column; i++)
            most += chunks[written].columns[i].count;
        if (most * 4 / 3 > *room)
            break;
        write_chunk(&squeezer, &chunks[written], first_column, end_column);
    }
    squeeze(&squeezer, NULL, 0, Z_FINISH);
    put_digits(&squeezer, 0, (6 - squeezer.bit_count) % 6);
    putc('"', out);
    *count = written;
    *room -= MIN(*room, squeezer.stream.total_out * 4 / 3 + SLACK);
    deflateEnd(&squeezer.stream);
    return 0;
}

/* Times come before sizes and counts, except for a share that keeps those of the worthiest. */
int ppaml_page_write_singles(struct ppaml_page *page, struct ppaml_json *json, size_t room)
{
    struct ppaml_chunks *chunks = &page->timeline.singles.chunks;
    size_t count = chunks->count, reserved = room / 16;
    ppaml_chunks_sort(chunks);
    room -= reserved;
    int status =
        write_columns(json->out, "singles", chunks->items, &count, 0, PPAML_CHUNK_COUNTS, &room);
    room += reserved;
    return status
               ?: write_columns(json->out, "singlesCounts", chunks->items, &count,
                                PPAML_CHUNK_COUNTS, PPAML_CHUNK_COLUMNS, &room);
}
