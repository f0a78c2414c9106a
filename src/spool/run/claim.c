#include "spool/run/claim.h"

#include "base/error.h"
#include "base/file.h"
#include "base/notice.h"
#include "spool/run/folder.h"
#include "spool/run/presence.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Room in a path for the suffixes of a base and the names of the spool's files. */
    PATH_RESERVE = 160
};

/* What trying one folder came to, other than an error. */
enum outcome {
    TAKEN,
    OCCUPIED,
    TRY_AGAIN
};

static bool exists(const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0;
}

/* `folder` is a real path. */
static bool holds_working_directory(const char *folder)
{
    char here[PATH_MAX];
    size_t length = strlen(folder);
    return getcwd(here, sizeof here) && strncmp(here, folder, length) == 0 &&
           (here[length] == '/' || !here[length]);
}

static bool is_our_run(const char *folder, const struct ppaml_run_label *ours)
{
    struct ppaml_run_label label;
    return ours->id[0] && ppaml_run_label_read(&label, folder) == 0 &&
           label.version == ours->version && strcmp(label.id, ours->id) == 0;
}

/* Moves the locked folder to FOLDER.old, or FOLDER.old.N, and on success unlocks it. */
static bool move_aside(const char *folder, int lock)
{
    char old[PATH_MAX + PATH_RESERVE];
    if (holds_working_directory(folder))
        return false;
    int length = sprintf(old, "%s.old", folder);
    if (ppaml_folder_is_only_archive(old) && ppaml_folder_remove_archive(old) == 0)
        ppaml_folder_remove(old);
    for (unsigned number = 1; exists(old); number++)
        sprintf(old + length, ".%u", number);
    if (rename(folder, old) != 0)
        return false;
    ppaml_folder_unlock(old, lock);
    return true;
}

static int found_run(struct ppaml_claim *claim, const struct ppaml_run_label *label)
{
    char live[PATH_MAX];
    claim->founded = true;
    int status = ppaml_path_join(live, claim->folder, PPAML_LIVE_FOLDER);
    if (!status && !(status = ppaml_folder_make(live)))
        status = ppaml_run_label_write(label, claim->folder);
    if (status)
        ppaml_claim_release(claim, false);
    return status;
}

/* A run of `ppaml-trace record` learns how many ranks there are from the first of them. */
static void join_run(struct ppaml_claim *claim, const struct ppaml_run_label *ours)
{
    struct ppaml_run_label label;
    if (ppaml_run_label_read(&label, claim->folder) == 0 && label.ranks < ours->ranks)
        ppaml_run_label_write(ours, claim->folder);
}

static int try_locked_folder(struct ppaml_claim *claim, const struct ppaml_run_label *label,
                             bool is_base)
{
    enum ppaml_folder_kind kind = ppaml_folder_kind(claim->folder);
    if (kind == PPAML_FOLDER_FREE)
        return found_run(claim, label);
    if (kind == PPAML_FOLDER_RUN && is_our_run(claim->folder, label)) {
        join_run(claim, label);
        return TAKEN;
    }
    if (is_base && kind != PPAML_FOLDER_FOREIGN) {
        if (kind == PPAML_FOLDER_RUN && ppaml_run_liveness(claim->folder) != PPAML_OVER)
            claim->diverted = "holds a run that may still be going";
        else if (move_aside(claim->folder, claim->lock))
            return TRY_AGAIN;
        else
            claim->diverted = "holds a trace that cannot be moved";
    }
    ppaml_folder_unlock(claim->folder, claim->lock);
    return OCCUPIED;
}

static int try_folder(struct ppaml_claim *claim, const char *path,
                      const struct ppaml_run_label *label, bool is_base)
{
    /* Not even a lock file goes into a user's folder. One that has it is being set up. */
    enum ppaml_folder_kind kind = ppaml_folder_kind(path);
    if (kind == PPAML_FOLDER_FOREIGN && !ppaml_folder_has(path, PPAML_LOCK_FILE))
        kind = ppaml_folder_kind(path); /* it may have been moved aside while we looked */
    if ((kind == PPAML_FOLDER_FOREIGN && !ppaml_folder_has(path, PPAML_LOCK_FILE)) ||
        (kind == PPAML_FOLDER_FINISHED && !is_base))
        return OCCUPIED;

    claim->made = !exists(path);
    int status = ppaml_folder_make(path);
    if (status)
        return status;
    if (!realpath(path, claim->folder))
        return errno == ENOENT ? TRY_AGAIN : -errno;
    if (strlen(claim->folder) > PATH_MAX - PATH_RESERVE)
        return -ENAMETOOLONG;
    claim->lock = ppaml_folder_lock(claim->folder);
    if (claim->lock >= 0)
        return try_locked_folder(claim, label, is_base);
    if (kind != PPAML_FOLDER_FREE && claim->lock == -EACCES)
        return OCCUPIED; /* another user's trace */
    return claim->lock == -ENOENT ? TRY_AGAIN : claim->lock;
}

