#include "spool/run/lane_reader.h"

#include "base/array.h"
#include "base/error.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static void lane_path(char path[PATH_MAX], const char *stem, uint32_t number, const char *suffix)
{
    snprintf(path, PATH_MAX, "%s.%u%s", stem, number, suffix);
}

/* A buffer is mapped, not read, so that its state can be loaded in one piece. */
struct buffer_view {
    struct ppaml_buffer_header *header;
    size_t size;
    const char *problem;
    bool blank; /* its writer was killed while making it */
};

static int view_buffer(struct buffer_view *view, const char *path)
{
    *view = (struct buffer_view){.problem = "is missing", .blank = true};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? 0 : ppaml_fail_path(errno, "read", path);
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
    close(fd);
    if (status)
        return ppaml_fail_path(-status, "read", path);
    view->problem = "is cut short";
    if (view->header) {
        view->blank = !view->header->stamp.magic[0] && !atomic_load(&view->header->state);
        view->problem = ppaml_stamp_problem(&view->header->stamp, view->size, PPAML_BUFFER_MAGIC,
                                            sizeof *view->header);
    }
    return 0;
}

static void close_view(struct buffer_view *view)
{
    if (view->header)
        munmap(view->header, view->size);
}

int ppaml_lane_measure(struct ppaml_lane_extent *extent, const char *stem, uint32_t number)
{
    char path[PATH_MAX];
    struct buffer_view view;
    lane_path(path, stem, number, PPAML_BUFFER_SUFFIX);
    int status = view_buffer(&view, path);
    if (status)
        return status;
    *extent = (struct ppaml_lane_extent){.number = number, .buffer_problem = view.problem};
    if (view.header && !view.problem) {
        extent->state = atomic_load_explicit(&view.header->state, memory_order_acquire);
        extent->dropped = view.header->dropped;
        extent->paused_calls = view.header->paused_calls;
        extent->deep_calls = view.header->deep_calls;
        extent->latest = view.header->latest;
        extent->bytes = ppaml_state_used(extent->state);
        extent->beginning = sizeof *view.header + extent->bytes < view.size &&
                            view.header->records[extent->bytes] == PPAML_RECORD_THREAD_BEGIN;
    }
    close_view(&view);

    struct stat blocks;
    lane_path(path, stem, number, PPAML_BLOCKS_SUFFIX);
    if (stat(path, &blocks) == 0)
        extent->bytes += (uint64_t)blocks.st_size;
    return view.blank && !extent->bytes ? -ENOENT : 0;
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

void ppaml_lane_reader_open(struct ppaml_lane_reader *reader, const char *stem,
                            const struct ppaml_lane_extent *extent)
{
    *reader = (struct ppaml_lane_reader){.extent = extent, .stem = stem, .blocks_fd = -1};
}

static int stop_at(struct ppaml_lane_reader *reader, const char *suffix, const char *damage)
{
    lane_path(reader->path, reader->stem, reader->extent->number, suffix);
    reader->damage = damage;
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

/* Gives 1 if all of it was there. */
static int read_exactly(struct ppaml_lane_reader *reader, void *bytes, size_t size)
{
    for (ssize_t got; size; size -= (size_t)got, bytes = (char *)bytes + got) {
        got = TEMP_FAILURE_RETRY(read(reader->blocks_fd, bytes, size));
        if (got < 0)
            return ppaml_fail_path(errno, "read", reader->path);
        if (got == 0)
            return stop_at(reader, PPAML_BLOCKS_SUFFIX, "is cut short");
    }
    return 1;
}

static int read_block(struct ppaml_lane_reader *reader, uint32_t number)
{
    if (reader->blocks_fd < 0) {
        lane_path(reader->path, reader->stem, reader->extent->number, PPAML_BLOCKS_SUFFIX);
        reader->blocks_fd = open(reader->path, O_RDONLY | O_CLOEXEC);
        if (reader->blocks_fd < 0)
            return errno == ENOENT ? stop_at(reader, PPAML_BLOCKS_SUFFIX, "is missing")
                                   : ppaml_fail_path(errno, "read", reader->path);
    }
    struct ppaml_block_header block;
    int status = read_exactly(reader, &block, sizeof block);
    if (status <= 0)
        return status;
    if (block.number != number || block.size > PPAML_BUFFER_BYTES_MAX)
        return stop_at(reader, PPAML_BLOCKS_SUFFIX, "has a corrupt block");
    if ((status = make_space(reader, block.size)) ||
        (status = read_exactly(reader, reader->records, block.size)) <= 0)
        return status;
    if (block.crc != ppaml_checksum(&block, sizeof block, reader->records, block.size))
        return stop_at(reader, PPAML_BLOCKS_SUFFIX, "has a corrupt block");
    return 1;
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
    char path[PATH_MAX];
    struct buffer_view view;
    size_t used = ppaml_state_used(reader->extent->state);
    lane_path(path, reader->stem, reader->extent->number, PPAML_BUFFER_SUFFIX);
    int status = make_space(reader, used);
    if (status || (status = view_buffer(&view, path)))
        return status;
    if (!view.problem && view.size < sizeof *view.header + used)
        view.problem = "is cut short";
    bool reused = false;
    if (view.header && !view.problem) {
        memcpy(reader->records, view.header + 1, used);
        finish_loads();
        reused = ppaml_state_blocks(atomic_load(&view.header->state)) != number;
    }
    close_view(&view);
    if (view.problem)
        return stop_at(reader, PPAML_BUFFER_SUFFIX, view.problem);
    if (!reused)
        return 1;
    /* The writer has moved on, so what we wanted is now the start of a block. */
    status = read_block(reader, number);
    reader->size = used < reader->size ? used : reader->size;
    return status;
}

int ppaml_lane_reader_next(struct ppaml_lane_reader *reader)
{
    const struct ppaml_lane_extent *extent = reader->extent;
    uint32_t number = reader->next_block++, blocks = ppaml_state_blocks(extent->state);
    if (extent->buffer_problem) {
        int status = read_block(reader, number);
        return status ? status : stop_at(reader, PPAML_BUFFER_SUFFIX, extent->buffer_problem);
    }
    return number < blocks    ? read_block(reader, number)
           : number == blocks ? read_buffer(reader, number)
                              : 0;
}

void ppaml_lane_reader_close(struct ppaml_lane_reader *reader)
{
    if (reader->blocks_fd >= 0)
        close(reader->blocks_fd);
    free(reader->records);
}
