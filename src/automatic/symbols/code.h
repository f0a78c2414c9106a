/* Names for the code at an address of this process. Functions keep errno. */
#ifndef PPAML_AUTOMATIC_CODE_H
#define PPAML_AUTOMATIC_CODE_H

#include "base/shield.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a file is loaded. */
struct ppaml_code_extent {
    uintptr_t from, to, bias;
};

/* False if no file holds the address. */
bool ppaml_code_extent_of(uintptr_t address, struct ppaml_code_extent *extent);

bool ppaml_code_is_loaded(const struct ppaml_code_extent *extent);

/* All else here needs the lock. Signals wait while it is held, and the time is the tracer's own. */
void ppaml_code_lock(struct ppaml_shield *shield);
void ppaml_code_unlock(const struct ppaml_shield *shield);

/* The texts are to be freed, and are NULL if they are not known or there is no memory. */
struct ppaml_code_place {
    char *name;      /* demangled, and its own in the process; or such as "program+0x1139" */
    uint64_t offset; /* into the function that has that name */
    char *file;
    uint32_t line;
};

/* It may give the lock up for a moment. */
struct ppaml_code_place ppaml_code_place_of(const void *code);

/* How many calls share the frame of a handler at this address, with the inlined ones. SIZE_MAX if
 * its compiler tells of each call that an exception ends. */
size_t ppaml_code_calls_at_handler(const void *code);

/* Gives the range of each library that had been looked at, and is no longer loaded. */
void ppaml_code_forget_unloaded(void (*forget)(uintptr_t from, uintptr_t to));

#endif
