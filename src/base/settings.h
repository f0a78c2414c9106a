/* The settings, from all their sources. ppamltracer(7) describes them. */
#ifndef PPAML_BASE_SETTINGS_H
#define PPAML_BASE_SETTINGS_H

#include "base/patterns.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PPAML_SETTINGS_MAX_BYTES = 64 * 1024
};

enum ppaml_clock_order {
    PPAML_CLOCK_ORDERED,
    PPAML_CLOCK_FAST,
};

struct ppaml_settings {
    char *events;                                     /* never NULL once loaded */
    char *output, *run_id, *include, *exclude, *tags; /* NULL: not set */
    uint64_t max_depth, max_size;                     /* 0: no limit */
    uint64_t keep;                                    /* bytes of timeline; UINT64_MAX: all */
    char *keep_ranks;                                 /* NULL: all */
    uint64_t min_duration;                            /* in nanoseconds */
    bool enable, strict, quiet, worker, throttle;
    enum ppaml_clock_order clock;
    struct ppaml_patterns include_patterns, exclude_patterns; /* made by ppaml_settings_load */
};

/* The defaults, those in PPAMLTRACER_DEFAULTS, then `text` (may be NULL), the config file and the
 * environment. Gives 0, or a negative errno with a message and nothing to free. */
int ppaml_settings_load(struct ppaml_settings *settings, const char *text);

/* Applies lines of "key = value". `source` names them in messages. */
int ppaml_settings_parse(struct ppaml_settings *settings, const char *text, size_t size,
                         const char *source);

/* Tells of each variable that looks like a setting and is none. */
void ppaml_settings_notice_typos(void);

/* Whether `include` and `exclude` let a phase of this name be recorded. */
bool ppaml_settings_select(const struct ppaml_settings *settings, const char *phase);

/* The bytes of timeline for this rank. A process with none, -1, counts as rank 0. */
uint64_t ppaml_settings_keep(const struct ppaml_settings *settings, int rank);

void ppaml_settings_free(struct ppaml_settings *settings);

#endif
