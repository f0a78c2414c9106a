#include "../support/unit.h"
#include "base/error.h"
#include "base/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct ppaml_settings settings;

static void clear_environment(void)
{
    clearenv();
}

static void release(void)
{
    ppaml_settings_free(&settings);
}

/* The file is removed at once, and read through its descriptor. */
static void use_config_file(const char *bytes, size_t size)
{
    char path[64];
    FILE *file = tmpfile();
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    fflush(file);
    snprintf(path, sizeof path, "/proc/self/fd/%d", dup(fileno(file)));
    fclose(file);
    setenv("PPAMLTRACER_CONFIG", path, 1);
}

static void assert_refused(const char *text, const char *message)
{
    ck_assert_int_eq(ppaml_settings_load(&settings, text), -EINVAL);
    ck_assert_msg(strstr(ppaml_last_error(), message), "got: %s", ppaml_last_error());
}

START_TEST(defaults)
{
    ck_assert_int_eq(ppaml_settings_load(&settings, NULL), 0);
    ck_assert_str_eq(settings.events, "auto");
    ck_assert(settings.enable && !settings.strict && !settings.quiet);
    ck_assert(!settings.output && !settings.run_id && !settings.max_depth && !settings.max_size);
}
END_TEST

START_TEST(what_is_kept)
{
    ck_assert_int_eq(ppaml_settings_load(&settings, NULL), 0);
    ck_assert(ppaml_settings_keep(&settings, 5) == UINT64_MAX && !settings.min_duration);
    release();
    ck_assert_int_eq(ppaml_settings_load(
                         &settings, "Keep = 64 MiB\nkeep-ranks = 0-3, 17,\nmin duration = 1.5 MS"),
                     0);
    ck_assert_uint_eq(settings.min_duration, 1500000);
    for (int rank = -1; rank < 20; rank++)
        ck_assert_uint_eq(ppaml_settings_keep(&settings, rank),
                          rank <= 3 || rank == 17 ? 64 << 20 : 0);
    release();
    assert_refused("keep = 0", "write all, summary, or a size");
    assert_refused("keep = none", "write all, summary, or a size");
    assert_refused("min_duration = 10", "with its unit");
    assert_refused("min_duration = 1 m", "with its unit");
    assert_refused("keep_ranks = 3-1", "rising ranges");
    assert_refused("keep_ranks = 1-", "rising ranges");
}
END_TEST

START_TEST(later_sources_win)
{
    static const char file[] = "output = file\nrun_id = file\n";
    use_config_file(file, strlen(file));
    setenv("PPAMLTRACER_RUN_ID", " variable ", 1);
    setenv("PPAMLTRACER_OUTPUT", "", 1);
    ck_assert_int_eq(ppaml_settings_load(&settings, "events=argument\noutput=x\nrun_id=x"), 0);
    ck_assert_str_eq(settings.events, "argument");
    ck_assert_str_eq(settings.output, "file");
    ck_assert_str_eq(settings.run_id, "variable");
}
END_TEST

static const char *const spellings[] = {
    "events = cycles,page-faults\nmax_depth = 7\nquiet = on\n",
    "events=cycles,page-faults\nmax_depth=7\nquiet=1",
    "\xef\xbb\xbf"
    "events = cycles,page-faults\r\nmax_depth = 7\r\nquiet = on\r\n",
    "events = cycles,page-faults\rmax_depth = 7\rquiet = on\r",
    "# counters\n\n \t\n  EVENTS\t=  cycles,page-faults  \n; depth\nMax-Depth = 7 # deep\nQuiet = "
    "YES",
    "events = \"cycles,page-faults\" # both\nmax_depth = '7'\nquiet = \"True\",\n",
    "events = cycles,page-faults, \nmax depth = 7,\nquiet = on,\n",
    "events = 'cycles,page-faults,'\nPPAMLTRACER_MAX_DEPTH=07\nquiet = off\nquiet = on\n",
    "events\xc2\xa0=\xc2\xa0"
    "cycles,page-faults\xc2\xa0\nmax_depth = 7\nquiet = on\n",
};

START_TEST(a_file_as_users_type_it)
{
    use_config_file(spellings[_i], strlen(spellings[_i]));
    ck_assert_msg(ppaml_settings_load(&settings, NULL) == 0, "%s", ppaml_last_error());
    ck_assert_str_eq(settings.events, "cycles,page-faults");
    ck_assert_uint_eq(settings.max_depth, 7);
    ck_assert(settings.quiet);
}
END_TEST

START_TEST(a_hash_in_a_word_or_in_quotes_is_text)
{
    ck_assert_int_eq(ppaml_settings_load(&settings, "output = run#3\nrun_id = 'a #b,'"), 0);
    ck_assert_str_eq(settings.output, "run#3");
    ck_assert_str_eq(settings.run_id, "a #b,");
}
END_TEST

