/* What only ppamltracer says of a process or a thread. doc/trace-format.md lists the properties. */
#ifndef PPAML_CALLS_PROPERTIES_H
#define PPAML_CALLS_PROPERTIES_H

#include "calls/description.h"

enum ppaml_property_type {
    PPAML_PROPERTY_TEXT,
    PPAML_PROPERTY_COUNT,
    PPAML_PROPERTY_REAL,
};

struct ppaml_property {
    const char *name;
    enum ppaml_property_type type;
    union {
        const char *text;
        uint64_t count;
        double real;
    };
};

/* A property lasts only for the call. */
struct ppaml_property_taker {
    void (*take)(void *context, const struct ppaml_property *property);
    void *context;
};

void ppaml_properties_of_process(const struct ppaml_description *description, size_t index,
                                 struct ppaml_property_taker taker);

void ppaml_properties_of_thread(const struct ppaml_description *description,
                                const struct ppaml_described_thread *thread,
                                struct ppaml_property_taker taker);

#endif
