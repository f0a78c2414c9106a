#include "calls/timeline/shelf.h"

#include "base/pages.h"
#include "spool/run/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

uint32_t ppaml_shelf_slot_bytes(uint64_t room)
{
    /* Some hundreds of chunks, so that many slow calls can each keep theirs. */
    return (uint32_t)MIN(MAX(room / 4096, PPAML_SLOT_BYTES_MIN), PPAML_SLOT_BYTES_MAX);
}

void ppaml_shelf_free(struct ppaml_shelf *shelf)
{
    for (size_t i = 0; !shelf->budget && i < shelf->entries.count; i++)
        free(shelf->entries.items[i].chunk.bytes);
    PPAML_PAGES_FREE(&shelf->entries);
}

/* Its holder has signals blocked, and waits for nothing else. */
void ppaml_shelf_lock(struct ppaml_shelf *shelf)
{
    while (atomic_flag_test_and_set_explicit(&shelf->lock, memory_order_acquire))
        nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
}

void ppaml_shelf_unlock(struct ppaml_shelf *shelf)
{
    atomic_flag_clear_explicit(&shelf->lock, memory_order_release);
}

struct ppaml_chunk *ppaml_shelf_find(const struct ppaml_shelf *shelf, uint32_t entry, uint32_t lane,
                                     uint64_t first_serial)
{
    struct ppaml_shelf_entry *found = &shelf->entries.items[entry];
    const struct ppaml_chunk_header *header = &found->chunk.header;
    return found->is_used && header->lane == lane && header->first_serial == first_serial
               ? &found->chunk
               : NULL;
}

static struct ppaml_shelf_entry *entry_at(const struct ppaml_shelf *shelf, uint32_t link)
{
    return &shelf->entries.items[link - 1];
}

static void append(struct ppaml_shelf *shelf, uint32_t link)
{
    entry_at(shelf, link)->next = 0;
    *(shelf->newest ? &entry_at(shelf, shelf->newest)->next : &shelf->oldest) = link;
    shelf->newest = link;
}

/* Lets go of the entry after `previous`, which is 0 for the oldest. */
static void remove_after(struct ppaml_shelf *shelf, uint32_t previous)
{
    uint32_t *holder = previous ? &entry_at(shelf, previous)->next : &shelf->oldest, link = *holder;
    struct ppaml_shelf_entry *entry = entry_at(shelf, link);
    *holder = entry->next;
    if (shelf->newest == link)
        shelf->newest = previous;
    shelf->used -= entry->chunk.cost;
    entry->is_used = false;
    entry->next = shelf->first_free;
    shelf->first_free = link;
}

/* False if none can go. `incoming` is the cost of one that is newer than all. */
static bool evict(struct ppaml_shelf *shelf, uint64_t incoming)
{
    const struct ppaml_chunk *least = NULL;
    uint32_t before_least = 0;
    uint64_t newer = shelf->used + incoming;
    for (uint32_t previous = 0, link = shelf->oldest; link;
         previous = link, link = entry_at(shelf, link)->next) {
        const struct ppaml_shelf_entry *entry = entry_at(shelf, link);
        newer -= entry->chunk.cost;
        if (least && (newer < shelf->room / 2 || !(least->worth > 0)))
            break;
        if (!entry->is_being_written && (!least || entry->chunk.worth < least->worth)) {
            least = &entry->chunk;
            before_least = previous;
        }
    }
    if (least)
        remove_after(shelf, before_least);
    return least != NULL;
}

static bool make_room(struct ppaml_shelf *shelf, uint64_t cost)
{
    if (cost > shelf->room || shelf->refusal)
        return false;
    while (shelf->used > shelf->room - cost)
        if (!evict(shelf, cost))
            return false;
    if (shelf->budget && shelf->used + cost > shelf->allowance.promised)
        shelf->refusal = ppaml_budget_promise(shelf->budget, &shelf->allowance, shelf->used + cost);
    return !shelf->refusal;
}

/* Gives its link, or 0. */
static uint32_t take_entry(struct ppaml_shelf *shelf, struct ppaml_chunk chunk)
{
    if (!make_room(shelf, chunk.cost))
        return 0;
    uint32_t link = shelf->first_free;
    if (link)
        shelf->first_free = entry_at(shelf, link)->next;
    else if (PPAML_PAGES_RESERVE(&shelf->entries, shelf->entries.count + 1))
        link = (uint32_t)++shelf->entries.count;
    else
        return 0;
    if (shelf->budget)
        chunk.slot = link - 1;
    *entry_at(shelf, link) = (struct ppaml_shelf_entry){chunk, 0, true, shelf->budget != NULL};
    append(shelf, link);
    shelf->used += chunk.cost;
    return link;
}

