/* What other threads may do while the default tracer opens. Two functions that the library calls
 * then are replaced, to make it happen at those moments. */
#include <dlfcn.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define REPLACES __attribute__((visibility("default")))

static void meanwhile(void *(*work)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
}

static void *fork_and_mark(void *unused)
{
    if (fork() == 0) {
        ppaml_begin("child");
        ppaml_end("child");
        _exit(0);
    }
    wait(NULL);
    return unused;
}

static void *mark(void *unused)
{
    PPAML_REGION("constructor");
    return unused;
}

static pid_t first_process;

REPLACES pid_t getsid(pid_t pid)
{
    static atomic_flag has_forked = ATOMIC_FLAG_INIT;
    if (getpid() == first_process && !atomic_flag_test_and_set(&has_forked))
        meanwhile(fork_and_mark);
    return (pid_t)syscall(SYS_getsid, pid);
}

/* The real one waits for a plugin's constructor to return. */
REPLACES int dladdr1(const void *address, Dl_info *info, void **extra_info, int flags)
{
    (void)address, (void)info, (void)extra_info, (void)flags;
    if (getpid() == first_process)
        meanwhile(mark);
    return 0;
}

int main(void)
{
    first_process = getpid();
    PPAML_REGION("opener");
    return 0;
}
