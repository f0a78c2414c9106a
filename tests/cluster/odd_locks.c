/* Preloaded, it gives a program the locks and the host name of another kind of cluster.
 *
 * FLOCK_ERRNO, FCNTL_ERRNO: that kind of lock is refused with this number.
 * HOST: the host's name. Its flocks do not reach other hosts, as on GPFS. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static int refuse(const char *number)
{
    errno = (int)strtol(number, NULL, 10);
    return -1;
}

EXPORTED int uname(struct utsname *name)
{
    int status = (int)syscall(SYS_uname, name);
    if (getenv("HOST"))
        snprintf(name->nodename, sizeof name->nodename, "host%s", getenv("HOST"));
    return status;
}

/* A lock of the open file on one byte behaves as flock does, and each host has its own byte. These
 * lie far out, where the library's own locks of whole files are cut off below. */
static const off_t first_host_byte = 1 << 30;

EXPORTED int flock(int fd, int operation)
{
    const char *refusal = getenv("FLOCK_ERRNO"), *host = getenv("HOST");
    if (refusal)
        return refuse(refusal);
    if (!host)
        return (int)syscall(SYS_flock, fd, operation);
    struct flock byte = {.l_type = operation & LOCK_UN   ? F_UNLCK
                                   : operation & LOCK_EX ? F_WRLCK
                                                         : F_RDLCK,
                         .l_start = first_host_byte + strtol(host, NULL, 10),
                         .l_len = 1};
    return (int)syscall(SYS_fcntl, fd, operation & LOCK_NB ? F_OFD_SETLK : F_OFD_SETLKW, &byte);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED int fcntl(int fd, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (command != F_SETLK && command != F_SETLKW)
        return (int)syscall(SYS_fcntl, fd, command, argument);
    const char *refusal = getenv("FCNTL_ERRNO");
    if (refusal)
        return refuse(refusal);
    struct flock range = *(struct flock *)argument;
    range.l_len = range.l_len ?: first_host_byte;
    return (int)syscall(SYS_fcntl, fd, command, &range);
}
