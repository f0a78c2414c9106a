/* What the unit tests of counters share. */
#ifndef PPAML_TESTS_COUNTER_HELPERS_H
#define PPAML_TESTS_COUNTER_HELPERS_H

#include "../support/unit.h"
#include "counters/probe.h"

#include <errno.h>
#include <ppaml/counters.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT_HAS(text, part) ck_assert_msg(strstr(text, part), "no '%s' in '%s'", part, text)

#define ASSERT_FAILS(call, errnum, part)      \
    do {                                      \
        ck_assert_int_eq(call, -(errnum));    \
        ASSERT_HAS(ppaml_last_error(), part); \
    } while (0)

static inline Suite *suite_of(const char *name, const TTest *const *tests)
{
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    for (; *tests; tests++)
        tcase_add_test(all, *tests);
    suite_add_tcase(suite, all);
    return suite;
}
#define SUITE_OF(name, ...) suite_of(name, (const TTest *const[]){__VA_ARGS__, NULL})

static inline ppaml_counters_t *open_set(const char *events)
{
    ppaml_counters_t *set;
    ck_assert_msg(ppaml_counters_open(&set, events) == 0, "%s", ppaml_last_error());
    return set;
}

static inline uint64_t exact_count(ppaml_counters_t *set, size_t index)
{
    uint64_t value;
    double coverage;
    ck_assert_msg(ppaml_counters_read(set, index, &value, &coverage) == 0, "%s",
                  ppaml_last_error());
    ck_assert(coverage == 1);
    return value;
}

/* A selection with an open probe, as the recorder has them. */
struct tracing {
    struct ppaml_traced_events *selection;
    struct ppaml_probe *probe;
};

static inline void begin_tracing(struct tracing *tracing, const char *events)
{
    ck_assert_int_eq(ppaml_traced_events_make(&tracing->selection, events, false), 0);
    tracing->probe = malloc(ppaml_probe_bytes(tracing->selection));
    ck_assert_int_eq(ppaml_probe_open(tracing->probe, tracing->selection), 0);
    ck_assert_int_eq(ppaml_probe_read(tracing->probe),
                     (INT64_C(1) << ppaml_traced_events_size(tracing->selection)) - 1);
}

static inline uint64_t traced_total(struct tracing *tracing, size_t index)
{
    ck_assert_int_ge(ppaml_probe_read(tracing->probe), 0);
    return ppaml_probe_total(tracing->probe, index);
}

static inline void end_tracing(struct tracing *tracing)
{
    ppaml_probe_close(tracing->probe, false);
    free(tracing->probe);
    ppaml_traced_events_free(tracing->selection);
}

#endif
