/* Chooses the folder for a run, without harming what is at the base already. */
#ifndef PPAML_SPOOL_CLAIM_H
#define PPAML_SPOOL_CLAIM_H

#include "spool/run/lock.h"

#include <limits.h>
#include <stdbool.h>

struct ppaml_claim {
    char folder[PATH_MAX]; /* absolute */
    struct ppaml_lock lock;
    bool made;            /* the folder was not there before */
    bool founded;         /* we made the spool, and did not join one */
    const char *diverted; /* why the base itself was left alone, or NULL */
};

/* Joins the run that has this `run_id` (may be NULL), or founds one that expects `ranks`. Gives 0
 * with the folder locked, or a negative errno with a message. */
int ppaml_claim_take(struct ppaml_claim *claim, const char *base, const char *run_id, int ranks);

/* Joins the run that has this `run_id` without its lock, which many ranks would queue for. Another
 * member must stay in the run meanwhile. False if it is not there. */
bool ppaml_claim_follow(struct ppaml_claim *claim, const char *base, const char *run_id);

/* Unlocks. Unless `used`, what the claim founded or made is removed again. */
void ppaml_claim_release(struct ppaml_claim *claim, bool used);

/* Tells the user of a diversion. */
void ppaml_claim_explain(const struct ppaml_claim *claim, const char *base);

#endif
