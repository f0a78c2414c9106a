/* Times reads of task-clock and page-faults together: through a counter set, or with -DWITH_PAPI
 * through PAPI_read. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef WITH_PAPI
#include <papi.h>

static int set = PAPI_NULL;

static int begin(void)
{
    return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
           PAPI_add_named_event(set, "perf::TASK-CLOCK") ||
           PAPI_add_named_event(set, "perf::PAGE-FAULTS") || PAPI_start(set);
}

static int read_both(void)
{
    long long values[2];
    return PAPI_read(set, values);
}
#else
#include <ppaml/counters.h>

static ppaml_counters_t *set;

static int begin(void)
{
    return ppaml_counters_open(&set, "task-clock,page-faults") || ppaml_counters_start(set);
}

static int read_both(void)
{
    uint64_t values[2];
    return ppaml_counters_read(set, 0, &values[0], NULL) |
           ppaml_counters_read(set, 1, &values[1], NULL);
}
#endif

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    long reads = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    int failed = begin();
    double start = now_ns();
    for (long i = 0; i < reads && !failed; i++)
        failed = read_both();
    if (failed)
        fputs("the two events cannot be counted here\n", stderr);
    else
        printf("ns=%f\n", (now_ns() - start) / (double)reads);
    return failed != 0;
}
