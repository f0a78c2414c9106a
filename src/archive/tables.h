/* What the parts of an archive's global definitions share while they are written. */
#ifndef PPAML_ARCHIVE_TABLES_H
#define PPAML_ARCHIVE_TABLES_H

#include "calls/description.h"

#include <otf2/otf2.h>

/* The definitions are gone through twice: first only to collect the strings, which come before
 * everything that uses them, and then to write. */
struct ppaml_tables {
    const struct ppaml_description *description;
    const struct ppaml_layout *layout;
    struct ppaml_intern strings;
    OTF2_GlobalDefWriter *writer; /* NULL the first time */
    bool out_of_memory;
    OTF2_GroupRef next_group;
    OTF2_MetricRef next_class;
    OTF2_MetricMemberRef next_member;
    /* Whose properties are being defined: */
    bool of_process;
    uint64_t owner;
};

OTF2_StringRef ppaml_tables_string(struct ppaml_tables *tables, const char *bytes);

static inline OTF2_ErrorCode ppaml_write_nothing(int unused, ...)
{
    return (void)unused, OTF2_SUCCESS;
}

/* Evaluates its arguments both times. Failures reach the writer's error callback. */
#define DEFINE(kind, ...)                                                           \
    (tables->writer ? OTF2_GlobalDefWriter_Write##kind(tables->writer, __VA_ARGS__) \
                    : ppaml_write_nothing(0, __VA_ARGS__))
#define TEXT(bytes) ppaml_tables_string(tables, bytes)

#endif
