/* A trace's folder: what it holds. */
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

/* Whether its archive is that of the job with this name. */
bool ppaml_folder_is_of_job(const char *folder, const char *job);

enum {
    PPAML_RUN_ID_MAX = 1024
};

/* What the file spool/run says. */
struct ppaml_run_label {
    int version;
    int ranks;                 /* how many are expected, or 0 */
    char id[PPAML_RUN_ID_MAX]; /* a process joins by giving it, or by fork */
};

/* Each gives 0 or a negative errno, sets no message, and is async-signal-safe. */
int ppaml_run_label_read(struct ppaml_run_label *label, const char *folder);
int ppaml_run_label_write(const struct ppaml_run_label *label, const char *folder);

/* Makes the label and the folders of this run again, if a clean-up has removed them. Gives -ENOENT
 * if another run or an archive has taken its place. */
int ppaml_run_restore(const char *folder, const struct ppaml_run_label *label);

#endif
