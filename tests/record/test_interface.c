/* The return values and promises of <ppaml/tracer.h>, through the shared library. */
#include "../support/unit.h"

#include <errno.h>
#include <ftw.h>
#include <ppaml/tracer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char scratch[] = "/tmp/ppaml-interface-XXXXXX";
static ppaml_tracer_t tracer;
static ppaml_phase_t phase;

static void enter_scratch(void)
{
    clearenv();
    setenv("PPAMLTRACER_QUIET", "on", 1);
    ck_assert(mkdtemp(scratch) && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    return (void)file, (void)kind, (void)place, remove(path);
}

static void remove_scratch(void)
{
    ck_assert_int_eq(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

#define assert_error_has(text) \
    ck_assert_msg(strstr(ppaml_last_error(), text), "%s", ppaml_last_error())
#define assert_exists(path) ck_assert_int_eq(access(path, F_OK), 0)
#define assert_missing(path) ck_assert_int_ne(access(path, F_OK), 0)

/* Check's own assertions change errno. */
#define assert_succeeds_and_keeps_errno(call) \
    do {                                      \
        errno = EDOM;                         \
        int result = (call), after = errno;   \
        ck_assert_int_eq(result, 0);          \
        ck_assert_int_eq(after, EDOM);        \
    } while (0)

static int fill_buffers(void)
{
    int failures = 0;
    for (int i = 0; i < 100000; i++)
        failures += ppaml_phase_start_sized(&phase, 1) + ppaml_phase_stop(&phase);
    return failures;
}

START_TEST(success_keeps_errno)
{
    assert_succeeds_and_keeps_errno(ppaml_tracer_init(&tracer, "a/b/trace"));
    assert_succeeds_and_keeps_errno(ppaml_phase_init(&tracer, &phase, "phase"));
    assert_succeeds_and_keeps_errno(ppaml_tracer_name_thread(&tracer, "main"));
    assert_succeeds_and_keeps_errno(fill_buffers());
    assert_succeeds_and_keeps_errno(ppaml_tracer_pause(&tracer) + fill_buffers());
    assert_succeeds_and_keeps_errno(ppaml_tracer_resume(&tracer) + fill_buffers());
    assert_succeeds_and_keeps_errno(ppaml_tracer_done(&tracer));
    assert_succeeds_and_keeps_errno(fill_buffers() + ppaml_phase_done(&phase));
    assert_exists("a/b/trace/traces.otf2");
    assert_missing("a/b/trace/spool");
}
END_TEST

START_TEST(the_structs_are_as_in_0_2)
{
    ck_assert_uint_eq(ppaml_tracer_t_size, 2 * sizeof(void *));
    ck_assert_uint_eq(ppaml_phase_t_size, 2 * sizeof(void *));
    tracer.private_unused = scratch;
    phase.private_unused = 7;
    ck_assert_int_eq(ppaml_tracer_init(&tracer, "trace"), 0);
    ck_assert_int_eq(ppaml_phase_init(&tracer, &phase, "phase"), 0);
    ck_assert_int_eq(ppaml_phase_done(&phase) + ppaml_tracer_done(&tracer), 0);
    ck_assert(tracer.private_unused == scratch && phase.private_unused == 7);
}
END_TEST

START_TEST(the_path_is_absolute_and_outlives_done)
{
    ck_assert_str_eq(ppaml_tracer_path(&tracer), "");
    ck_assert_int_eq(ppaml_tracer_init(&tracer, "./trace//"), 0);
    char *expected = realpath("trace", NULL);
    ck_assert_int_eq(ppaml_tracer_done(&tracer), 0);
    ck_assert_str_eq(ppaml_tracer_path(&tracer), expected);
    free(expected);
}
END_TEST

START_TEST(a_tracer_can_be_used_again)
{
    for (int run = 0; run < 3; run++) {
        ck_assert_int_eq(ppaml_tracer_init(&tracer, "trace"), 0);
        ck_assert_int_eq(ppaml_tracer_done(&tracer), 0);
        ck_assert_int_eq(ppaml_tracer_done(&tracer), 0);
    }
    assert_exists("trace/traces.otf2");
    assert_exists("trace.old/traces.otf2");
    assert_missing("trace.old.1");
}
END_TEST

START_TEST(the_base_comes_from_the_environment)
{
    ck_assert_int_eq(ppaml_tracer_init_from_env(&tracer), 5);
    assert_error_has("PPAMLTRACER_TRACE_BASE");
    setenv("PPAMLTRACER_TRACE_BASE", "", 1);
    ck_assert_int_eq(ppaml_tracer_init_from_env(&tracer), 5);
    setenv("PPAMLTRACER_TRACE_BASE", "from-base", 1);
    ck_assert_int_eq(ppaml_tracer_init_from_env(&tracer) + ppaml_tracer_done(&tracer), 0);
    assert_exists("from-base/traces.otf2");
    setenv("PPAMLTRACER_OUTPUT", "from-output", 1);
    ck_assert_int_eq(ppaml_tracer_init(&tracer, "from-program") + ppaml_tracer_done(&tracer), 0);
    assert_exists("from-output/traces.otf2");
    assert_missing("from-program");
}
END_TEST

START_TEST(a_path_that_cannot_be_written_fails_at_init)
{
    ck_assert_int_eq(ppaml_tracer_init(&tracer, "/dev/null/trace"), 2);
    assert_error_has("/dev/null/trace");
    ck_assert_int_eq(ppaml_tracer_init_with(&tracer, "/dev/null/trace", NULL), -ENOTDIR);
    ck_assert_int_eq(ppaml_tracer_init(&tracer, "/proc/no/trace"), 2);
    ck_assert_int_eq(ppaml_tracer_init(&tracer, ""), 2);
    ck_assert_int_eq(ppaml_tracer_init(&tracer, NULL), 2);
    /* A program that ignores the failure runs on. */
    ck_assert_int_eq(ppaml_phase_init(&tracer, &phase, "phase") + fill_buffers(), 0);
    ck_assert_int_eq(ppaml_tracer_done(&tracer), 0);
}
END_TEST

START_TEST(a_bad_setting_or_a_strict_event_fails_and_writes_nothing)
{
    ck_assert_int_eq(ppaml_tracer_init_with(&tracer, "trace", "strict = sure"), -EINVAL);
    assert_error_has("write on or off");
    ck_assert_int_eq(ppaml_tracer_init_with(&tracer, "trace", "events = cylces\nstrict = on"),
                     -ENOENT);
    assert_error_has("cylces");
    setenv("PPAMLTRACER_MAX_DEPTH", "deep", 1);
    ck_assert_int_eq(ppaml_tracer_init(&tracer, "trace"), 1);
    assert_missing("trace");
}
END_TEST

START_TEST(switched_off_all_calls_succeed_and_nothing_is_written)
{
    ck_assert_int_eq(ppaml_tracer_init_with(&tracer, "trace", "enable = off"), 0);
    ck_assert_int_eq(ppaml_phase_init(&tracer, &phase, "phase") + fill_buffers(), 0);
    ck_assert_int_eq(ppaml_tracer_name_thread(&tracer, "main") + ppaml_tracer_pause(&tracer), 0);
    ck_assert_int_eq(ppaml_tracer_done(&tracer), 0);
    assert_missing("trace");
}
END_TEST

START_TEST(names_have_a_limit)
{
    static char name[16386];
    memset(name, 'n', 16384);
    ck_assert_int_eq(ppaml_tracer_init(&tracer, "trace"), 0);
    ck_assert_int_eq(ppaml_phase_init(&tracer, &phase, name), 0);
    for (int i = 0; i < 10; i++)
        ck_assert_int_eq(ppaml_tracer_name_thread(&tracer, name), 0);
    name[16384] = 'n';
    ck_assert_int_eq(ppaml_phase_init(&tracer, &phase, name), 1);
    assert_error_has("16384");
    ck_assert_int_eq(ppaml_phase_init(&tracer, &phase, NULL), 1);
    ck_assert_int_eq(ppaml_tracer_name_thread(&tracer, name), -ENAMETOOLONG);
    ck_assert_int_eq(ppaml_tracer_name_thread(&tracer, NULL), -EINVAL);
    ck_assert_int_eq(ppaml_tracer_done(&tracer), 0);
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("interface");
    TCase *tests = tcase_create("interface");
    tcase_add_checked_fixture(tests, enter_scratch, remove_scratch);
    tcase_add_test(tests, success_keeps_errno);
    tcase_add_test(tests, the_structs_are_as_in_0_2);
    tcase_add_test(tests, the_path_is_absolute_and_outlives_done);
    tcase_add_test(tests, a_tracer_can_be_used_again);
    tcase_add_test(tests, the_base_comes_from_the_environment);
    tcase_add_test(tests, a_path_that_cannot_be_written_fails_at_init);
    tcase_add_test(tests, a_bad_setting_or_a_strict_event_fails_and_writes_nothing);
    tcase_add_test(tests, switched_off_all_calls_succeed_and_nothing_is_written);
    tcase_add_test(tests, names_have_a_limit);
    suite_add_tcase(suite, tests);
    return suite;
}
