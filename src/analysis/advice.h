/* Notes on the phases whose figures the tracer itself distorts, each with the setting to change. */
#ifndef PPAML_ANALYSIS_ADVICE_H
#define PPAML_ANALYSIS_ADVICE_H

#include "analysis/notes.h"
#include "analysis/profile.h"

/* Takes a profile by phase. Gives notes->status. */
int ppaml_advise(struct ppaml_notes *notes, const struct ppaml_profile *profile, bool compensated);

#endif
