#include "spool/run/claim.h"

#include "base/error.h"
#include "base/file.h"
#include "base/notice.h"
#include "spool/run/folder.h"
#include "spool/run/presence.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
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
    char *here = getcwd(NULL, 0);
    size_t length = strlen(folder);
    bool holds =
        here && strncmp(here, folder, length) == 0 && (here[length] == '/' || !here[length]);
    free(here);
    return holds;
}

static bool is_our_run(const char *folder, const struct ppaml_run_label *ours)
{
    struct ppaml_run_label label;
    return ours->id[0] && ppaml_run_label_read(&label, folder) == 0 &&
           label.version == ours->version && strcmp(label.id, ours->id) == 0;
}

/* Whether it is our run, and its finish has not begun. */
static bool is_open_to_us(const char *folder, const struct ppaml_run_label *ours)
{
    return is_our_run(folder, ours) && !ppaml_folder_has(folder, PPAML_STAGING_FOLDER);
}

/* Moves the locked folder to FOLDER.old, or FOLDER.old.N, and on success unlocks it. */
static bool move_aside(const char *folder, struct ppaml_lock *lock)
{
    char old[strlen(folder) + PATH_RESERVE];
    if (holds_working_directory(folder))
        return false;
    int length = sprintf(old, "%s.old", folder);
    if (ppaml_folder_is_only_archive(old) && ppaml_folder_remove_archive(old) == 0)
        ppaml_folder_remove(old);
    for (unsigned number = 1; exists(old); number++)
        sprintf(old + length, ".%u", number);
    if (rename(folder, old) != 0)
        return false;
    ppaml_lock_release(lock, old);
    return true;
}

static int found_run(struct ppaml_claim *claim, const struct ppaml_run_label *ours)
{
    /* A run that nobody may join has an ID too, by which its members know the folder as theirs. */
    struct ppaml_run_label label = *ours;
    if (!label.id[0])
        sprintf(label.id, "process %d %llu", (int)getpid(),
                (unsigned long long)ppaml_clock_ns(CLOCK_REALTIME));
    PPAML_PATH(live, claim->folder, PPAML_LIVE_FOLDER);
    claim->founded = true;
    int status = ppaml_folder_make(live) ?: ppaml_run_label_write(&label, claim->folder);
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
        else if (ppaml_folder_is_of_job(claim->folder, label->id))
            claim->diverted = "holds an earlier trace of this job";
        else if (move_aside(claim->folder, &claim->lock))
            return TRY_AGAIN;
        else
            claim->diverted = "holds a trace that cannot be moved";
    }
    ppaml_lock_release(&claim->lock, claim->folder);
    return OCCUPIED;
}

/* Only the members of our own run are worth a long wait. */
static int lock_folder(struct ppaml_claim *claim, const struct ppaml_run_label *label)
{
    int status, waited = 0;
    do
        status = ppaml_lock_take(&claim->lock, claim->folder, PPAML_LOCK_SHORT_SECONDS);
    while (status == -EBUSY && (waited += PPAML_LOCK_SHORT_SECONDS) < PPAML_LOCK_LONG_SECONDS &&
           is_open_to_us(claim->folder, label));
    return status;
}

static void refresh(const char *folder)
{
    PPAML_PATH(spool, folder, PPAML_SPOOL);
    ppaml_folder_refresh(spool);
}

static int try_folder(struct ppaml_claim *claim, const char *path,
                      const struct ppaml_run_label *label, bool is_base)
{
    refresh(path);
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
    if (!(status = lock_folder(claim, label)))
        return try_locked_folder(claim, label, is_base);
    if (status == -EBUSY && is_base)
        claim->diverted = "is being finished by another process";
    /* The second is another user's trace. */
    if (status == -EBUSY || (kind != PPAML_FOLDER_FREE && status == -EACCES))
        return OCCUPIED;
    return status == -ENOENT ? TRY_AGAIN : status;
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
    refresh(given);
    const char *last = basename(given);
    bool resolve = strcmp(last, ".") == 0 || strcmp(last, "..") == 0 ||
                   ppaml_folder_kind(given) != PPAML_FOLDER_FOREIGN;
    if (!resolve || !realpath(given, stem))
        memcpy(stem, given, length + 1);
    return 0;
}

