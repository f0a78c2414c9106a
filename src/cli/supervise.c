#include "cli/supervise.h"

#include "base/error.h"
#include "cli/options.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

static int refuse(const char *program, int errnum)
{
    (void)ppaml_fail_path(errnum, "run", program);
    ppaml_cli_say("%s", ppaml_last_error());
    return errnum == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* An errno, or 0. */
static int obstacle_to_running(const char *path)
{
    struct stat file;
    return stat(path, &file) != 0 || access(path, X_OK) != 0 ? errno
           : S_ISDIR(file.st_mode)                           ? EISDIR
                                                             : 0;
}

/* As execvp searches. */
static int obstacle_in_path(const char *program)
{
    int obstacle = ENOENT;
    for (const char *folder = getenv("PATH") ?: "/bin:/usr/bin";; folder++) {
        char path[PATH_MAX];
        int length = (int)strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", program);
        if (access(path, F_OK) == 0)
            obstacle = obstacle_to_running(path);
        folder += length;
        if (!obstacle || !*folder)
            return obstacle;
    }
}

int ppaml_supervise_look_for(const char *program)
{
    int obstacle = strchr(program, '/') ? obstacle_to_running(program) : obstacle_in_path(program);
    if (obstacle == ENOENT && strpbrk(program, " =")) {
        ppaml_cli_say("cannot run '%s': no such program; no shell reads the command, so give each "
                      "argument by itself, and set variables with `env NAME=VALUE PROGRAM`",
                      program);
        return EXIT_NOT_FOUND;
    }
    if (obstacle == ENOENT && !strchr(program, '/')) {
        ppaml_cli_say("cannot run %s: it is not on PATH; for a program in this folder, write ./%s",
                      program, program);
        return EXIT_NOT_FOUND;
    }
    return obstacle ? refuse(program, obstacle) : 0;
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void do_nothing(int number)
{
    (void)number;
}

/* A handler, since the command would inherit SIG_IGN. */
void ppaml_supervise_prepare(void)
{
    if (!is_ignored(SIGPIPE))
        signal(SIGPIPE, do_nothing);
    if (!is_ignored(SIGXFSZ))
        signal(SIGXFSZ, do_nothing);
}

static void note_signal(struct ppaml_ending *ending, int number)
{
    if ((number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM) &&
        !is_ignored(number))
        ending->stop_signal = number;
}

static void wait_for(pid_t child, const sigset_t *watched, struct ppaml_ending *ending)
{
    while (waitpid(child, &ending->wait_status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigwaitinfo(watched, &signal) < 0 || signal.si_signo == SIGCHLD)
            continue;
        note_signal(ending, signal.si_signo);
        /* The terminal's own signals have reached the whole process group already. */
        if (signal.si_code != SI_KERNEL || signal.si_signo == SIGHUP)
            kill(child, signal.si_signo);
    }
}

struct ppaml_ending ppaml_supervise(char **command)
{
    sigset_t watched, before;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < PPAML_LENGTH(passed_on); i++)
        sigaddset(&watched, passed_on[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &before);

    pid_t child = fork();
    struct ppaml_ending ending = {.pid = child};
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(command[0], command);
        _exit(refuse(command[0], errno));
    }
    if (child < 0)
        ending.wait_status = W_EXITCODE(refuse(command[0], errno), 0);
    else
        wait_for(child, &watched, &ending);

    /* A signal to the whole group may have ended the command before we took ours. */
    for (int number; (number = sigtimedwait(&watched, NULL, &(struct timespec){0})) > 0;)
        note_signal(&ending, number);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ending;
}

int ppaml_supervise_end_like(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    /* Our core would replace the command's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}
