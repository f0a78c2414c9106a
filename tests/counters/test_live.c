/* Counter sets, rates and probes on this machine's kernel, with events that need no PMU. */
#include "helpers.h"
#include "work.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>

static volatile uint32_t watched;

static const char *watch_event(void)
{
    static char name[64];
    snprintf(name, sizeof name, "mem:%p:w", (void *)&watched);
    return name;
}

static void write_watched(uint32_t writes)
{
    for (uint32_t i = 0; i < writes; i++)
        watched = i;
}

static size_t open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t entries = 0;
    ck_assert_ptr_nonnull(folder);
    while (folder && readdir(folder))
        entries++;
    if (folder)
        closedir(folder);
    return entries;
}

START_TEST(counts_add_up_only_while_running)
{
    ppaml_counters_t *set = open_set(watch_event());
    write_watched(5);
    ck_assert_uint_eq(exact_count(set, 0), 0);
    for (int round = 0; round < 3; round++) {
        ppaml_counters_start(set);
        write_watched(600);
        ppaml_counters_start(set);
        write_watched(400);
        ppaml_counters_stop(set);
        write_watched(5);
        ppaml_counters_stop(set);
    }
    ck_assert_uint_eq(exact_count(set, 0), 3000);
    ppaml_counters_preset(set, 0, UINT32_MAX);
    ppaml_counters_start(set);
    write_watched(2);
    ck_assert_uint_eq(exact_count(set, 0), UINT32_MAX + UINT64_C(2));
    ppaml_counters_clear(set);
    write_watched(7);
    ck_assert_uint_eq(exact_count(set, 0), 7);
    ppaml_counters_close(set);
}
END_TEST

/* The fewest of several rounds: code that runs for the first time faults too. */
static uint64_t faults_for(ppaml_counters_t *set, size_t pages)
{
    uint64_t fewest = UINT64_MAX;
    for (int round = 0; round < 3; round++) {
        char *memory = fresh_pages(pages);
        ppaml_counters_clear(set);
        ppaml_counters_start(set);
        touch_pages(memory, pages);
        ppaml_counters_stop(set);
        touch_pages(fresh_pages(3), 3);
        uint64_t faults = exact_count(set, 0);
        fewest = faults < fewest ? faults : fewest;
    }
    return fewest;
}

START_TEST(software_events_need_no_privilege)
{
    become_nobody();
    ppaml_counters_t *set = open_set("page-faults,context-switches,task-clock");
    ck_assert_uint_eq(faults_for(set, 1000), 1000);
    ppaml_counters_clear(set);
    ppaml_counters_start(set);
    sleep_times(100);
    ck_assert_uint_ge(exact_count(set, 1), 100);
    ck_assert_uint_lt(exact_count(set, 2), 50000000);
    ppaml_counters_close(set);
}
END_TEST

START_TEST(task_clock_never_falls_and_keeps_up)
{
    ppaml_counters_t *set = open_set("task-clock");
    uint64_t before = cpu_ns(), previous = 0, value = 0;
    ppaml_counters_start(set);
    while (value >= previous && cpu_ns() - before < 50000000) {
        previous = value;
        ppaml_counters_read(set, 0, &value, NULL);
    }
    ck_assert_uint_ge(value, previous);
    ck_assert_uint_gt(value, 45000000);
    ppaml_counters_close(set);
}
END_TEST

START_TEST(counts_stay_right_when_pages_cannot_be_mapped)
{
    /* The limit on address space refuses the pages as that on locked memory does. The latter is
     * shared with the user's other processes, which would suffer. */
    struct ppaml_traced_events *selection;
    ck_assert_int_eq(ppaml_traced_events_make(&selection, "page-faults,cs,task-clock", true), 0);
    struct tracing tracing = {selection, .probe = malloc(ppaml_probe_bytes(selection))};
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    setrlimit(RLIMIT_AS, &(struct rlimit){4096, usual.rlim_max});
    int status = ppaml_probe_open(tracing.probe, selection);
    setrlimit(RLIMIT_AS, &usual);
    ck_assert_int_eq(status, 0);
    ck_assert_int_ne(tracing.probe->need, PPAML_NEEDS_WATCH);
    touch_pages(fresh_pages(1000), 1000);
    sleep_times(10);
    ck_assert_uint_ge(traced_total(&tracing, 0), 1000);
    ck_assert_uint_lt(ppaml_probe_total(tracing.probe, 0), 1100);
    ck_assert_uint_ge(ppaml_probe_total(tracing.probe, 1), 10);
    ck_assert_uint_gt(ppaml_probe_total(tracing.probe, 2), 0);
    end_tracing(&tracing);
}
END_TEST

