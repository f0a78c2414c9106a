#include "spool/run/folder.h"

#include "base/file.h"
#include "base/launcher.h"
#include "base/trace_names.h"
#include "spool/format/files.h"
#include "spool/run/mapping.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const archive_names[] = {PPAML_TRACE_NAME, PPAML_TRACE_NAME ".def",
                                            PPAML_TRACE_SUMMARY, PPAML_TRACE_MARKERS,
                                            PPAML_TRACE_ANCHOR};

bool ppaml_folder_has(const char *folder, const char *name)
{
    PPAML_PATH(path, folder, name);
    return access(path, F_OK) == 0;
}

/* False too if the folder cannot be listed. */
static bool holds_only(const char *folder, bool (*is_allowed)(const char *path, const char *name))
{
    DIR *listing = opendir(folder);
    bool only = listing != NULL;
    for (struct dirent *entry; only && (entry = readdir(listing));) {
        PPAML_PATH(path, folder, entry->d_name);
        only = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
               is_allowed(path, entry->d_name);
    }
    if (listing)
        closedir(listing);
    return only;
}

/* NFS renames a file that is removed while open, as a lock's are, to .nfsNUMBER for a moment. */
static bool is_lock(const char *path, const char *name)
{
    (void)path;
    return fnmatch(PPAML_LOCK_FILE "*", name, 0) == 0 || fnmatch(".nfs[0-9a-f]*", name, 0) == 0;
}

static bool is_archive_part(const char *path, const char *name)
{
    for (size_t i = 0; i < PPAML_LENGTH(archive_names); i++)
        if (strcmp(name, archive_names[i]) == 0)
            return true;
    /* NFS keeps a spent spool while some process has one of its files mapped. */
    return is_lock(path, name) || strcmp(name, PPAML_SPOOL_SPENT) == 0;
}

static bool is_location_file(const char *path, const char *name)
{
    struct stat file;
    const char *suffix = name + strspn(name, "0123456789");
    return suffix > name && (strcmp(suffix, ".evt") == 0 || strcmp(suffix, ".def") == 0) &&
           lstat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static bool anchor_has_text(const char *folder, const char *text)
{
    PPAML_PATH(path, folder, PPAML_TRACE_ANCHOR);
    char *anchor;
    size_t size;
    if (ppaml_file_read(path, PPAML_BUFFER_BYTES_MAX, &anchor, &size))
        return false;
    bool has = memmem(anchor, size, text, strlen(text) + 1) != NULL;
    free(anchor);
    return has;
}

static bool has_our_anchor(const char *folder)
{
    return anchor_has_text(folder, PPAML_ANCHOR_FORMAT);
}

bool ppaml_folder_is_of_job(const char *folder, const char *job)
{
    return ppaml_is_job_name(job) && anchor_has_text(folder, job);
}

/* As `ppaml-trace record --repeat` leaves them. */
static bool is_finished_repeat(const char *path, const char *name)
{
    return is_lock(path, name) || (fnmatch("run-[0-9]*", name, 0) == 0 && has_our_anchor(path) &&
                                   ppaml_folder_is_only_archive(path));
}

enum ppaml_folder_kind ppaml_folder_kind(const char *folder)
{
    struct stat file;
    if (lstat(folder, &file) != 0 || holds_only(folder, is_lock))
        return PPAML_FOLDER_FREE;
    /* A copy may have lost the empty folder of live members, and a crash the label's text. */
    struct ppaml_run_label label;
    if (ppaml_run_label_read(&label, folder) == 0 ||
        (ppaml_folder_has(folder, PPAML_LIVE_FOLDER) && ppaml_folder_has(folder, PPAML_LOCK_FILE)))
        return PPAML_FOLDER_RUN;
    return has_our_anchor(folder) || holds_only(folder, is_finished_repeat) ? PPAML_FOLDER_FINISHED
                                                                            : PPAML_FOLDER_FOREIGN;
}

/* Whether what bears the archive's names, if anything, is ours. */
static bool may_replace_archive(const char *folder)
{
    struct stat file;
    PPAML_PATH(locations, folder, PPAML_TRACE_NAME);
    return (!ppaml_folder_has(folder, PPAML_TRACE_ANCHOR) || has_our_anchor(folder)) &&
           (lstat(locations, &file) != 0 ||
            (S_ISDIR(file.st_mode) && holds_only(locations, is_location_file)));
}

bool ppaml_folder_is_only_archive(const char *folder)
{
    struct stat file;
    if (lstat(folder, &file) != 0 || !S_ISDIR(file.st_mode))
        return false;
    if (!has_our_anchor(folder))
        return !holds_only(folder, is_lock) && holds_only(folder, is_finished_repeat);
    return holds_only(folder, is_archive_part) && may_replace_archive(folder);
}

int ppaml_folder_remove_archive(const char *folder)
{
    int status = may_replace_archive(folder) ? 0 : -EEXIST;
    for (size_t i = 0; i < PPAML_LENGTH(archive_names) && !status; i++) {
        PPAML_PATH(path, folder, archive_names[i]);
        status = ppaml_folder_remove(path);
    }
    return status;
}

int ppaml_run_label_read(struct ppaml_run_label *label, const char *folder)
{
    enum {
        RANKS_MAX = 1 << 24
    };
    PPAML_PATH(path, folder, PPAML_RUN_FILE);
    char text[sizeof *label + 64];
    ssize_t size = ppaml_file_start(path, text, sizeof text);
    if (size < 0)
        return (int)size;
    int status = strncmp(text, PPAML_RUN_MAGIC, strlen(PPAML_RUN_MAGIC)) == 0 ? 0 : -EINVAL;
    if (!status) {
        char *at = text + strlen(PPAML_RUN_MAGIC);
        label->version = (int)strtol(at, &at, 10);
        unsigned long ranks = strtoul(at, &at, 10);
        label->ranks = ranks <= RANKS_MAX ? (int)ranks : 0;
        snprintf(label->id, sizeof label->id, "%s", at + (*at == '\n'));
    }
    return status;
}

int ppaml_run_label_write(const struct ppaml_run_label *label, const char *folder)
{
    PPAML_PATH(path, folder, PPAML_RUN_FILE);
    char text[sizeof *label + 64];
    int length = snprintf(text, sizeof text, PPAML_RUN_MAGIC "%d\n%d\n%s", label->version,
                          label->ranks, label->id);
    struct iovec whole = {text, (size_t)length};
    return ppaml_write_at(path, O_CREAT, 0, &whole, 1);
}

static int make_folder(const char *folder, const char *name)
{
    PPAML_PATH(path, folder, name);
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : -errno;
}

int ppaml_run_restore(const char *folder, const struct ppaml_run_label *label)
{
    struct ppaml_run_label found;
    int status = ppaml_run_label_read(&found, folder);
    if (status == -ENOENT && !ppaml_folder_has(folder, PPAML_TRACE_ANCHOR))
        status = make_folder(folder, "")
                     ?: make_folder(folder, PPAML_SPOOL) ?: ppaml_run_label_write(label, folder);
    else if (!status && strcmp(found.id, label->id) != 0)
        status = -ENOENT;
    return status ?: make_folder(folder, PPAML_LIVE_FOLDER);
}