static const struct {
    const char *text;
    uint64_t bytes;
} sizes[] = {{"500M", 500ull << 20},
             {"2 GiB", 2ull << 30},
             {"2gb", 2000000000},
             {"1.5k", 0},
             {"1.5 m", 3ull << 19},
             {"100000", 100000},
             {"1T", 1ull << 40},
             {"70000 bytes", 70000},
             {"-1M", 0},
             {"1,5G", 0},
             {"M", 0},
             {"5 MiBs", 0},
             {"99999999999T", 0},
             {"1.500.000", 0}};

START_TEST(sizes_follow_coreutils)
{
    char text[64];
    snprintf(text, sizeof text, "max_size = %s", sizes[_i].text);
    if (!sizes[_i].bytes) {
        assert_refused(text, "such as 500M");
        return;
    }
    ck_assert_int_eq(ppaml_settings_load(&settings, text), 0);
    ck_assert_uint_eq(settings.max_size, sizes[_i].bytes);
}
END_TEST

static const char *const mistakes[][2] = {
    {"\n\nevnets = cycles", ":3: there is no setting 'evnets'; did you mean 'events'?"},
    {"quiet = on\r\nstrict\r\n", ":2: 'strict' has no '='"},
    {"[tracer]", ":1: '[tracer]' has no '='"},
    {"strict = maybe", ":1: strict cannot be 'maybe'; write on or off"},
    {"max_depth = 0", "a whole number from 1"},
    {"max_depth = -3", "a whole number from 1"},
    {"max_depth = 1.5", "a whole number from 1"},
    {"events = \"cycles", "the quote is not closed"},
    {"events = \"cycles\", \"instructions\"", "text follows the closing quote"},
    {"output = \xe2\x80\x9ctrace\xe2\x80\x9d", "curly quotes"},
};

START_TEST(a_mistake_is_named_with_its_line)
{
    assert_refused(mistakes[_i][0], mistakes[_i][1]);
}
END_TEST

START_TEST(a_bad_variable_is_named)
{
    setenv("PPAMLTRACER_ENABLE", "of", 1);
    assert_refused(NULL, "PPAMLTRACER_ENABLE: enable cannot be 'of'");
}
END_TEST

START_TEST(a_file_that_is_not_settings_is_refused)
{
    static char lines[PPAML_SETTINGS_MAX_BYTES + 1];
    memset(lines, '\n', sizeof lines);
    use_config_file(lines, sizeof lines);
    assert_refused(NULL, "limited to 64 KiB");
    use_config_file("\xff\xfeq\0u\0", 6);
    assert_refused(NULL, "save it as UTF-8");
    setenv("PPAMLTRACER_CONFIG", "/dev/zero", 1);
    assert_refused(NULL, "limited to 64 KiB");
    setenv("PPAMLTRACER_CONFIG", "/no/such.conf", 1);
    ck_assert_int_eq(ppaml_settings_load(&settings, NULL), -ENOENT);
    ck_assert(strstr(ppaml_last_error(), "/no/such.conf"));
    use_config_file(lines, sizeof lines - 1);
    ck_assert_int_eq(ppaml_settings_load(&settings, NULL), 0);
}
END_TEST

START_TEST(patterns_select_phases)
{
    ck_assert_int_eq(ppaml_settings_load(&settings, "include = sort*, a\\,b ,\nexclude = *_[0-9]"),
                     0);
    ck_assert(ppaml_settings_select(&settings, "sort"));
    ck_assert(ppaml_settings_select(&settings, "sort/merge"));
    ck_assert(ppaml_settings_select(&settings, "a,b"));
    ck_assert(!ppaml_settings_select(&settings, "sort_1"));
    ck_assert(!ppaml_settings_select(&settings, "Sort"));
    ck_assert(!ppaml_settings_select(&settings, "a"));
    ck_assert(!ppaml_settings_select(&settings, ""));
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("settings");
    TCase *tests = tcase_create("settings");
    tcase_add_checked_fixture(tests, clear_environment, release);
    tcase_add_test(tests, defaults);
    tcase_add_test(tests, what_is_kept);
    tcase_add_test(tests, later_sources_win);
    tcase_add_loop_test(tests, a_file_as_users_type_it, 0, PPAML_LENGTH(spellings));
    tcase_add_test(tests, a_hash_in_a_word_or_in_quotes_is_text);
    tcase_add_loop_test(tests, sizes_follow_coreutils, 0, PPAML_LENGTH(sizes));
    tcase_add_loop_test(tests, a_mistake_is_named_with_its_line, 0, PPAML_LENGTH(mistakes));
    tcase_add_test(tests, a_bad_variable_is_named);
    tcase_add_test(tests, a_file_that_is_not_settings_is_refused);
    tcase_add_test(tests, patterns_select_phases);
    suite_add_tcase(suite, tests);
    return suite;
}