/* The base as a path that a suffix can be added to. A link to a trace is followed, so that it
 * leads to the new trace once the old one is moved aside. */
static int spell_base(char stem[PATH_MAX], const char *base)
{
    size_t length = strlen(base);
    if (length > PATH_MAX - PATH_RESERVE)
        return -ENAMETOOLONG;
    while (length > 1 && base[length - 1] == '/')
        length--;
    char *given = strndupa(base, length);
    const char *last = basename(given);
    bool resolve = strcmp(last, ".") == 0 || strcmp(last, "..") == 0 ||
                   ppaml_folder_kind(given) != PPAML_FOLDER_FOREIGN;
    if (!resolve || !realpath(given, stem))
        memcpy(stem, given, length + 1);
    return 0;
}

/* Where an earlier member of our run was diverted to, or 0: the base may have come free since. */
static unsigned find_our_run(const char *stem, const struct ppaml_run_label *label)
{
    char path[PATH_MAX + PATH_RESERVE];
    for (unsigned number = 1; label->id[0]; number++) {
        sprintf(path, "%s.%u", stem, number);
        if (!exists(path))
            break;
        if (is_our_run(path, label))
            return number;
    }
    return 0;
}

int ppaml_claim_take(struct ppaml_claim *claim, const char *base, const char *run_id, int ranks)
{
    enum {
        RETRIES_MAX = 100
    };
    *claim = (struct ppaml_claim){.lock = -1};
    struct ppaml_run_label label = {.version = PPAML_SPOOL_VERSION, .ranks = ranks};
    if (!base || !*base)
        return ppaml_fail(EINVAL, "the trace's base is empty; name a folder for the trace");
    if (run_id && snprintf(label.id, sizeof label.id, "%s", run_id) >= (int)sizeof label.id)
        return ppaml_fail(EINVAL, "run_id is over %zu bytes; use a shorter one",
                          sizeof label.id - 1);

    char stem[PATH_MAX], path[PATH_MAX + PATH_RESERVE];
    int outcome = spell_base(stem, base);
    if (outcome)
        return ppaml_fail_path(-outcome, "write a trace to", strndupa(base, 200));
    unsigned number = find_our_run(stem, &label), retries = 0;
    do {
        sprintf(path, number ? "%s.%u" : "%s", stem, number);
        outcome = try_folder(claim, path, &label, number == 0);
        number += outcome == OCCUPIED;
        if (outcome == TRY_AGAIN && ++retries > RETRIES_MAX)
            outcome = -ENOENT;
    } while (outcome > 0);
    if (outcome < 0)
        return ppaml_fail_path(-outcome, "write a trace to", path);
    if (!number || !claim->founded)
        claim->diverted = NULL;
    else if (!claim->diverted)
        claim->diverted = "is not a trace of ours";
    return 0;
}

bool ppaml_claim_follow(struct ppaml_claim *claim, const char *base, const char *run_id)
{
    *claim = (struct ppaml_claim){.lock = -1};
    struct ppaml_run_label label = {.version = PPAML_SPOOL_VERSION};
    snprintf(label.id, sizeof label.id, "%s", run_id);
    char stem[PATH_MAX], path[PATH_MAX + PATH_RESERVE];
    if (!base || !*base || spell_base(stem, base) != 0)
        return false;
    unsigned number = find_our_run(stem, &label);
    sprintf(path, number ? "%s.%u" : "%s", stem, number);
    return is_our_run(path, &label) && realpath(path, claim->folder) &&
           strlen(claim->folder) <= PATH_MAX - PATH_RESERVE;
}

void ppaml_claim_release(struct ppaml_claim *claim, bool used)
{
    char spool[PATH_MAX];
    if (!used && claim->founded && ppaml_path_join(spool, claim->folder, PPAML_SPOOL) == 0)
        ppaml_folder_remove(spool);
    if (claim->lock >= 0)
        ppaml_folder_unlock(claim->folder, claim->lock);
    claim->lock = -1;
    if (!used && claim->made)
        rmdir(claim->folder);
}

void ppaml_claim_explain(const struct ppaml_claim *claim, const char *base)
{
    if (claim->diverted)
        ppaml_notice("%s %s, and is left alone; tracing to %s", base, claim->diverted,
                     claim->folder);
}