START_TEST(a_bad_event_keeps_its_place_unless_strict)
{
    ppaml_counters_t *set = open_set("page-fualts,CS");
    uint64_t value = 1;
    size_t size;
    ck_assert(ppaml_counters_size(set, &size) == 0 && size == 2);
    ck_assert_str_eq(ppaml_counters_name(set, 1), "context-switches");
    ASSERT_FAILS(ppaml_counters_read(set, 0, &value, NULL), ENODATA, "is page-faults");
    ck_assert_uint_eq(value, 0);
    ppaml_counters_preset(set, 1, 42);
    char table[1000];
    FILE *file = fmemopen(table, sizeof table, "w");
    ck_assert_int_eq(ppaml_counters_print(set, file), 0);
    fclose(file);
    char *only_on_new_cpus = strstr(table, ". libpfm4 does not know this CPU");
    if (only_on_new_cpus) {
        const char *rest = strchr(only_on_new_cpus, '\n');
        memmove(only_on_new_cpus, rest, strlen(rest) + 1);
    }
    ck_assert_str_eq(table, "Event             Code                 Count  Status\n"
                            "page-fualts                                -  absent: no such event; "
                            "the nearest in `ppaml-trace events` is page-faults\n"
                            "context-switches  1:0x3                   42  exact\n");
    ppaml_counters_close(set);

    ASSERT_FAILS(ppaml_counters_open(&set, "page-fualts"), ENOENT, "is page-faults");
    setenv("PPAMLTRACER_STRICT", "on", 1);
    ASSERT_FAILS(ppaml_counters_open(&set, "page-fualts,cs"), ENOENT, "is page-faults");
    ck_assert_ptr_null(set);
}
END_TEST

START_TEST(misuse_is_refused_and_errno_is_kept)
{
    setenv("PPAMLTRACER_EVENTS", "Faults", 1);
    ppaml_counters_t *set;
    ppaml_rate_t rate;
    uint64_t value;
    errno = EDOM;
    int status = ppaml_counters_open(&set, NULL) | ppaml_counters_start(set) |
                 ppaml_event_rate("cs", &rate) | ppaml_rate_stop();
    ppaml_flops_rate(PPAML_PRECISION_ALL, &rate);
    int kept = errno;
    ck_assert(status == 0 && kept == EDOM);
    ck_assert_str_eq(ppaml_counters_name(set, 0), "page-faults");
    ck_assert_ptr_null(ppaml_counters_name(set, 1));
    ASSERT_FAILS(ppaml_counters_read(set, 1, &value, NULL), EINVAL, "no event 1 in a set of 1");
    ASSERT_FAILS(ppaml_counters_read(set, 0, NULL, NULL), EINVAL, "no place");
    ASSERT_FAILS(ppaml_counters_stop(NULL), EINVAL, "NULL");
    ASSERT_FAILS(ppaml_event_rate("cs,faults", &rate), EINVAL, "one event");
    ASSERT_FAILS(ppaml_event_rate(NULL, &rate), EINVAL, "no event");
    FILE *full = fopen("/dev/full", "w");
    ASSERT_FAILS(ppaml_counters_print(set, full), EIO, "disk is full");
    fclose(full);
    ppaml_counters_close(set);
    ppaml_rate_stop();
}
END_TEST

static void *use_and_exit(void *foreign)
{
    ppaml_rate_t rate;
    bool as_expected = ppaml_counters_start(foreign) == -EPERM &&
                       ppaml_event_rate("task-clock", &rate) == 0 && rate.count == 0;
    return as_expected ? foreign : NULL;
}

START_TEST(a_set_is_its_threads_and_a_rate_ends_with_its_thread)
{
    ppaml_counters_t *set = open_set("task-clock");
    size_t descriptors = open_descriptors();
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, use_and_exit, set);
        pthread_join(thread, &result);
        ck_assert_ptr_eq(result, set);
    }
    ck_assert_uint_eq(open_descriptors(), descriptors);
    ppaml_counters_close(set);
}
END_TEST

static bool child_has_its_own_counts(ppaml_counters_t *set, struct tracing *tracing)
{
    ppaml_rate_t first, second;
    uint64_t value;
    bool is_refused = ppaml_counters_read(set, 0, &value, NULL) == -EPERM;
    ppaml_counters_close(set);
    ppaml_probe_close(tracing->probe, true);
    ppaml_event_rate(watch_event(), &first);
    write_watched(500);
    ppaml_event_rate(watch_event(), &second);
    return is_refused && first.real_seconds == 0 && second.count == 500;
}

START_TEST(a_child_leaves_its_parents_counters_alone)
{
    char events[100];
    snprintf(events, sizeof events, "%s,page-faults,task-clock", watch_event());
    struct tracing tracing;
    ppaml_rate_t rate;
    begin_tracing(&tracing, events);
    ppaml_counters_t *set = open_set(events);
    ppaml_counters_start(set);
    ppaml_event_rate(watch_event(), &rate);
    write_watched(10);
    pid_t child = fork();
    if (child == 0)
        _exit(!child_has_its_own_counts(set, &tracing));
    int status;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
    write_watched(20);
    ck_assert_uint_eq(exact_count(set, 0), 30);
    ck_assert_uint_eq(traced_total(&tracing, 0), 30);
    ck_assert(ppaml_event_rate(watch_event(), &rate) == 0 && rate.count == 30);
    ppaml_counters_close(set);
    ppaml_rate_stop();
    end_tracing(&tracing);
}
END_TEST

