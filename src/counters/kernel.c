#include "counters/kernel.h"

#include "base/error.h"
#include "counters/sandbox.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__aarch64__)
#define USER_READS_CONFIG1 2
#else
#define USER_READS_CONFIG1 0
#endif

/* read and close go through syscall(), since libc's are cancellation points. */
static void close_plainly(int fd)
{
    syscall(SYS_close, fd);
}

/* A program that has closed stdin, stdout or stderr expects to get that number back. */
static int move_above_stderr(int fd)
{
    if (fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close_plainly(fd);
    return moved < 0 ? -EMFILE : moved;
}

int ppaml_kernel_open(struct ppaml_handle *handle, const struct ppaml_code *code,
                      const struct ppaml_handle *leader, unsigned flags)
{
    uint64_t wants_user_reads = (flags & PPAML_OPEN_USER_READS) != 0;
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = code->type,
        .config = code->config,
        .config1 = code->config1 | USER_READS_CONFIG1 * wants_user_reads,
        .config2 = code->config2,
        .bp_type = code->breakpoint_access,
        .sample_period = (flags & PPAML_OPEN_RING) != 0,
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = !leader,
        .pinned = !leader && (flags & PPAML_OPEN_PINNED),
        .exclude_user = !(code->modes & PPAML_MODE_USER),
        .exclude_kernel = !(code->modes & PPAML_MODE_KERNEL),
        .exclude_hv = 1,
        .exclude_guest = ppaml_code_is_hardware(code),
    };
    *handle = PPAML_NO_HANDLE;
    int status = leader ? 0 : ppaml_sandbox_check();
    if (status)
        return status;
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader ? leader->fd : -1,
                          PERF_FLAG_FD_CLOEXEC);
    fd = fd < 0 ? -errno : move_above_stderr(fd);
    if (fd < 0)
        return fd;
    if (ioctl(fd, PERF_EVENT_IOC_ID, &handle->id) != 0) {
        status = -errno;
        close_plainly(fd);
        return status;
    }
    handle->fd = fd;
    return 0;
}

int ppaml_kernel_map(struct ppaml_handle *handle, unsigned flags)
{
    /* A read-only ring overwrites itself, so it never fills. */
    size_t bytes = (size_t)getpagesize() * (flags & PPAML_OPEN_RING ? 2 : 1);
    void *page = mmap(NULL, bytes, PROT_READ, MAP_SHARED, handle->fd, 0);
    if (page == MAP_FAILED)
        return -errno;
    handle->page = page;
    handle->mapped_bytes = bytes;
    (void)handle->page->lock;
    return 0;
}

static bool is_ours(const struct ppaml_handle *handle)
{
    uint64_t id = 0;
    return handle->fd >= 0 && ioctl(handle->fd, PERF_EVENT_IOC_ID, &id) == 0 && id == handle->id;
}

int ppaml_kernel_run(const struct ppaml_handle *leader, bool running)
{
    if (!is_ours(leader))
        return -EBADF;
    return ioctl(leader->fd, running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) ? -errno
                                                                                          : 0;
}

int ppaml_kernel_read(const struct ppaml_handle *leader, size_t group_size,
                      struct ppaml_group_reading *reading)
{
    PPAML_KEEP_ERRNO();
    if (!is_ours(leader))
        return -EBADF;
    long got = syscall(SYS_read, leader->fd, reading, sizeof *reading);
    if (got <= 0)
        return got ? -errno : -EBUSY;
    /* An event whose descriptor the program closed has left the group. */
    return reading->group_size == group_size ? 0 : -EBADF;
}

void ppaml_kernel_close_descriptor(struct ppaml_handle *handle)
{
    if (is_ours(handle))
        close_plainly(handle->fd);
    handle->fd = -1;
}

void ppaml_kernel_close(struct ppaml_handle *handle, bool in_child)
{
    ppaml_kernel_close_descriptor(handle);
    if (handle->page && !in_child)
        munmap((void *)handle->page, handle->mapped_bytes);
    handle->page = NULL;
}

uint64_t ppaml_kernel_switches(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_nvcsw + (uint64_t)usage.ru_nivcsw;
}
