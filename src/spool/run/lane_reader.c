#include "spool/run/lane_reader.h"

#include "base/array.h"
#include "base/error.h"
#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const suffixes[PPAML_LANE_FILES] = {PPAML_BUFFER_SUFFIX, PPAML_BLOCKS_SUFFIX};

#define LANE_PATH(path, extent, file)       \
    char path[strlen((extent)->stem) + 32]; \
    sprintf(path, "%s.%u%s", (extent)->stem, (extent)->number, suffixes[file])

void ppaml_lane_remove_spent(const struct ppaml_lane_extent *extent, const char *folder)
{
    LANE_PATH(original, extent, PPAML_LANE_BLOCKS);
    PPAML_PATH(spent, folder, PPAML_SPOOL_SPENT);
    PPAML_PATH(path, spent, strrchr(original, '/') + 1);
    unlink(path);
}

/* Gives a descriptor, or a negative errno. */
static int open_file(const struct ppaml_lane_extent *extent, enum ppaml_lane_file file)
{
    if (extent->pins[file] >= 0)
        return extent->pins[file];
    LANE_PATH(path, extent, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

static void close_file(const struct ppaml_lane_extent *extent, enum ppaml_lane_file file, int fd)
{
    if (fd >= 0 && fd != extent->pins[file])
        close(fd);
}

static int fail_to_read(const struct ppaml_lane_extent *extent, enum ppaml_lane_file file,
                        int errnum)
{
    LANE_PATH(path, extent, file);
    return ppaml_fail_path(errnum, "read", path);
}

/* A buffer is mapped, not read, so that its state can be loaded in one piece. */
struct buffer_view {
    struct ppaml_buffer_header *header;
    size_t size;
    const char *problem;
    bool blank; /* its writer was killed while making it */
};

static int view_buffer(struct buffer_view *view, const struct ppaml_lane_extent *extent)
{
    *view = (struct buffer_view){.problem = "is missing", .blank = true};
    int fd = open_file(extent, PPAML_LANE_BUFFER);
    if (fd < 0)
        return fd == -ENOENT ? 0 : fail_to_read(extent, PPAML_LANE_BUFFER, -fd);
    struct stat file;
    int status = fstat(fd, &file) == 0 ? 0 : -errno;
    if (!status && file.st_size > 0) {
        view->size = (size_t)file.st_size;
        void *address = mmap(NULL, view->size, PROT_READ, MAP_SHARED, fd, 0);
        if (address == MAP_FAILED)
            status = -errno;
        else
            view->header = address;
    }
    close_file(extent, PPAML_LANE_BUFFER, fd);
    if (status)
        return fail_to_read(extent, PPAML_LANE_BUFFER, -status);
    view->problem = "is cut short";
    if (view->header) {
        view->blank = !view->header->stamp.magic[0] && !atomic_load(&view->header->state);
        view->problem = ppaml_stamp_problem(&view->header->stamp, view->size, PPAML_BUFFER_MAGIC,
                                            offsetof(struct ppaml_buffer_header, folding));
    }
    return 0;
}

static void close_view(struct buffer_view *view)
{
    if (view->header)
        munmap(view->header, view->size);
}

static bool has_slots(const struct buffer_view *view)
{
    return view->header && !view->problem &&
           view->size ==
               PPAML_BUFFER_BYTES + PPAML_THROTTLE_SLOTS * sizeof(struct ppaml_throttle_slot);
}

int ppaml_lane_read_throttled(const struct ppaml_lane_extent *extent,
                              bool (*take)(void *context, const struct ppaml_throttle_slot *slot),
                              void *context)
{
    struct buffer_view view = {0};
    int status = extent->throttles ? view_buffer(&view, extent) : 0;
    for (size_t i = 0; i < PPAML_THROTTLE_SLOTS && !status && has_slots(&view); i++) {
        const struct ppaml_throttle_slot *slots =
            (void *)((char *)view.header + PPAML_BUFFER_BYTES);
        if (slots[i].calls && !take(context, &slots[i]))
            status = ppaml_fail_memory();
    }
    close_view(&view);
    return status;
}

int ppaml_lane_measure(struct ppaml_lane_extent *extent, const char *stem, uint32_t number)
{
    *extent = (struct ppaml_lane_extent){.stem = stem, .number = number, .pins = {-1, -1}};
    struct buffer_view view;
    int status = view_buffer(&view, extent);
    if (status)
        return status;
    extent->buffer_problem = view.problem;
    extent->throttles = has_slots(&view);
    if (view.header && !view.problem) {
        extent->version = view.header->stamp.version;
        extent->state = atomic_load_explicit(&view.header->state, memory_order_acquire);
        extent->dropped = view.header->dropped;
        extent->paused_calls = view.header->paused_calls;
        extent->deep_calls = view.header->deep_calls;
        extent->latest = view.header->latest;
        if (view.header->stamp.header_bytes >= sizeof *view.header)
            extent->folding = view.header->folding;
        /* A damaged one must read as past the file's end, and not as a negative offset. */
        extent->folding.log_start = MIN(extent->folding.log_start, INT64_MAX / 2);
        extent->bytes = ppaml_state_used(extent->state);
        size_t next = view.header->stamp.header_bytes + extent->bytes;
        extent->beginning =
            next < view.size && ((const uint8_t *)view.header)[next] == PPAML_CODE_THREAD_BEGIN;
    }
    close_view(&view);

    struct stat blocks;
    LANE_PATH(path, extent, PPAML_LANE_BLOCKS);
    if (stat(path, &blocks) == 0)
        extent->bytes += (uint64_t)blocks.st_size;
    return view.blank && !extent->bytes ? -ENOENT : 0;
}

void ppaml_lane_measure_again(struct ppaml_lane_extent *extent)
{
    struct buffer_view view;
    if (view_buffer(&view, extent) == 0 && view.header && !view.problem)
        extent->state = atomic_load_explicit(&view.header->state, memory_order_acquire);
    close_view(&view);
}

/* Replaces *bytes if the file is sound and holds more blocks than `header` says. */
static int read_ledger_file(const char *path, struct ppaml_ledger_header *header, uint8_t **bytes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? 0 : ppaml_fail_path(errno, "read", path);
    struct ppaml_ledger_header found;
    struct stat file;
    bool is_newer = read(fd, &found, sizeof found) == sizeof found &&
                    found.next_block > header->next_block && fstat(fd, &file) == 0 &&
                    found.size <= (uint64_t)file.st_size;
    uint8_t *fold = is_newer ? malloc(found.size + 1) : NULL;
    bool is_sound = fold && read(fd, fold, found.size) == (ssize_t)found.size &&
                    found.crc == ppaml_checksum(&found, sizeof found, fold, found.size);
    close(fd);
    bool lacks_memory = is_newer && !fold;
    free(is_sound ? *bytes : fold);
    if (is_sound) {
        *header = found;
        *bytes = fold;
    }
    return lacks_memory ? ppaml_fail_memory() : 0;
}

int ppaml_lane_read_ledger(const struct ppaml_lane_extent *extent, uint32_t blocks,
                           struct ppaml_ledger_header *header, uint8_t **bytes)
{
    char path[strlen(extent->stem) + 32];
    *header = (struct ppaml_ledger_header){.next_block = blocks};
    *bytes = NULL;
    int status = 0;
    for (unsigned turn = 0; turn < 2 && !status; turn++) {
        sprintf(path, "%s.%u%s", extent->stem, extent->number, PPAML_LEDGER_SUFFIX(turn));
        status = read_ledger_file(path, header, bytes);
    }
    if (status)
        free(*bytes);
    return status;
}

void ppaml_lane_pin(struct ppaml_lane_extent *extent)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    for (enum ppaml_lane_file file = 0; file < PPAML_LANE_FILES; file++) {
        int fd = open_file(extent, file);
        if (fd >= 0 && (rlim_t)fd < descriptors.rlim_cur / 2)
            extent->pins[file] = fd;
        close_file(extent, file, fd);
    }
}

void ppaml_lane_unpin(struct ppaml_lane_extent *extent)
{
    for (enum ppaml_lane_file file = 0; file < PPAML_LANE_FILES; file++)
        if (extent->pins[file] >= 0)
            close(extent->pins[file]);
}

uint64_t ppaml_lanes_end(const char *stem)
{
    const char *name = basename(stem);
    size_t length = strlen(name);
    DIR *spool = opendir(strndupa(stem, (size_t)(name - stem)));
    if (!spool)
        return 0;
    uint64_t end = 0;
    for (struct dirent *entry; (entry = readdir(spool));) {
        if (strncmp(entry->d_name, name, length) == 0 && entry->d_name[length] == '.') {
            uint64_t number = strtoull(entry->d_name + length + 1, NULL, 10);
            end = MAX(end, number + 1);
        }
    }
    closedir(spool);
    return end;
}

void ppaml_lane_reader_open(struct ppaml_lane_reader *reader,
                            const struct ppaml_lane_extent *extent)
{
    *reader = (struct ppaml_lane_reader){.extent = extent, .blocks_fd = -1};
}

/* In version 1, no block can be decoded without those before it. */
static bool blocks_stand_alone(const struct ppaml_lane_extent *extent)
{
    return extent->version > 1;
}

void ppaml_lane_reader_skip_to_end(struct ppaml_lane_reader *reader)
{
    if (blocks_stand_alone(reader->extent))
        reader->next_block = ppaml_state_blocks(reader->extent->state);
    reader->offset = reader->extent->folding.log_start;
}

static void note_damage(struct ppaml_lane_reader *reader, enum ppaml_lane_file file,
                        const char *damage)
{
    if (!reader->damage[0])
        snprintf(reader->damage, sizeof reader->damage, "%.100s.%u%s %s",
                 basename(reader->extent->stem), reader->extent->number, suffixes[file], damage);
}

static int stop_at(struct ppaml_lane_reader *reader, enum ppaml_lane_file file, const char *damage)
{
    note_damage(reader, file, damage);
    reader->was_stopped = true;
    return 0;
}

static int make_space(struct ppaml_lane_reader *reader, size_t size)
{
    size_t wanted = size + PPAML_STEP_BYTES_MAX;
    if (wanted > reader->capacity)
        reader->records = ppaml_array_grow(reader->records, &reader->capacity, wanted, 1);
    reader->size = size;
    return wanted > reader->capacity ? ppaml_fail_memory() : 0;
}

/* These give 1 if all of it was there. */
static int read_exactly(struct ppaml_lane_reader *reader, void *bytes, size_t size)
{
    for (ssize_t got; size; size -= (size_t)got, bytes = (char *)bytes + got) {
        got = TEMP_FAILURE_RETRY(pread(reader->blocks_fd, bytes, size, (off_t)reader->offset));
        if (got < 0)
            return fail_to_read(reader->extent, PPAML_LANE_BLOCKS, errno);
        if (got == 0)
            return stop_at(reader, PPAML_LANE_BLOCKS, "is cut short");
        reader->offset += (uint64_t)got;
    }
    return 1;
}

/* Gives false if the file is missing, or fails to open. */
static bool open_blocks(struct ppaml_lane_reader *reader)
{
    if (reader->blocks_fd < 0)
        reader->blocks_fd = open_file(reader->extent, PPAML_LANE_BLOCKS);
    return reader->blocks_fd >= 0;
}

static int read_header(struct ppaml_lane_reader *reader, struct ppaml_block_header *block)
{
    if (!open_blocks(reader))
        return reader->blocks_fd == -ENOENT
                   ? stop_at(reader, PPAML_LANE_BLOCKS, "is missing")
                   : fail_to_read(reader->extent, PPAML_LANE_BLOCKS, -reader->blocks_fd);
    int status = read_exactly(reader, block, sizeof *block);
    return status > 0 && block->size > PPAML_BUFFER_BYTES_MAX
               ? stop_at(reader, PPAML_LANE_BLOCKS, "has a corrupt block")
               : status;
}

static int read_block(struct ppaml_lane_reader *reader, uint32_t number)
{
    struct ppaml_block_header block = {0};
    int status;
    while ((status = read_header(reader, &block)) > 0 && block.number < number &&
           !reader->records_were_given)
        reader->offset += block.size; /* after a skip to the end */
    if (status <= 0 || (status = make_space(reader, block.size)) ||
        (status = read_exactly(reader, reader->records, block.size)) <= 0)
        return status;
    if (block.number != number ||
        block.crc != ppaml_checksum(&block, sizeof block, reader->records, block.size))
        return stop_at(reader, PPAML_LANE_BLOCKS, "has a corrupt block");
    return 1;
}

/* After a clean-up, the file of blocks is missing or begins with a later one. */
static void pass_over_lost_blocks(struct ppaml_lane_reader *reader)
{
    uint32_t blocks = ppaml_state_blocks(reader->extent->state);
    struct ppaml_block_header first = {.number = blocks};
    if (open_blocks(reader) ? pread(reader->blocks_fd, &first, sizeof first, 0) != sizeof first
                            : reader->blocks_fd != -ENOENT)
        return;
    if (first.number && first.number <= blocks) {
        note_damage(reader, PPAML_LANE_BLOCKS,
                    reader->blocks_fd < 0 ? "is missing" : "lacks its earliest blocks");
        reader->next_block = first.number;
    }
}

/* ThreadSanitizer knows no fences, and cannot see this race anyway: the writer's mapping of the
 * buffer is at another address. */
static void finish_loads(void)
{
#ifndef __SANITIZE_THREAD__
    atomic_thread_fence(memory_order_acquire);
#endif
}

static int read_buffer(struct ppaml_lane_reader *reader, uint32_t number)
{
    struct buffer_view view;
    size_t used = ppaml_state_used(reader->extent->state);
    int status = make_space(reader, used);
    if (status || (status = view_buffer(&view, reader->extent)))
        return status;
    if (!view.problem && view.size < view.header->stamp.header_bytes + used)
        view.problem = "is cut short";
    bool reused = false;
    if (view.header && !view.problem) {
        memcpy(reader->records, (const char *)view.header + view.header->stamp.header_bytes, used);
        finish_loads();
        reused = ppaml_state_blocks(atomic_load(&view.header->state)) != number;
    }
    close_view(&view);
    if (view.problem)
        return stop_at(reader, PPAML_LANE_BUFFER, view.problem);
    if (!reused)
        return 1;
    /* The writer has moved on, so what we wanted is now the start of a block. */
    status = read_block(reader, number);
    reader->size = used < reader->size ? used : reader->size;
    return status;
}

static int read_next(struct ppaml_lane_reader *reader)
{
    const struct ppaml_lane_extent *extent = reader->extent;
    uint32_t number = reader->next_block++, blocks = ppaml_state_blocks(extent->state);
    if (extent->buffer_problem) {
        note_damage(reader, PPAML_LANE_BUFFER, extent->buffer_problem);
        return read_block(reader, number);
    }
    return number < blocks    ? read_block(reader, number)
           : number == blocks ? read_buffer(reader, number)
                              : 0;
}

int ppaml_lane_reader_next(struct ppaml_lane_reader *reader)
{
    const struct ppaml_lane_extent *extent = reader->extent;
    if (!reader->next_block && ppaml_state_blocks(extent->state) && blocks_stand_alone(extent))
        pass_over_lost_blocks(reader);
    int status = read_next(reader);
    reader->records_were_given = true;
    return status;
}

void ppaml_lane_reader_close(struct ppaml_lane_reader *reader)
{
    close_file(reader->extent, PPAML_LANE_BLOCKS, reader->blocks_fd);
    free(reader->records);
}