static bool is_perf_event(int fd)
{
    char path[40], target[40] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return readlink(path, target, sizeof target - 1) > 0 && strstr(target, "[perf_event]");
}

START_TEST(reused_descriptors_are_neither_read_nor_closed)
{
    int own = open("/proc/self/exe", O_RDONLY), reused[100], taken = 0;
    struct tracing tracing;
    ppaml_rate_t rate;
    uint64_t value;
    begin_tracing(&tracing, "task-clock");
    ppaml_counters_t *set = open_set("task-clock,page-faults");
    ppaml_counters_start(set);
    ppaml_event_rate(watch_event(), &rate);
    for (int fd = 0; fd < 100; fd++) {
        if (is_perf_event(fd)) {
            ck_assert_int_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
            reused[taken++] = dup2(own, fd);
        }
    }
    ck_assert_int_eq(taken, 3);
    sleep_times(2);

    ck_assert_int_eq(ppaml_probe_read(tracing.probe), -EBADF);
    ASSERT_FAILS(ppaml_counters_read(set, 0, &value, NULL), ENODATA, "the program closed");
    ASSERT_FAILS(ppaml_event_rate(watch_event(), &rate), ENODATA, "the program closed");
    touch_pages(fresh_pages(100), 100);
    ck_assert_uint_ge(exact_count(set, 1), 100);
    ppaml_counters_close(set);
    end_tracing(&tracing);
    while (taken-- > 0)
        ck_assert_int_eq(lseek(reused[taken], 0, SEEK_CUR), 0);
}
END_TEST

START_TEST(a_closed_stdin_keeps_its_number_free)
{
    close(STDIN_FILENO);
    ppaml_counters_t *set = open_set("task-clock");
    int fd = open("/dev/null", O_RDONLY);
    ck_assert_int_eq(fd, STDIN_FILENO);
    ppaml_counters_close(set);
}
END_TEST

START_TEST(probes_keep_to_their_share_of_descriptors)
{
    enum {
        PROBES = 500
    };
    static struct ppaml_probe *probes[PROBES];
    struct ppaml_traced_events *selection;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256});
    ck_assert_int_eq(ppaml_traced_events_make(&selection, "task-clock,page-faults", true), 0);
    size_t before = open_descriptors();
    for (int round = 0; round < 2; round++) {
        size_t opened = 0;
        for (size_t i = 0; i < PROBES; i++) {
            probes[i] = malloc(ppaml_probe_bytes(selection));
            int status = ppaml_probe_open(probes[i], selection);
            ck_assert(status == 0 || status == -EMFILE);
            opened += status == 0;
        }
        ck_assert_uint_ge(opened, 32);
        ck_assert_uint_le(open_descriptors() - before, 64);
        for (size_t i = 0; i < PROBES; i++) {
            ppaml_probe_close(probes[i], false);
            free(probes[i]);
        }
        ck_assert_uint_eq(open_descriptors(), before);
    }
    ppaml_traced_events_free(selection);
}
END_TEST

START_TEST(no_descriptor_left_is_a_clear_error)
{
    ppaml_counters_t *set;
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max});
    int status = ppaml_counters_open(&set, "task-clock");
    setrlimit(RLIMIT_NOFILE, &usual);
    ASSERT_FAILS(status, EMFILE, "ulimit -n");
}
END_TEST

Suite *unit_suite(void)
{
    /* In a child, so that each test makes the library's once-only trials afresh. */
    int status;
    if (fork() == 0) {
        ppaml_rate_t rate;
        become_nobody();
        bool counts = ppaml_event_rate("task-clock", &rate) == 0 &&
                      ppaml_event_rate(watch_event(), &rate) == 0;
        if (!counts)
            fprintf(stderr, "%s\n", ppaml_last_error());
        _exit(!counts);
    }
    wait(&status);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 1)
        unit_skip("needs perf_event with breakpoints, for users other than root too");
    return SUITE_OF(
        "live", counts_add_up_only_while_running, software_events_need_no_privilege,
        task_clock_never_falls_and_keeps_up, counts_stay_right_when_pages_cannot_be_mapped,
        a_bad_event_keeps_its_place_unless_strict, misuse_is_refused_and_errno_is_kept,
        a_set_is_its_threads_and_a_rate_ends_with_its_thread,
        a_child_leaves_its_parents_counters_alone, reused_descriptors_are_neither_read_nor_closed,
        a_closed_stdin_keeps_its_number_free, probes_keep_to_their_share_of_descriptors,
        no_descriptor_left_is_a_clear_error);
}
