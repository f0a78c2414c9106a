#include "analysis/otf2/anchor.h"

#include "analysis/otf2/reader.h"
#include "analysis/totals.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/trace_names.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_anchor_name(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && strcmp(extension, ".otf2") == 0;
}

/* It follows a record type and the byte order. libotf2 would check too, but leaks when it fails. */
static bool has_signature(const char *path)
{
    char start[8] = "";
    ppaml_file_first_line(path, start, sizeof start);
    return strcmp(start + 2, "OTF2") == 0;
}

/* Such as the folder that `record --repeat` fills, or the one that the program ran in. */
static int refuse_folder(const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    bool found = false;
    char inner[PATH_MAX], anchor[PATH_MAX];
    for (int i = 0; i < count; i++) {
        found = found ||
                (entries[i]->d_name[0] != '.' &&
                 ppaml_path_join(inner, path, entries[i]->d_name) == 0 &&
                 ppaml_path_join(anchor, inner, "traces.otf2") == 0 && access(anchor, F_OK) == 0);
        free(entries[i]);
    }
    free(entries);
    return ppaml_fail(ENOMSG, "%s holds no .otf2 file; name the folder of one trace%s%s", path,
                      found ? ", such as " : "", found ? inner : "");
}

static int find_in_folder(const char *path, char anchor[PATH_MAX])
{
    DIR *folder = opendir(path);
    if (!folder)
        return ppaml_fail_path(errno, "read", path);
    size_t found = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat file;
        if (is_anchor_name(entry->d_name) && fstatat(dirfd(folder), entry->d_name, &file, 0) == 0 &&
            S_ISREG(file.st_mode))
            found += ppaml_path_join(anchor, path, entry->d_name) == 0;
    }
    closedir(folder);
    if (found == 0)
        return refuse_folder(path);
    return found == 1 ? 0 : ppaml_fail(EINVAL, "%s holds several .otf2 files; name one", path);
}

int ppaml_anchor_find(const char *path, char anchor[PATH_MAX])
{
    struct stat file;
    if (stat(path, &file) != 0)
        return ppaml_fail_path(errno, "read", path);
    snprintf(anchor, PATH_MAX, "%s", path);
    int status = S_ISDIR(file.st_mode) ? find_in_folder(path, anchor) : 0;
    if (status)
        return status;
    if (access(anchor, R_OK) != 0)
        return ppaml_fail_path(errno, "read", anchor);
    bool is_file = S_ISDIR(file.st_mode) || S_ISREG(file.st_mode);
    if (!is_file || !is_anchor_name(anchor) || !has_signature(anchor))
        return ppaml_fail(
            EINVAL, "%s is not an OTF2 trace; name a trace's folder or its .otf2 file", anchor);
    return ppaml_anchor_check(anchor);
}

/* Frees libotf2's bytes. */
static char *take_text(char *bytes)
{
    char *text = bytes && *bytes ? ppaml_text_to_utf8(bytes) : NULL;
    free(bytes);
    return text;
}

static char *anchor_property(OTF2_Reader *reader, const char *name)
{
    char *bytes = NULL;
    return OTF2_Reader_GetProperty(reader, name, &bytes) == OTF2_SUCCESS ? take_text(bytes) : NULL;
}

int ppaml_anchor_read(struct ppaml_trace *trace, OTF2_Reader *reader)
{
    char *creator = NULL;
    OTF2_Reader_GetCreator(reader, &creator);
    trace->creator = take_text(creator);
    trace->clock_alignment = anchor_property(reader, PPAML_ANCHOR_ALIGNMENT);
    trace->missing_ranks = anchor_property(reader, PPAML_ANCHOR_MISSING_RANKS);
    trace->damage = anchor_property(reader, PPAML_ANCHOR_DAMAGE);

    char *format = anchor_property(reader, PPAML_ANCHOR_FORMAT);
    char *complete = anchor_property(reader, PPAML_ANCHOR_COMPLETE);
    long version = format ? strtol(format, NULL, 10) : 0;
    trace->ours = version > 0;
    trace->complete = !complete || strcasecmp(complete, "false") != 0;
    trace->totals_complete = trace->complete;
    free(format);
    free(complete);
    if (version > PPAML_TRACE_VERSION)
        return ppaml_fail(ENOTSUP, "%s has format version %ld; read it with a newer ppaml-trace",
                          trace->path, version);
    return 0;
}

int ppaml_anchor_read_summary(struct ppaml_trace *trace, OTF2_Reader *reader)
{
    char *version = anchor_property(reader, PPAML_ANCHOR_SUMMARY), *bytes;
    bool has_summary = version && trace->ours;
    free(version);
    if (!has_summary)
        return 0;
    char path[PATH_MAX + 8];
    size_t size;
    sprintf(path, "%.*s.summary", (int)(strlen(trace->path) - strlen(".otf2")), trace->path);
    int status = ppaml_file_read(path, SIZE_MAX / 2, &bytes, &size);
    if (status)
        return status == -ENOENT ? ppaml_fail_damaged(path, "is missing")
                                 : ppaml_fail_path(-status, "read", path);
    return ppaml_trace_take_summary(trace, bytes, size, path);
}

bool ppaml_anchor_owns_file(const char *anchor_path, const char *path)
{
    char anchor[PATH_MAX], file[PATH_MAX];
    if (!realpath(anchor_path, anchor) || !realpath(path, file))
        return false;
    if (strcmp(anchor, file) == 0)
        return true;
    /* Beside NAME.otf2 are NAME.def and the folder NAME, with each thread's files. */
    size_t stem = strlen(anchor) - strlen(".otf2");
    if (!is_anchor_name(anchor) || strncmp(anchor, file, stem) != 0)
        return false;
    return file[stem] == '/' || strcmp(file + stem, ".def") == 0 ||
           strcmp(file + stem, ".summary") == 0 || strcmp(file + stem, ".marker") == 0;
}
