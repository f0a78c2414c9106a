/* What `diff` and `compare` share: their options, the table, and the gate. */
#ifndef PPAML_CLI_COMPARING_H
#define PPAML_CLI_COMPARING_H

#include "analysis/tag_changes.h"
#include "cli/analyse.h"
#include "output/table.h"

#define PPAML_COMPARING_HELP                                                            \
    "  --metric NAME         time (default), or a counter\n"                            \
    "  --phase PATTERN       Only the phases that match this shell pattern\n"           \
    "  --across HOW          Of the ranks or threads: max, mean or sum (default: max\n" \
    "                        for ranks' times, else sum)\n"                             \
    "  --stat FIGURE         total (default), or p50 or p99 of single calls' times\n"   \
    "  --fail-above PERCENT  Fail if a phase is surely worse by more than this\n"       \
    "  --format FORMAT       table (default), csv or json\n"

struct ppaml_side_facts {
    size_t runs, ranks, threads; /* the last two of its latest run */
    bool has_untraced_threads, has_fast_clock, mixes_ranks;
};

struct ppaml_comparing {
    const char *metric, *pattern;
    struct ppaml_measure measure;
    double limit_percent; /* NaN: no gate */
    bool requires_proof;
    enum ppaml_format format;

    struct ppaml_comparison comparison;
    struct ppaml_tag_changes tags;
    struct ppaml_notes notes;
    struct ppaml_side_facts sides[PPAML_SIDES];
    enum ppaml_across_choice across; /* as it was applied to several units */
    bool has_ranks;
    char metric_name[256]; /* as the traces spell it */
    char *pattern_refusal;
    enum ppaml_unit unit;
};

struct ppaml_comparing ppaml_comparing_new(void);

/* The letters: m metric, p phase, x across, s stat, a fail-above, f format. */
void ppaml_comparing_take_option(struct ppaml_comparing *comparing, int letter, const char *value);

/* Makes the pass over an open run. Gives 0, or a negative errno with a message. */
int ppaml_comparing_add_run(struct ppaml_comparing *comparing, enum ppaml_side side,
                            struct ppaml_analysis *run, const char *name);

/* Unless `status` is a failure, shows the table and applies the gate. Frees all, and gives the exit
 * status. */
int ppaml_comparing_end(struct ppaml_comparing *comparing, int status);

#endif
