/* scenario STEP...: every rank takes the steps in order. RANK:STEP is for that rank alone, and some
 * steps take a value, as STEP=VALUE. Results go to the file results.RANK, a line each. */
#include <errno.h>
#include <fcntl.h>
#include <ppaml/mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static ppaml_tracer_t tracer;
static MPI_Comm comm;
static int rank, ranks, child_gate = -1;
static FILE *results;

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        abort();
    }
}

static long number(const char *value)
{
    return strtol(value, NULL, 10);
}

#define REPORT(call)                                                           \
    do {                                                                       \
        errno = EDOM;                                                          \
        int result = (call);                                                   \
        require(errno == EDOM, "errno changed");                               \
        fprintf(results, "%d %s\n", result, result ? ppaml_last_error() : ""); \
    } while (0)

static void init(const char *base)
{
    REPORT(ppaml_tracer_init_mpi(&tracer, base, comm));
}

static void init_plain(const char *base)
{
    REPORT(ppaml_tracer_init(&tracer, base));
}

static void done(const char *unused)
{
    (void)unused;
    REPORT(ppaml_tracer_done(&tracer));
}

static ppaml_phase_t phase_named(const char *name)
{
    ppaml_phase_t phase;
    require(ppaml_phase_init(&tracer, &phase, name) == 0, name);
    return phase;
}

/* NAME,COUNT */
static void call(const char *value)
{
    const char *comma = strchrnul(value, ',');
    ppaml_phase_t phase = phase_named(strndupa(value, (size_t)(comma - value)));
    for (long calls = *comma ? number(comma + 1) : 1; calls; calls--) {
        PPAML_SCOPE(&phase);
    }
}

/* The ranks take turns at being late. */
static void barriers(const char *count)
{
    ppaml_phase_t phase = phase_named("barrier");
    for (long i = 0; i < number(count); i++) {
        usleep(i % ranks == rank ? 10000 : 0);
        PPAML_SCOPE(&phase);
        MPI_Barrier(comm);
    }
}

/* Makes calls until killed, and keeps the number of transitions that returned in acknowledged.RANK.
 * The victim, a rank or "all", dies once every rank has filled some buffers. */
static void work_until_killed(const char *victim)
{
    char path[32];
    sprintf(path, "acknowledged.%d", rank);
    int fd = open(path, O_RDWR | O_CREAT, 0666);
    require(ftruncate(fd, sizeof(long)) == 0, path);
    volatile long *acknowledged = mmap(NULL, sizeof(long), PROT_WRITE, MAP_SHARED, fd, 0);
    require(acknowledged != MAP_FAILED, path);
    ppaml_phase_t phase = phase_named("work");
    for (long calls = 1;; calls++) {
        ppaml_phase_start(&phase);
        ++*acknowledged;
        if (calls == 20000)
            MPI_Barrier(comm);
        if (calls == 20100 && strcmp(victim, "all") == 0)
            close(creat("ready", 0666));
        else if (calls == 20100 && number(victim) == rank)
            raise(SIGKILL);
        if (calls > 20000)
            usleep(20);
        ppaml_phase_stop(&phase);
        ++*acknowledged;
    }
}

/* A child that makes calls and exits: at once, or with "late" only at the step `release`. */
static void fork_child(const char *when)
{
    int gate[2];
    require(pipe(gate) == 0, "pipe");
    if (fork() == 0) {
        close(gate[1]);
        require(read(gate[0], &(char){0}, 1) == 0, "read");
        call("child,3");
        _exit(ppaml_tracer_done(&tracer));
    }
    close(gate[0]);
    child_gate = gate[1];
    if (strcmp(when, "late") != 0) {
        close(child_gate);
        wait(NULL);
    }
}

static void release_child(const char *unused)
{
    (void)unused;
    close(child_gate);
    wait(NULL);
}

static void set_variable(const char *assignment)
{
    putenv((char *)assignment);
}

static void limit_file_size(const char *bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = *bytes ? (rlim_t)number(bytes) : limit.rlim_max;
    require(setrlimit(RLIMIT_FSIZE, &limit) == 0, "setrlimit");
}

static void choose_communicator(const char *which)
{
    comm = strcmp(which, "null") == 0 ? MPI_COMM_NULL : MPI_COMM_WORLD;
    if (strcmp(which, "halves") == 0 || strcmp(which, "inter") == 0)
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &comm);
    if (strcmp(which, "reversed") == 0)
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    if (strcmp(which, "inter") == 0)
        MPI_Intercomm_create(comm, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &comm);
}

static void shell(const char *command)
{
    require(system(command) == 0, command);
}

static void meet(const char *unused)
{
    (void)unused;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void print_time(const char *name)
{
    printf("%s=%.6f\n", name, MPI_Wtime());
}

static void finalize(const char *unused)
{
    (void)unused;
    int finalized;
    MPI_Finalized(&finalized);
    if (!finalized)
        MPI_Finalize();
}

static void take(const char *step)
{
    static const struct {
        const char *name;
        void (*take)(const char *value);
    } steps[] = {{"init", init},
                 {"plain", init_plain},
                 {"done", done},
                 {"call", call},
                 {"barriers", barriers},
                 {"kill", work_until_killed},
                 {"fork", fork_child},
                 {"release", release_child},
                 {"set", set_variable},
                 {"limit", limit_file_size},
                 {"comm", choose_communicator},
                 {"shell", shell},
                 {"meet", meet},
                 {"time", print_time},
                 {"finalize", finalize}};
    size_t length = strcspn(step, "=");
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (strlen(steps[i].name) == length && strncmp(step, steps[i].name, length) == 0) {
            steps[i].take(step + length + (step[length] == '='));
            return;
        }
    }
    require(0, step);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    comm = MPI_COMM_WORLD;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    char path[32];
    sprintf(path, "results.%d", rank);
    require((results = fopen(path, "w")) != NULL, path);
    /* Written at exit, when no file-size limit is in the way. */
    static char buffer[1 << 16];
    setvbuf(results, buffer, _IOFBF, sizeof buffer);
    for (int i = 1; i < argc; i++) {
        char *rest;
        long only = strtol(argv[i], &rest, 10);
        if (rest == argv[i])
            take(rest);
        else if (only == rank)
            take(rest + 1);
    }
    finalize("");
    return 0;
}
