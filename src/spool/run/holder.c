#include "spool/run/holder.h"

#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Names the place in which a PID means one process, and gives the name's length. */
static int name_place(char name[PPAML_HOLDER_MAX])
{
    struct utsname host;
    char boot[40], pid_namespace[32] = "";
    uname(&host);
    ppaml_file_first_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    (void)!readlink("/proc/self/ns/pid", pid_namespace, sizeof pid_namespace - 1);
    return sprintf(name, "%s\n%s %s ", host.nodename, boot, pid_namespace);
}

/* What /proc says of a process, or zeros. */
struct status {
    bool ended; /* but not yet waited for */
    unsigned long long started;
};

static struct status status_of(pid_t pid)
{
    enum {
        STATE_FIELD = 3,
        THREADS_FIELD = 20,
        START_FIELD = 22
    };
    char path[32], text[512];
    sprintf(path, "/proc/%d/stat", (int)pid);
    ppaml_file_start(path, text, sizeof text);
    struct status status = {0};
    const char *at = strrchr(text, ')');
    for (int field = STATE_FIELD; at && (at = strchr(at + 1, ' ')); field++) {
        if (field == STATE_FIELD)
            status.ended = at[1] == 'Z';
        else if (field == THREADS_FIELD) /* the state is only that of the main thread */
            status.ended &= strtol(at, NULL, 10) <= 1;
        else if (field == START_FIELD)
            status.started = strtoull(at, NULL, 10);
    }
    return status;
}

void ppaml_holder_name(char name[PPAML_HOLDER_MAX])
{
    sprintf(name + name_place(name), "%d %llu", (int)getpid(), status_of(getpid()).started);
}

enum ppaml_liveness ppaml_holder_liveness(const char *name)
{
    char place[PPAML_HOLDER_MAX], *end;
    int length = name_place(place);
    if (strncmp(name, place, (size_t)length) != 0)
        return PPAML_UNKNOWN;
    pid_t pid = (pid_t)strtol(name + length, &end, 10);
    if (pid <= 0)
        return PPAML_UNKNOWN;
    unsigned long long started = strtoull(end, NULL, 10);
    struct status status = status_of(pid);
    bool pid_was_reused = started && status.started && status.started != started;
    bool is_gone = kill(pid, 0) != 0 && errno == ESRCH;
    return is_gone || status.ended || pid_was_reused ? PPAML_OVER : PPAML_ALIVE;
}
