#include "analysis/otf2/reader.h"

#include "base/error.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Its result becomes that of the call that failed. */
static OTF2_ErrorCode keep_quiet(void *unused, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    return code;
}

void ppaml_reader_catch_errors(void)
{
    OTF2_Error_RegisterCallback(keep_quiet, NULL);
}

/* libotf2 trusts the number of properties, and takes many seconds to clear away four billion. */
static bool properties_fit(FILE *file)
{
    enum {
        BYTE_ORDER_AT = 1,
        BIG_ENDIAN_MARK = 0x23,
        VERSION_AT = 7,
        HEAD_BYTES = 46,
        TEXTS = 3 /* the machine, the creator and a description */
    };
    unsigned char head[HEAD_BYTES];
    if (fread(head, sizeof head, 1, file) != 1)
        return false;
    /* Earlier anchors have no properties, and later ones may be laid out otherwise. */
    if (head[VERSION_AT] < 2 || head[VERSION_AT] > 3)
        return true;
    for (int texts = 0; texts < TEXTS && !feof(file) && !ferror(file);)
        texts += getc(file) == '\0';
    uint32_t count;
    struct stat about;
    if (fread(&count, sizeof count, 1, file) != 1 || fstat(fileno(file), &about) != 0)
        return false;
    count = head[BYTE_ORDER_AT] == BIG_ENDIAN_MARK ? be32toh(count) : le32toh(count);
    return count < about.st_size;
}

int ppaml_anchor_check(const char *anchor)
{
    FILE *file = fopen(anchor, "rbe");
    if (!file)
        return ppaml_fail_path(errno, "read", anchor);
    bool fits = properties_fit(file);
    fclose(file);
    return fits ? 0 : ppaml_fail_damaged(anchor, "is cut short or garbled");
}

int ppaml_reader_open(const char *anchor, OTF2_Reader **reader)
{
    *reader = OTF2_Reader_Open(anchor);
    if (*reader && OTF2_Reader_SetSerialCollectiveCallbacks(*reader) == OTF2_SUCCESS)
        return 0;
    if (*reader)
        OTF2_Reader_Close(*reader);
    return ppaml_fail(EINVAL,
                      "%s is not an OTF2 anchor file that OTF2 " OTF2_VERSION
                      " can read; name a trace's folder or its .otf2 file",
                      anchor);
}

int ppaml_fail_damaged(const char *path, const char *symptom)
{
    return ppaml_fail(EBADMSG, "the trace is damaged: %s %s; copy it again, or record a new one",
                      path, symptom);
}

static int check_ending(struct ppaml_part *part, int descriptor)
{
    struct stat file;
    char tail[3] = "";
    if (fstat(descriptor, &file) != 0)
        return ppaml_fail_path(errno, "read", part->path);
    part->bytes = (uint64_t)file.st_size;
    if (part->bytes >= sizeof tail &&
        pread(descriptor, tail, sizeof tail, file.st_size - (off_t)sizeof tail) < 0)
        return ppaml_fail_path(errno, "read", part->path);
    /* The marks for end of file and end of buffer. Some writers add a newline. */
    return memmem(tail, sizeof tail, "\2\1", 2) ? 0
                                                : ppaml_fail_damaged(part->path, "is cut short");
}

int ppaml_part_find(struct ppaml_part *part, const char *anchor, OTF2_LocationRef location,
                    const char *extension)
{
    int stem = (int)(strlen(anchor) - strlen(".otf2"));
    int length = location == OTF2_UNDEFINED_LOCATION
                     ? snprintf(part->path, PATH_MAX, "%.*s.%s", stem, anchor, extension)
                     : snprintf(part->path, PATH_MAX, "%.*s/%" PRIu64 ".%s", stem, anchor, location,
                                extension);
    part->bytes = 0;
    if (length >= PATH_MAX)
        return ppaml_fail_path(ENAMETOOLONG, "read", anchor);
    int descriptor = open(part->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return ppaml_fail_path(errno, "read", part->path);
    int status = check_ending(part, descriptor);
    close(descriptor);
    return status;
}

int ppaml_part_check(const struct ppaml_part *part, OTF2_ErrorCode code, uint64_t records_so_far)
{
    /* libotf2 allocates whatever a garbled length asks for. */
    if (code == OTF2_ERROR_MEM_FAULT || code == OTF2_ERROR_MEM_ALLOC_FAILED)
        return ppaml_fail(ENOMEM,
                          "out of memory in %s, which may be damaged; copy it again, or raise "
                          "`ulimit -v`",
                          part->path);
    if (code != OTF2_SUCCESS) {
        char symptom[256];
        snprintf(symptom, sizeof symptom, "cannot be read (%s)", OTF2_Error_GetDescription(code));
        return ppaml_fail_damaged(part->path, symptom);
    }
    /* No record is shorter than two bytes. */
    return records_so_far > part->bytes / 2 ? ppaml_fail_damaged(part->path, "is cut short") : 0;
}