static int64_t put_in_memory(struct ppaml_shelf *shelf, struct ppaml_chunk chunk,
                             const uint8_t *bytes)
{
    if (bytes && (chunk.bytes = malloc(chunk.header.size + 1)))
        memcpy(chunk.bytes, bytes, chunk.header.size);
    uint32_t link = bytes && !chunk.bytes ? 0 : take_entry(shelf, chunk);
    if (!link)
        free(chunk.bytes);
    return (int64_t)link - 1;
}

int64_t ppaml_shelf_put(struct ppaml_shelf *shelf, struct ppaml_chunk chunk, const uint8_t *bytes)
{
    if (!shelf->budget)
        return put_in_memory(shelf, chunk, bytes);
    chunk.header.crc = ppaml_checksum(&chunk.header, sizeof chunk.header, bytes, chunk.header.size);
    ppaml_shelf_lock(shelf);
    uint32_t link = take_entry(shelf, chunk);
    ppaml_shelf_unlock(shelf);
    if (!link)
        return -1;
    /* A reader takes a slot that was not written whole for a chunk that has gone. */
    struct iovec parts[] = {{&chunk.header, sizeof chunk.header},
                            {(void *)bytes, chunk.header.size}};
    int status = ppaml_write_at(shelf->path, O_CREAT, (off_t)(link - 1) * shelf->slot_bytes, parts,
                                PPAML_LENGTH(parts));
    ppaml_shelf_lock(shelf);
    entry_at(shelf, link)->is_being_written = false;
    if (status == -ENOSPC || status == -EDQUOT || status == -EFBIG)
        shelf->refusal = -status;
    ppaml_shelf_unlock(shelf);
    return status ? -1 : (int64_t)link - 1;
}

void ppaml_shelf_disown(struct ppaml_shelf *shelf, struct ppaml_chunk *chunk)
{
    shelf->used -= chunk->cost;
    chunk->cost = 0;
}

static int earlier_first(const void *left, const void *right, void *shelf)
{
    const struct ppaml_chunk *a = &entry_at(shelf, *(const uint32_t *)left)->chunk;
    const struct ppaml_chunk *b = &entry_at(shelf, *(const uint32_t *)right)->chunk;
    return (a->last_ns > b->last_ns) - (a->last_ns < b->last_ns);
}

void ppaml_shelf_trim(struct ppaml_shelf *shelf, uint64_t room)
{
    /* Nothing has gone yet, so every entry is in use. */
    size_t count = shelf->entries.count;
    uint32_t *links = calloc(count + 1, sizeof *links);
    if (links) {
        for (uint32_t i = 0; i < count; i++)
            links[i] = i + 1;
        qsort_r(links, count, sizeof *links, earlier_first, shelf);
        shelf->oldest = shelf->newest = 0;
        for (size_t i = 0; i < count; i++)
            append(shelf, links[i]);
    }
    free(links);
    for (shelf->room = room; shelf->used > room && evict(shelf, 0);)
        continue;
}

bool ppaml_chunk_read(int fd, uint32_t slot_bytes, const struct ppaml_chunk *chunk, uint8_t *bytes)
{
    struct ppaml_chunk_header header;
    struct iovec parts[] = {{&header, sizeof header}, {bytes, bytes ? chunk->header.size : 0}};
    return preadv(fd, parts, PPAML_LENGTH(parts), (off_t)chunk->slot * slot_bytes) ==
               (ssize_t)(sizeof header + parts[1].iov_len) &&
           header.lane == chunk->header.lane && header.first_serial == chunk->header.first_serial &&
           header.size == chunk->header.size &&
           (!bytes || header.crc == ppaml_checksum(&header, sizeof header, bytes, header.size));
}

bool ppaml_slot_is_empty(int fd, uint32_t slot_bytes, uint32_t slot)
{
    struct ppaml_chunk_header header;
    return pread(fd, &header, sizeof header, (off_t)slot * slot_bytes) != sizeof header ||
           !header.events;
}
