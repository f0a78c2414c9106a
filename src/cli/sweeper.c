#include "cli/sweeper.h"

#include "base/shield.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void sweep_when_alone(const int ends[2], const char *path)
{
    char nothing;
    close(ends[1]);
    if (TEMP_FAILURE_RETRY(read(ends[0], &nothing, 1)) == 0)
        unlink(path);
    _exit(0);
}

struct ppaml_sweeper ppaml_sweeper_start(const char *path)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct ppaml_sweeper){0};
    /* The child keeps signals blocked and leaves our process group, so that it outlives us. */
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    pid_t child = fork();
    if (child == 0)
        sweep_when_alone(ends, path);
    if (child > 0)
        setpgid(child, child);
    ppaml_shield_lower(&shield);
    close(ends[0]);
    if (child > 0)
        return (struct ppaml_sweeper){child, ends[1]};
    close(ends[1]);
    return (struct ppaml_sweeper){0};
}

void ppaml_sweeper_dismiss(struct ppaml_sweeper *sweeper)
{
    if (!sweeper->child)
        return;
    kill(sweeper->child, SIGKILL);
    waitpid(sweeper->child, NULL, 0);
    close(sweeper->lifeline);
    sweeper->child = 0;
}
