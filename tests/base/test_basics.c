#include "../support/unit.h"
#include "base/clock.h"
#include "base/intern.h"
#include "base/text.h"
#include "spool/format/files.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const encodings[][2] = {
    {"plain \"text\"\n", "plain \"text\"\n"},
    {"\xce\xbb \xe6\x97\xa5 \xf0\x9f\x98\x80", "\xce\xbb \xe6\x97\xa5 \xf0\x9f\x98\x80"},
    {"caf\xe9", "caf\\xe9"},
    {"cut \xe6\x97", "cut \\xe6\\x97"},
    {"\xc0\x80", "\\xc0\\x80"},                   /* too long a form */
    {"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
    {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past U+10FFFF */
    {"\xf4\x8f\xbf\xbf\xff", "\xf4\x8f\xbf\xbf\\xff"},
};

START_TEST(valid_text_is_kept_and_the_rest_escaped)
{
    char *text = ppaml_text_to_utf8(encodings[_i][0]);
    ck_assert_str_eq(text, encodings[_i][1]);
    free(text);
}
END_TEST

START_TEST(distance_counts_edits)
{
    ck_assert_uint_eq(ppaml_text_distance("kitten", "sitting"), 3);
    ck_assert_uint_eq(ppaml_text_distance("Cycles", "cylces"), 1);
    ck_assert_uint_eq(ppaml_text_distance("", "abc"), 3);
}
END_TEST

START_TEST(interning_numbers_keys_in_order)
{
    struct ppaml_intern table = {0};
    ck_assert_uint_eq(ppaml_intern_find(&table, "0", 1), PPAML_INTERN_NONE);
    for (unsigned i = 0; i < 3000; i++) {
        char key[16];
        snprintf(key, sizeof key, "%u", i % 1000);
        ck_assert_uint_eq(ppaml_intern_add_text(&table, key), i % 1000);
    }
    ck_assert_uint_eq(ppaml_intern_find(&table, "123", 2), 12);
    ck_assert_uint_eq(ppaml_intern_find(&table, "123", 4), PPAML_INTERN_NONE);
    ppaml_intern_free(&table);
}
END_TEST

START_TEST(numbers_take_a_byte_for_each_eight_bits_after_the_first_five)
{
    uint64_t largest = (UINT64_C(1) << _i) - 1;
    uint8_t bytes[8];
    const uint8_t *end = ppaml_put_number(bytes, largest), *at = bytes;
    ck_assert_int_eq(end - bytes, (_i + 3 + 7) / 8);
    ck_assert_uint_eq(ppaml_take_number(&at), largest);
    ck_assert_ptr_eq(at, end);
}
END_TEST

START_TEST(ticks_keep_the_kernels_time)
{
    const struct ppaml_clock *clock = ppaml_clock_get();
    struct ppaml_clock_reading first = ppaml_clock_read_all(clock);
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    struct ppaml_clock_reading last = ppaml_clock_read_all(clock);
    double seconds = (double)(last.ticks - first.ticks) / (double)clock->ticks_per_second;
    ck_assert_double_eq_tol(1e9 * seconds / (double)(last.monotonic_ns - first.monotonic_ns), 1,
                            0.005);
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("basics");
    TCase *tests = tcase_create("basics");
    tcase_add_loop_test(tests, valid_text_is_kept_and_the_rest_escaped, 0, PPAML_LENGTH(encodings));
    tcase_add_test(tests, distance_counts_edits);
    tcase_add_test(tests, interning_numbers_keys_in_order);
    tcase_add_loop_test(tests, numbers_take_a_byte_for_each_eight_bits_after_the_first_five, 0, 62);
    tcase_add_test(tests, ticks_keep_the_kernels_time);
    suite_add_tcase(suite, tests);
    return suite;
}
