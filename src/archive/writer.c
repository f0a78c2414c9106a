#include "archive/writer.h"

#include "base/error.h"
#include "base/file.h"
#include "base/trace_names.h"
#include "evt/format.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = OTF2_CHUNK_SIZE_MIN,
    DEFINITION_BYTES_PER_LOCATION = 10,
    /* libotf2 gathers this much for each write, and frees its buffer twice if one fails. */
    WRITE_BYTES = 4 * 1024 * 1024,
};

/* One chunk, used over and over. */
struct chunk {
    uint64_t size, flushed;
    bool in_use;
    _Alignas(16) char bytes[];
};

/* libotf2 calls back on the thread that called it, and each thread writes one file at a time. */
static PPAML_THREAD_LOCAL struct {
    struct chunk *chunk;
    int failure;  /* the first errno */
    bool refused; /* it was ours, and libotf2 is unharmed */
} mine;

static int errno_of(OTF2_ErrorCode code)
{
    static const struct {
        OTF2_ErrorCode code;
        int errnum;
    } known[] = {{OTF2_ERROR_ENOSPC, ENOSPC},
                 {OTF2_ERROR_EDQUOT, EDQUOT},
                 {OTF2_ERROR_EFBIG, EFBIG},
                 {OTF2_ERROR_EMFILE, EMFILE},
                 {OTF2_ERROR_ENFILE, ENFILE},
                 {OTF2_ERROR_EACCES, EACCES},
                 {OTF2_ERROR_EROFS, EROFS},
                 {OTF2_ERROR_ENOENT, ENOENT},
                 {OTF2_ERROR_ENOMEM, ENOMEM},
                 {OTF2_ERROR_MEM_FAULT, ENOMEM},
                 {OTF2_ERROR_MEM_ALLOC_FAILED, ENOMEM}};
    for (size_t i = 0; i < PPAML_LENGTH(known); i++)
        if (known[i].code == code)
            return known[i].errnum;
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? errno : EIO;
}

static void note(OTF2_ErrorCode code)
{
    if (code > OTF2_SUCCESS && !mine.failure)
        mine.failure = errno_of(code);
}

static OTF2_ErrorCode on_error(void *data, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    note(code);
    return code;
}

/* The callback is one for the whole process, so it is ours only while some writer is open. */
static void count_writers(int change)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static int writers;
    static OTF2_ErrorCallback theirs;
    pthread_mutex_lock(&mutex);
    if (writers == 0)
        theirs = OTF2_Error_RegisterCallback(on_error, NULL);
    if ((writers += change) == 0)
        OTF2_Error_RegisterCallback(theirs, NULL);
    pthread_mutex_unlock(&mutex);
}

static void *lend_chunk(void *writer, OTF2_FileType type, OTF2_LocationRef location, void **slot,
                        uint64_t size)
{
    (void)writer, (void)type, (void)location;
    struct chunk *chunk = *slot;
    if (!chunk && (chunk = malloc(sizeof *chunk + size)))
        *chunk = (struct chunk){.size = size};
    mine.chunk = *slot = chunk;
    if (!chunk || chunk->in_use)
        return NULL; /* libotf2 flushes, and asks again */
    chunk->in_use = true;
    return chunk->bytes;
}

static void take_chunk_back(void *writer, OTF2_FileType type, OTF2_LocationRef location,
                            void **slot, bool final)
{
    (void)writer, (void)type, (void)location;
    struct chunk *chunk = *slot;
    if (final) {
        free(chunk);
        mine.chunk = *slot = NULL;
    } else if (chunk) {
        chunk->in_use = false;
    }
}

/* Makes sure that the next write, which ends at `end`, will succeed. Gives 0 or an errno. */
static int claim_space(const char *path, uint64_t end)
{
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && end > file_size.rlim_cur)
        return EFBIG;
    int failure = 0, fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0) {
        off_t start = (off_t)(end - WRITE_BYTES);
        if (TEMP_FAILURE_RETRY(fallocate(fd, FALLOC_FL_KEEP_SIZE, start, WRITE_BYTES)) != 0)
            failure = errno;
        close(fd);
        if (!failure || failure == ENOSPC || failure == EDQUOT || failure == EFBIG)
            return failure;
    }
    struct statvfs disk;
    bool full = statvfs(path, &disk) == 0 && disk.f_blocks &&
                (uint64_t)disk.f_bavail * disk.f_frsize < WRITE_BYTES;
    return full ? ENOSPC : 0;
}

static OTF2_FlushType before_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)location, (void)caller, (void) final;
    const struct ppaml_writer *writer = context;
    struct chunk *chunk = mine.chunk;
    if (!mine.failure && chunk && (chunk->flushed += chunk->size) % WRITE_BYTES < chunk->size) {
        PPAML_PATH(path, writer->folder,
                   type == OTF2_FILETYPE_MARKER ? PPAML_TRACE_MARKERS : PPAML_TRACE_NAME ".def");
        mine.failure = claim_space(path, chunk->flushed - chunk->flushed % WRITE_BYTES);
        mine.refused = mine.failure != 0;
    }
    return mine.failure ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

int ppaml_writer_status(const struct ppaml_writer *writer)
{
    return mine.failure ? ppaml_fail_path(mine.failure, "write the archive in", writer->folder) : 0;
}

int ppaml_writer_open(struct ppaml_writer *writer, const char *folder, uint64_t locations)
{
    static const OTF2_FlushCallbacks flushing = {before_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    *writer = (struct ppaml_writer){.folder = folder};
    mine.failure = mine.refused = 0;
    count_writers(+1);
    uint64_t definition_chunk = roundup(DEFINITION_BYTES_PER_LOCATION * locations + 1, CHUNK_BYTES);
    writer->archive = OTF2_Archive_Open(
        folder, PPAML_TRACE_NAME, OTF2_FILEMODE_WRITE, PPAML_EVT_CHUNK_BYTES,
        MIN(definition_chunk, OTF2_CHUNK_SIZE_MAX), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    note(writer->archive ? OTF2_SUCCESS : OTF2_ERROR_MEM_FAULT);
    if (writer->archive) {
        note(OTF2_Archive_SetFlushCallbacks(writer->archive, &flushing, writer));
        note(OTF2_Archive_SetMemoryCallbacks(writer->archive, &memory, writer));
        note(OTF2_Archive_SetSerialCollectiveCallbacks(writer->archive));
    }
    return ppaml_writer_status(writer);
}

int ppaml_writer_close(struct ppaml_writer *writer)
{
    if (writer->archive && !writer->unsafe)
        note(OTF2_Archive_Close(writer->archive));
    writer->archive = NULL;
    count_writers(-1);
    return ppaml_writer_status(writer);
}

static bool is_safe_to_close(struct ppaml_writer *writer)
{
    bool harmed = mine.failure && !mine.refused;
    if (harmed)
        writer->unsafe = true;
    return !harmed;
}

int ppaml_writer_close_definitions(struct ppaml_writer *writer, OTF2_GlobalDefWriter *definitions)
{
    if (is_safe_to_close(writer))
        note(OTF2_Archive_CloseGlobalDefWriter(writer->archive, definitions));
    return ppaml_writer_status(writer);
}

int ppaml_writer_close_markers(struct ppaml_writer *writer, OTF2_MarkerWriter *markers)
{
    if (is_safe_to_close(writer))
        note(OTF2_Archive_CloseMarkerWriter(writer->archive, markers));
    return ppaml_writer_status(writer);
}
