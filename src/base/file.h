/* Whole-file and whole-folder operations. Each gives 0 or a negative errno, and sets no message. */
#ifndef PPAML_BASE_FILE_H
#define PPAML_BASE_FILE_H

#include <limits.h>
#include <string.h>
#include <sys/types.h>

/* path = folder/name. Async-signal-safe. */
int ppaml_path_join(char path[PATH_MAX], const char *folder, const char *name);

/* Declares `char path[]`, which holds folder/name and takes no more of the stack than that: the
 * library runs on its host's threads, whose stacks may be small. Async-signal-safe. */
#define PPAML_PATH(path, folder, name)            \
    char path[strlen(folder) + strlen(name) + 2]; \
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name)

/* The file's bytes and a NUL, to be freed; -EFBIG past `limit` bytes. `size` may be NULL. */
int ppaml_file_read(const char *path, size_t limit, char **bytes, size_t *size);

/* What one read gives of a file in /proc or /sys; "" on failure. Gives the text's length on
 * success. Async-signal-safe. */
ssize_t ppaml_file_start(const char *path, char *text, size_t size);

/* The same, cut at the first newline. Gives 0 on success. */
int ppaml_file_first_line(const char *path, char *line, size_t size);

/* Like `mkdir -p` and `rm -rf`. */
int ppaml_folder_make(const char *path);
int ppaml_folder_remove(const char *path);

/* Has every file and folder at or under `path` written to the disk. */
int ppaml_folder_sync(const char *path);

/* The same for one file, or for the names in one folder. */
int ppaml_file_sync(const char *path);

/* NFS answers from its cache of names for up to a minute after another host has changed them. This
 * has it check the names that lead to `folder`, which need not exist, and those in it. */
void ppaml_folder_refresh(const char *folder);

#endif