/* The folders that a run may take are STEM, STEM.1, STEM.2 and so on. */
static void spell_folder(char *path, const char *stem, int number)
{
    sprintf(path, number ? "%s.%d" : "%s", stem, number);
}

/* The number of a folder other than `except` that holds our run, or -1. An earlier member may have
 * been diverted, and the base have come free since. */
static int find_our_run(const char *stem, const struct ppaml_run_label *label, int except)
{
    char path[strlen(stem) + PATH_RESERVE];
    for (int number = 0; label->id[0]; number++) {
        spell_folder(path, stem, number);
        if (number && !exists(path))
            break;
        if (number == except)
            continue;
        refresh(path);
        if (is_open_to_us(path, label))
            return number;
    }
    return -1;
}

static int take_some_folder(struct ppaml_claim *claim, const char *stem,
                            const struct ppaml_run_label *label)
{
    enum {
        RETRIES_MAX = 100
    };
    char path[strlen(stem) + PATH_RESERVE];
    int number = find_our_run(stem, label, -1), retries = 0, outcome;
    number = MAX(number, 0);
    do {
        spell_folder(path, stem, number);
        outcome = try_folder(claim, path, label, number == 0);
        number += outcome == OCCUPIED;
        /* If the base came free as members arrived, two may have founded the run. Each looks once
         * its own label is written, so at least one of them sees the other, and gives way. */
        int twin = outcome == TAKEN && claim->founded ? find_our_run(stem, label, number) : -1;
        if (twin >= 0) {
            ppaml_claim_release(claim, false);
            claim->founded = false;
            number = twin;
            outcome = TRY_AGAIN;
        }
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

int ppaml_claim_take(struct ppaml_claim *claim, const char *base, const char *run_id, int ranks)
{
    memset(claim, 0, sizeof *claim);
    struct ppaml_run_label label = {.version = PPAML_SPOOL_VERSION, .ranks = ranks};
    if (!base || !*base)
        return ppaml_fail(EINVAL, "the trace's base is empty; name a folder for the trace");
    if (run_id && snprintf(label.id, sizeof label.id, "%s", run_id) >= (int)sizeof label.id)
        return ppaml_fail(EINVAL, "run_id is over %zu bytes; use a shorter one",
                          sizeof label.id - 1);

    int status = spell_base(claim->folder, base);
    if (status)
        return ppaml_fail_path(-status, "write a trace to", strndupa(base, 200));
    return take_some_folder(claim, strdupa(claim->folder), &label);
}

bool ppaml_claim_follow(struct ppaml_claim *claim, const char *base, const char *run_id)
{
    memset(claim, 0, sizeof *claim);
    struct ppaml_run_label label = {.version = PPAML_SPOOL_VERSION};
    snprintf(label.id, sizeof label.id, "%s", run_id);
    if (!base || !*base || spell_base(claim->folder, base) != 0)
        return false;
    char path[strlen(claim->folder) + PATH_RESERVE];
    int number = find_our_run(claim->folder, &label, -1);
    spell_folder(path, claim->folder, number);
    return number >= 0 && realpath(path, claim->folder) &&
           strlen(claim->folder) <= PATH_MAX - PATH_RESERVE;
}

void ppaml_claim_release(struct ppaml_claim *claim, bool used)
{
    PPAML_PATH(spool, claim->folder, PPAML_SPOOL);
    if (!used && claim->founded)
        ppaml_folder_remove(spool);
    ppaml_lock_release(&claim->lock, claim->folder);
    if (!used && claim->made)
        rmdir(claim->folder);
}

void ppaml_claim_explain(const struct ppaml_claim *claim, const char *base)
{
    if (claim->diverted)
        ppaml_notice("%s %s, and is left alone; tracing to %s", base, claim->diverted,
                     claim->folder);
}
