/* Stops the recording while the finished trace still fits. The archive is several times the size of
 * the spool, so each lane has its allowance promised before it records. */
#ifndef PPAML_SPOOL_BUDGET_H
#define PPAML_SPOOL_BUDGET_H

#include "spool/run/mapping.h"

#include <stdatomic.h>
#include <stdint.h>

/* What libotf2 takes, at most, for an Enter or Leave with its timestamp; for its Metric; and for
 * each value of that, beside the value's own bytes. */
enum {
    PPAML_ARCHIVE_EVENT_BYTES = 14,
    PPAML_ARCHIVE_METRIC_BYTES = 5,
    PPAML_ARCHIVE_VALUE_BYTES = 2,
    PPAML_ARCHIVE_AMOUNT_EVENTS = 3, /* a rise of an amount takes as much as so many of those */
    PPAML_ARCHIVE_MESSAGE_EVENTS = 4,
};

struct ppaml_budget {
    struct ppaml_mapping promised; /* one number, which the run's processes on this host share */
    _Atomic uint64_t next_look;    /* the disk is asked again once this much is promised */
    uint64_t max_size;             /* 0: none */
    const char *folder;
};

/* One lane's allowance, in bytes of archive. */
struct ppaml_allowance {
    uint64_t promised, spent;
    uint64_t spent_by_earlier_threads;
};

/* Gives 0 or a negative errno. Keeps `folder`. */
int ppaml_budget_open(struct ppaml_budget *budget, const char *folder, uint64_t max_size);
void ppaml_budget_close(struct ppaml_budget *budget);

/* Accounts for a phase's definitions. It cannot be refused, but makes the next promise harder. */
void ppaml_budget_charge_phase(struct ppaml_budget *budget, size_t name_length);

/* Promises `bytes` beyond what the allowance has spent. Gives 0, or what forbids it: an errno or
 * PPAML_DROPPED_AT_MAX_SIZE. Async-signal-safe. */
int ppaml_budget_promise(struct ppaml_budget *budget, struct ppaml_allowance *allowance,
                         uint64_t bytes);

#endif
