/* record's options for tracing a program that has no marks. Each preloads a library. */
#ifndef PPAML_CLI_AUTOMATIC_H
#define PPAML_CLI_AUTOMATIC_H

#include <stdbool.h>

struct ppaml_automatic {
    bool functions, openmp;
    const char *mpi; /* its library's suffix, which may be ""; or NULL */
};

static inline bool ppaml_automatic_is_wanted(const struct ppaml_automatic *automatic)
{
    return automatic->functions || automatic->mpi || automatic->openmp;
}

/* Sets the variables for the command. Gives 0, or a negative errno with a message. */
int ppaml_automatic_prepare(const struct ppaml_automatic *automatic);

/* Says what to do about each option that left none of its phases. `roles` is a mask of theirs. */
void ppaml_automatic_explain(const struct ppaml_automatic *automatic, unsigned roles);

#endif
