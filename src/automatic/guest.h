/* What each library that is preloaded into a program needs: the core's services, and the functions
 * that it stands in front of. */
#ifndef PPAML_AUTOMATIC_GUEST_H
#define PPAML_AUTOMATIC_GUEST_H

#include "record/client.h"

/* Set by ppaml_guest_is_tracing. */
extern const struct ppaml_client_services *_Atomic ppaml_core;

/* Whether there is a default tracer. It counts as a first use. */
bool ppaml_guest_is_tracing(void);

/* The dlclose that comes after this library's. */
int ppaml_guest_dlclose(void *library);

/* The definition of `name` that would have served `caller`, an address of code or NULL; or NULL. */
void *ppaml_guest_find(const char *name, const void *caller);

/* The same for one that is needed. A linker may have dropped the library that has it, so that is
 * loaded if need be, from a list that ends with NULL. Gives a notice if there is none. */
void *ppaml_guest_find_next(const char *name, const void *caller, const char *const *libraries);

/* The same, looked up once for each place in the source, as a pointer of this type. */
#define PPAML_NEXT(type, name, libraries)                                                 \
    __extension__({                                                                       \
        static void *_Atomic found_;                                                      \
        if (PPAML_UNLIKELY(!found_))                                                      \
            found_ = ppaml_guest_find_next(name, __builtin_return_address(0), libraries); \
        (type) found_;                                                                    \
    })

#endif
