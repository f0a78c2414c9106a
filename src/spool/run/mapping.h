/* Files that are written through memory, so that a store is safe at once, even from SIGKILL.
 * Async-signal-safe; functions give 0 or a negative errno, and set no message. */
#ifndef PPAML_SPOOL_MAPPING_H
#define PPAML_SPOOL_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <sys/uio.h>

struct ppaml_mapping {
    void *address;
    size_t size;
    /* The file is only a copy, which ppaml_mapping_save updates: the file system cannot share
     * memory, or the file was restored while other threads were storing. */
    _Atomic bool detached;
    bool is_in_use; /* a thread may yet store into it, so closing leaves memory in its place */
    int held;       /* only on NFS: a descriptor of the file, or 0 */
    dev_t held_device;
    ino_t held_inode;
};

/* Maps the first `size` bytes of the file, which is created and allocated if need be. */
int ppaml_mapping_open(struct ppaml_mapping *mapping, const char *path, size_t size);

/* Brings the file of a detached mapping up to date. With `for_other_hosts`, also has NFS send
 * what was stored, which it does when a descriptor is closed. */
int ppaml_mapping_save(const struct ppaml_mapping *mapping, const char *path, bool for_other_hosts);

/* If the file was removed, writes it anew from memory and maps it at the same address. Only the
 * caller may be storing into the mapping. Makes no folder: see ppaml_process_file_restore. */
int ppaml_mapping_restore(struct ppaml_mapping *mapping, const char *path);

/* The same while other threads may be storing. A new mapping could lose their stores, so the old
 * one stays, and is detached. */
int ppaml_mapping_restore_copy(struct ppaml_mapping *mapping, const char *path);

/* Whether its file, which was made in `folder`, is known to exist under some name. */
bool ppaml_mapping_has_file(const struct ppaml_mapping *mapping, const char *folder);

void ppaml_mapping_close(struct ppaml_mapping *mapping);

/* Opens the file with `flags` added, writes all the parts at `offset`, and closes it: the program
 * never finds a descriptor of ours that it could close or run short of. Uses the parts up. */
int ppaml_write_at(const char *path, int flags, off_t offset, struct iovec *parts, int count);

#endif
