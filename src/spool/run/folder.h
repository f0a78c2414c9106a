/* A trace's folder: what it holds, and the lock under which that changes. */
#ifndef PPAML_SPOOL_FOLDER_H
#define PPAML_SPOOL_FOLDER_H

#include <stdbool.h>

enum ppaml_folder_kind {
    PPAML_FOLDER_FREE,     /* missing or empty */
    PPAML_FOLDER_RUN,      /* has a spool */
    PPAML_FOLDER_FINISHED, /* has an archive of ours, or only repeats of a run that have */
    PPAML_FOLDER_FOREIGN,
};

enum ppaml_folder_kind ppaml_folder_kind(const char *folder);
bool ppaml_folder_has(const char *folder, const char *name);

/* Whether it is a finished trace and holds nothing else. */
bool ppaml_folder_is_only_archive(const char *folder);

/* Removes the archive's files, the anchor last. Gives -EEXIST if others' files have their names. */
int ppaml_folder_remove_archive(const char *folder);

/* Joining, rotating and finishing happen under this lock. Waits for it; gives a descriptor or a
 * negative errno, -ENOENT if the folder was moved away meanwhile. */
int ppaml_folder_lock(const char *folder);

/* The lock file stays while there is a spool. `folder` is where it is now. */
void ppaml_folder_unlock(const char *folder, int lock);

enum {
    PPAML_RUN_ID_MAX = 1024
};

/* What the file spool/run says. */
struct ppaml_run_label {
    int version;
    int ranks;                 /* how many are expected, or 0 */
    char id[PPAML_RUN_ID_MAX]; /* "": no other process may join, but by fork */
};

/* Each gives 0 or a negative errno, and sets no message. */
int ppaml_run_label_read(struct ppaml_run_label *label, const char *folder);
int ppaml_run_label_write(const struct ppaml_run_label *label, const char *folder);

#endif
