/* What definitions.c and properties.c share. They run twice: first only to collect the strings,
 * which come before everything that uses them, and then to write. */
#ifndef PPAML_ARCHIVE_TABLES_H
#define PPAML_ARCHIVE_TABLES_H

#include "archive/definitions.h"

struct ppaml_location_facts {
    uint32_t process;
    uint64_t events, tid, unfinished;
    const char *name;
};

struct ppaml_tables {
    const struct ppaml_layout *layout;
    const struct ppaml_finding_list *findings;
    struct ppaml_location_facts *locations;
    uint64_t first_ns, last_ns;
    struct ppaml_intern strings, hosts;
    OTF2_GlobalDefWriter *writer; /* NULL in the first pass */
    bool out_of_memory;
};

OTF2_StringRef ppaml_tables_string(struct ppaml_tables *tables, const char *format, ...)
    PPAML_PRINTF(2);

static inline OTF2_ErrorCode ppaml_tables_skip(int unused, ...)
{
    return (void)unused, OTF2_SUCCESS;
}

/* Evaluates its arguments in both passes. Failures reach the writer's error callback. */
#define PPAML_DEFINE(tables, kind, ...)                                                 \
    ((tables)->writer ? OTF2_GlobalDefWriter_Write##kind((tables)->writer, __VA_ARGS__) \
                      : ppaml_tables_skip(0, __VA_ARGS__))

void ppaml_properties_define(struct ppaml_tables *tables);
void ppaml_properties_write_anchor(const struct ppaml_tables *tables, OTF2_Archive *archive,
                                   struct ppaml_outcome *outcome);

#endif
