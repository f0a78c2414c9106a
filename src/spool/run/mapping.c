#include "spool/run/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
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
    if (fd >= 0)
        close(fd);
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
