/* A summary is the totals of all a trace's threads. doc/summary-format.md specifies it. */
#ifndef PPAML_CALLS_SUMMARY_H
#define PPAML_CALLS_SUMMARY_H

#include "calls/description.h"
#include "calls/totals/totals.h"

#define PPAML_SUMMARY_VERSION 1

/* Appends the whole file. */
void ppaml_summary_write(struct ppaml_packing *out, const struct ppaml_description *description);

struct ppaml_summary_reader {
    struct ppaml_packing rest;
    bool totals_complete;
    /* Of the thread that was read last: */
    uint64_t thread;
    size_t counters;
    struct ppaml_packing counter_names[PPAML_TOTALS_COUNTERS_MAX];
    struct ppaml_totals totals; /* for the caller to free */
};

/* Keeps `bytes`. Gives NULL, or what is wrong with them. */
const char *ppaml_summary_open(struct ppaml_summary_reader *reader, const void *bytes, size_t size);

/* Gives 1 for a thread, 0 at the end, -EBADMSG or -ENOMEM. It sets no message. */
int ppaml_summary_next(struct ppaml_summary_reader *reader, uint64_t threads, uint64_t regions);

#endif
