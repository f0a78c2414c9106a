#include "spool/run/folder.h"

#include "base/file.h"
#include "base/trace_names.h"
#include "spool/format/files.h"
#include "spool/run/mapping.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const archive_names[] = {PPAML_TRACE_NAME, PPAML_TRACE_NAME ".def",
                                            PPAML_TRACE_ANCHOR};

bool ppaml_folder_has(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return ppaml_path_join(path, folder, name) == 0 && access(path, F_OK) == 0;
}

/* False too if the folder cannot be listed. */
static bool holds_only(const char *folder, bool (*is_allowed)(const char *path, const char *name))
{
    DIR *listing = opendir(folder);
    bool only = listing != NULL;
    char path[PATH_MAX];
    for (struct dirent *entry; only && (entry = readdir(listing));)
        only =
            strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            (ppaml_path_join(path, folder, entry->d_name) == 0 && is_allowed(path, entry->d_name));
    if (listing)
        closedir(listing);
    return only;
}

static bool is_lock(const char *path, const char *name)
{
    return (void)path, strcmp(name, PPAML_LOCK_FILE) == 0;
}

static bool is_archive_part(const char *path, const char *name)
{
    for (size_t i = 0; i < PPAML_LENGTH(archive_names); i++)
        if (strcmp(name, archive_names[i]) == 0)
            return true;
    return is_lock(path, name);
}

static bool is_location_file(const char *path, const char *name)
{
    struct stat file;
    const char *suffix = name + strspn(name, "0123456789");
    return suffix > name && (strcmp(suffix, ".evt") == 0 || strcmp(suffix, ".def") == 0) &&
           lstat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static bool has_our_anchor(const char *folder)
{
    char path[PATH_MAX], *anchor;
    size_t size;
    if (ppaml_path_join(path, folder, PPAML_TRACE_ANCHOR) ||
        ppaml_file_read(path, PPAML_BUFFER_BYTES_MAX, &anchor, &size))
        return false;
    bool ours = memmem(anchor, size, PPAML_ANCHOR_FORMAT, sizeof PPAML_ANCHOR_FORMAT) != NULL;
    free(anchor);
    return ours;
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
    char locations[PATH_MAX];
    return (!ppaml_folder_has(folder, PPAML_TRACE_ANCHOR) || has_our_anchor(folder)) &&
           ppaml_path_join(locations, folder, PPAML_TRACE_NAME) == 0 &&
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
    char path[PATH_MAX];
    int status = may_replace_archive(folder) ? 0 : -EEXIST;
    for (size_t i = 0; i < PPAML_LENGTH(archive_names) && !status; i++)
        if (!(status = ppaml_path_join(path, folder, archive_names[i])))
            status = ppaml_folder_remove(path);
    return status;
}

int ppaml_folder_lock(const char *folder)
{
    char path[PATH_MAX];
    int status = ppaml_path_join(path, folder, PPAML_LOCK_FILE);
    while (!status) {
        int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (lock < 0)
            return -errno;
        /* The holder that we waited for may have removed the file, or moved the folder. */
        struct stat locked, current;
        if (TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) != 0 || fstat(lock, &locked) != 0)
            status = errno == ESTALE ? 0 : -errno;
        else if (stat(path, &current) == 0 && current.st_ino == locked.st_ino)
            return lock;
        flock(lock, LOCK_UN);
        close(lock);
    }
    return status;
}

void ppaml_folder_unlock(const char *folder, int lock)
{
    char path[PATH_MAX];
    if (!ppaml_folder_has(folder, PPAML_LIVE_FOLDER) &&
        ppaml_path_join(path, folder, PPAML_LOCK_FILE) == 0)
        unlink(path);
    /* Closing is not enough: a child forked meanwhile has the descriptor too. */
    flock(lock, LOCK_UN);
    close(lock);
}

int ppaml_run_label_read(struct ppaml_run_label *label, const char *folder)
{
    enum {
        RANKS_MAX = 1 << 24
    };
    char path[PATH_MAX], *text;
    int status = ppaml_path_join(path, folder, PPAML_RUN_FILE);
    if (status || (status = ppaml_file_read(path, 2 * sizeof *label, &text, NULL)))
        return status;
    status = strncmp(text, PPAML_RUN_MAGIC, strlen(PPAML_RUN_MAGIC)) == 0 ? 0 : -EINVAL;
    if (!status) {
        char *at = text + strlen(PPAML_RUN_MAGIC);
        label->version = (int)strtol(at, &at, 10);
        unsigned long ranks = strtoul(at, &at, 10);
        label->ranks = ranks <= RANKS_MAX ? (int)ranks : 0;
        snprintf(label->id, sizeof label->id, "%s", at + (*at == '\n'));
    }
    free(text);
    return status;
}

int ppaml_run_label_write(const struct ppaml_run_label *label, const char *folder)
{
    char path[PATH_MAX], text[2 * sizeof *label];
    int length = snprintf(text, sizeof text, PPAML_RUN_MAGIC "%d\n%d\n%s", label->version,
                          label->ranks, label->id);
    int status = ppaml_path_join(path, folder, PPAML_RUN_FILE);
    struct iovec whole = {text, (size_t)length};
    return status ? status : ppaml_write_at(path, O_CREAT, 0, &whole, 1);
}
