#include "spool/run/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

/* Other threads that are writing a block each hold a descriptor, but only briefly. */
static int open_patiently(const char *path, int flags)
{
    for (int attempts = 20;; attempts--) {
        int fd = TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC, 0666));
        if (fd >= 0 || errno != EMFILE || !attempts)
            return fd < 0 ? -errno : fd;
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
}

/* NFS sends what was stored when a descriptor is closed, and else only after half a minute. So
 * there one is held, for the kernel to close if the process is killed. */
static void hold_if_on_nfs(struct ppaml_mapping *mapping, int fd)
{
    struct statfs disk;
    struct stat file;
    struct rlimit descriptors;
    if (fstatfs(fd, &disk) != 0 || disk.f_type != NFS_SUPER_MAGIC || fstat(fd, &file) != 0 ||
        getrlimit(RLIMIT_NOFILE, &descriptors) != 0 || (rlim_t)fd > descriptors.rlim_cur / 2)
        return;
    int held = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    mapping->held = MAX(held, 0);
    mapping->held_device = file.st_dev;
    mapping->held_inode = file.st_ino;
}

/* The program may have closed it, and reused the number. */
static void let_go(struct ppaml_mapping *mapping)
{
    struct stat file;
    if (mapping->held && fstat(mapping->held, &file) == 0 && file.st_dev == mapping->held_device &&
        file.st_ino == mapping->held_inode)
        close(mapping->held);
    mapping->held = 0;
}

int ppaml_mapping_open(struct ppaml_mapping *mapping, const char *path, size_t size)
{
    *mapping = (struct ppaml_mapping){.size = size};
    int fd = open_patiently(path, O_RDWR | O_CREAT);
    if (fd < 0)
        return fd;
    /* A store into a hole would be SIGBUS on a full disk. */
    int status;
    while ((status = -posix_fallocate(fd, 0, (off_t)size)) == -EINTR)
        continue;
    if (!status) {
        void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        mapping->detached = address == MAP_FAILED && (errno == EINVAL || errno == ENODEV);
        if (mapping->detached)
            address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (address == MAP_FAILED)
            status = -errno;
        else
            mapping->address = address;
    }
    if (!status)
        hold_if_on_nfs(mapping, fd);
    close(fd);
    return status;
}

int ppaml_mapping_save(const struct ppaml_mapping *mapping, const char *path, bool for_other_hosts)
{
    if (!mapping->detached && !for_other_hosts)
        return 0;
    struct iovec whole = {mapping->address, mapping->size};
    return ppaml_write_at(path, 0, 0, &whole, mapping->detached);
}

/* Gives 1 if it wrote the file, 0 if that was still there, or a negative errno. */
static int rewrite_if_removed(struct ppaml_mapping *mapping, const char *path)
{
    if (access(path, F_OK) == 0)
        return 0;
    if (errno != ENOENT)
        return -errno;
    struct iovec whole = {mapping->address, mapping->size};
    int status = ppaml_write_at(path, O_CREAT | O_EXCL, 0, &whole, 1);
    if (status && status != -EEXIST)
        unlink(path);
    return status == -EEXIST ? 0 : status ?: 1;
}

int ppaml_mapping_restore_copy(struct ppaml_mapping *mapping, const char *path)
{
    int rewritten = rewrite_if_removed(mapping, path);
    if (rewritten > 0)
        mapping->detached = true;
    return rewritten < 0 ? rewritten : 0;
}

int ppaml_mapping_restore(struct ppaml_mapping *mapping, const char *path)
{
    int rewritten = rewrite_if_removed(mapping, path);
    if (rewritten <= 0 || mapping->detached)
        return rewritten < 0 ? rewritten : 0;
    int fd = open_patiently(path, O_RDWR);
    mapping->detached = fd < 0 || mmap(mapping->address, mapping->size, PROT_READ | PROT_WRITE,
                                       MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED;
    if (fd >= 0) {
        let_go(mapping);
        hold_if_on_nfs(mapping, fd);
        close(fd);
    }
    return 0;
}

bool ppaml_mapping_has_file(const struct ppaml_mapping *mapping, const char *folder)
{
    static const char removed[] = " (deleted)";
    unsigned long start = (unsigned long)mapping->address, page = (unsigned long)getpagesize();
    char link[64], path[strlen(folder) + 512];
    sprintf(link, "/proc/self/map_files/%lx-%lx", start, start + roundup(mapping->size, page));
    ssize_t length = readlink(link, path, sizeof path);
    return length > 0 && !memmem(path, (size_t)length, removed, strlen(removed));
}

void ppaml_mapping_close(struct ppaml_mapping *mapping)
{
    if (mapping->address && mapping->is_in_use)
        (void)mmap(mapping->address, mapping->size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    else if (mapping->address)
        munmap(mapping->address, mapping->size);
    mapping->address = NULL;
    let_go(mapping);
}

int ppaml_write_at(const char *path, int flags, off_t offset, struct iovec *parts, int count)
{
    int fd = open_patiently(path, O_WRONLY | flags);
    if (fd < 0)
        return fd;
    int status = 0;
    while (count && !status) {
        ssize_t written = TEMP_FAILURE_RETRY(pwritev(fd, parts, count, offset));
        if (written < 0) {
            status = -errno;
            break;
        }
        offset += written;
        for (; count && (size_t)written >= parts->iov_len; parts++, count--)
            written -= (ssize_t)parts->iov_len;
        if (count)
            *parts = (struct iovec){(char *)parts->iov_base + written, parts->iov_len - written};
    }
    /* NFS reports a full disk only here. */
    if (close(fd) != 0 && errno != EINTR && !status)
        status = -errno;
    return status;
}
