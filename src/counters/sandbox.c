/* A process cannot read its own filter, so a child that inherits the filter makes the calls first.
 * System calls go through syscall(), since libc's are cancellation points. */
#include "counters/sandbox.h"

#include "base/shield.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Leaves `number` alone unless the line is KEY and a number. */
static void take_number(const char *line, const char *key, int *number)
{
    size_t length = strlen(key);
    if (strncmp(line, key, length) != 0)
        return;
    *number = 0;
    for (const char *digit = line + length; '0' <= *digit && *digit <= '9'; digit++)
        *number = 10 * *number + (*digit - '0');
}

/* The calling thread's filters. Several count as one before Linux 5.9, and without /proc. prctl is
 * the last resort, because a filter may kill for that too. */
static int count_filters(void)
{
    long fd = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return prctl(PR_GET_SECCOMP, 0, 0, 0, 0) != 0 && errno != EINVAL;
    /* The file is read in pieces, as a long list of groups may come first. */
    char piece[512], line[24] = "";
    size_t length = 0;
    int mode = 0, filters = 1;
    for (long got; (got = syscall(SYS_read, fd, piece, sizeof piece)) > 0;) {
        for (const char *at = piece; at < piece + got; at++) {
            if (*at == '\n') {
                line[length] = '\0';
                length = 0;
                take_number(line, "Seccomp:\t", &mode);
                take_number(line, "Seccomp_filters:\t", &filters);
            } else if (length + 1 < sizeof line) {
                line[length++] = *at;
            }
        }
    }
    syscall(SYS_close, fd);
    return mode ? filters : 0;
}

/* The arguments are bad on purpose: a filter acts before the kernel looks at them. */
static void make_calls_and_exit(void)
{
    /* With SIGSYS blocked, a trap kills the child and runs no handler of the program's. */
    uint64_t every_signal = UINT64_MAX;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &every_signal, NULL, sizeof every_signal);
    /* The limit stops a core file, even if prctl is refused; prctl also stops a core handler. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);

    syscall(SYS_perf_event_open, NULL, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    syscall(SYS_ioctl, -1, PERF_EVENT_IOC_ID, NULL);
    syscall(SYS_ioctl, -1, PERF_EVENT_IOC_ENABLE, 0);
    syscall(SYS_ioctl, -1, PERF_EVENT_IOC_DISABLE, 0);
    syscall(SYS_exit_group, 0);
}

/* Like fork, but the program sees nothing: no fork handler runs, the child's end sends no SIGCHLD,
 * and a plain wait does not find it. The memory is not shared, since before Linux 5.16 a child that
 * dies of SIGSYS takes along every process that shares its memory. */
static long clone_unseen(void)
{
#if defined(__s390__)
    return syscall(SYS_clone, 0L, (long)CLONE_UNTRACED, 0L, 0L, 0L);
#else
    return syscall(SYS_clone, (long)CLONE_UNTRACED, 0L, 0L, 0L, 0L);
#endif
}

static int try_in_child(void)
{
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    long parent = syscall(SYS_getpid), child = clone_unseen();
    /* A filter, or the program's SIGSYS handler, can make clone give any number without a child. */
    if (child == 0 && syscall(SYS_getpid) != parent)
        make_calls_and_exit();
    int ending = 0;
    bool has_ended = child > 0 && TEMP_FAILURE_RETRY(
                                      syscall(SYS_wait4, child, &ending, __WCLONE, NULL)) == child;
    ppaml_shield_lower(&shield);
    if (!has_ended)
        return PPAML_FILTER_UNTESTED;
    return WIFEXITED(ending) ? 0 : PPAML_FILTER_KILLS;
}

int ppaml_sandbox_check(void)
{
    /* Filters can only be added, so a verdict holds while their number stays the same. Threads that
     * race here each make a child. */
    struct verdict {
        uint16_t filters, errnum;
    };
    static _Atomic struct verdict latest;
    int filters = count_filters();
    if (!filters)
        return 0;
    struct verdict verdict = latest;
    if (verdict.filters != filters)
        latest = verdict = (struct verdict){(uint16_t)filters, (uint16_t)try_in_child()};
    return -verdict.errnum;
}
