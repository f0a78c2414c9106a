/* sandboxed STEP...: does each step in turn, under the seccomp filters that earlier ones install.
 *
 *   CALL=ACTION   installs a filter; CALL is perf, ioctl, prctl, fork or acct (which nothing
 * calls), and ACTION is kill, kill-thread, trap, refuse or zero init, done    of a tracer in the
 * folder t work, thread  one call of a phase, on this thread or a new one set, rate     opens one,
 * and prints the status and the message exec ...      runs the rest as a command
 *
 * At the end it prints what a program could notice of a child. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <ppaml/counters.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define IS(text, word) (strcmp(text, word) == 0)

static ppaml_tracer_t tracer;
static ppaml_phase_t phase;
/* Shared, so that a handler that runs in a child shows too. */
static volatile struct {
    int child_signals, traps, forks;
} * seen;

static void note_signal(int number)
{
    ++*(number == SIGCHLD ? &seen->child_signals : &seen->traps);
}

static void note_fork(void)
{
    seen->forks++;
}

static void install_filter(const char *call, const char *action)
{
    unsigned number = IS(call, "perf")    ? SYS_perf_event_open
                      : IS(call, "ioctl") ? SYS_ioctl
                      : IS(call, "prctl") ? SYS_prctl
                      : IS(call, "fork")  ? SYS_clone
                                          : SYS_acct;
    unsigned result = IS(action, "kill")          ? SECCOMP_RET_KILL_PROCESS
                      : IS(action, "kill-thread") ? SECCOMP_RET_KILL_THREAD
                      : IS(action, "trap")        ? SECCOMP_RET_TRAP
                      : IS(action, "zero")        ? SECCOMP_RET_ERRNO
                                                  : SECCOMP_RET_ERRNO | EPERM;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 3),
        /* Threads stay allowed, and so does the clone with which LeakSanitizer stops them. */
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JSET, number == SYS_clone ? CLONE_VM : 0, 1, 0),
        BPF_STMT(BPF_RET, result), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) != 0)
        abort();
}

static void *work(void *unused)
{
    PPAML_SCOPE(&phase);
    return unused;
}

static void print_status(int status)
{
    printf("%d %s\n", status, status ? ppaml_last_error() : "");
}

static int take_step(char *step)
{
    char *action = strchr(step, '=');
    pthread_t thread;
    ppaml_counters_t *set;
    ppaml_rate_t rate;
    if (action) {
        *action++ = '\0';
        install_filter(step, action);
    } else if (IS(step, "init")) {
        return ppaml_tracer_init(&tracer, "t") || ppaml_phase_init(&tracer, &phase, "work");
    } else if (IS(step, "done")) {
        return ppaml_tracer_done(&tracer);
    } else if (IS(step, "work")) {
        work(NULL);
    } else if (IS(step, "thread")) {
        return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
    } else if (IS(step, "set")) {
        print_status(ppaml_counters_open(&set, "task-clock"));
        ppaml_counters_close(set);
    } else if (IS(step, "rate")) {
        print_status(ppaml_event_rate("page-faults", &rate));
        ppaml_rate_stop();
    } else {
        abort();
    }
    return 0;
}

int main(int argc, char **argv)
{
    seen = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (seen == MAP_FAILED || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        abort();
    signal(SIGCHLD, note_signal);
    signal(SIGSYS, note_signal);
    pthread_atfork(note_fork, NULL, NULL);
    for (int i = 1; i < argc; i++) {
        if (IS(argv[i], "exec"))
            return execv(argv[i + 1], argv + i + 1);
        if (take_step(argv[i]) != 0)
            return 1;
    }
    printf("SIGCHLD %d, SIGSYS %d, forks %d, children %d\n", seen->child_signals, seen->traps,
           seen->forks, waitpid(-1, NULL, __WALL | WNOHANG) >= 0);
    return 0;
}
