/* An archive's global definitions: what its events need in order to be understood. */
#ifndef PPAML_ANALYSIS_OTF2_DEFINITIONS_H
#define PPAML_ANALYSIS_OTF2_DEFINITIONS_H

#include "analysis/otf2/sensor.h"
#include "analysis/trace.h"
#include "base/compiler.h"
#include "base/intern.h"
#include "calls/traits.h"

#include <otf2/otf2.h>

/* Each kind of reference, and what it is mapped to. IDs may be sparse and in any order. */
enum ppaml_reference {
    PPAML_REF_REGION,       /* a phase */
    PPAML_REF_CONTEXT,      /* a phase */
    PPAML_REF_CLASS,        /* an index of `classes`, if it holds any counter */
    PPAML_REF_MEMBER,       /* an index of `members` */
    PPAML_REF_PARAMETER,    /* a ppaml_parameter */
    PPAML_REF_ATTRIBUTE,    /* a ppaml_trait, or one from PPAML_SKIPPED_COUNT on */
    PPAML_REF_VALUE,        /* of a metric class: one of the trace's values */
    PPAML_REF_STRING,       /* an index of `strings` */
    PPAML_REF_NODE,         /* an index of `nodes` */
    PPAML_REF_GROUP,        /* a process */
    PPAML_REF_LOCATION,     /* a thread, while the definitions are read */
    PPAML_REF_SENSOR,       /* an index of `sensors` */
    PPAML_REF_COMMUNICATOR, /* one of the trace's */
    PPAML_REF_RANK_LIST,    /* an index of `rank_lists` */
    PPAML_REF_KINDS
};

enum {
    PPAML_SMALL_REFS = 4096,
    PPAML_SKIPPED_COUNT = 1 << PPAML_TRAITS,
    PPAML_PHASE_OF_SPAN,
    PPAML_ORDINAL_OF_MESSAGE
};

enum ppaml_parameter {
    PPAML_PARAMETER_SIZE,
    PPAML_PARAMETER_SPAN,
    PPAML_PARAMETER_JOINED /* plus a metric */
};

struct ppaml_metric_member {
    const char *name, *description;
    bool is_total, in_seconds;
    bool is_programs; /* an amount or a value of ours */
    double scale;
    uint32_t metric; /* PPAML_NONE unless it is a counter */
};

struct ppaml_metric_class {
    size_t count;
    struct ppaml_metric_member *members;
};

struct ppaml_node {
    const char *name;
    bool is_host;
    OTF2_SystemTreeNodeRef parent;
};

/* A Group that a communicator may have. */
struct ppaml_rank_list {
    bool is_self, has_locations; /* else its members are places in the list that has them */
    OTF2_Paradigm paradigm;
    uint32_t count;
    uint64_t *members;
};

struct ppaml_definitions {
    uint32_t small_references[PPAML_REF_KINDS][PPAML_SMALL_REFS]; /* plus 1, as in a keymap */
    struct ppaml_keymap references;                               /* the others */
    struct ppaml_intern phase_names;
    PPAML_ARRAY(char *) strings;
    PPAML_ARRAY(struct ppaml_metric_member) members;
    PPAML_ARRAY(struct ppaml_metric_class) classes;
    PPAML_ARRAY(struct ppaml_node) nodes;
    PPAML_ARRAY(struct ppaml_sensor) sensors;
    PPAML_ARRAY(struct ppaml_rank_list) rank_lists;
    uint64_t ticks_per_second, first_tick;
    uint64_t chunk_bytes; /* of the event files */
    bool tells_uncounted; /* our earlier archives do not */
    bool shares_locations;
    int status; /* of the callback that interrupted the reading */
};

/* Fills in the trace, whose `path` and `ours` are set. */
int ppaml_definitions_read(struct ppaml_trace *trace, OTF2_Reader *reader);
void ppaml_definitions_free(struct ppaml_definitions *definitions);

PPAML_INLINE uint32_t ppaml_definitions_find(const struct ppaml_definitions *definitions,
                                             enum ppaml_reference kind, uint64_t reference)
{
    return PPAML_LIKELY(reference < PPAML_SMALL_REFS)
               ? definitions->small_references[kind][reference] - 1
               : ppaml_keymap_find(&definitions->references, kind, reference);
}

static inline uint32_t ppaml_resolve(const struct ppaml_trace *trace, enum ppaml_reference kind,
                                     uint64_t reference)
{
    return ppaml_definitions_find(trace->definitions, kind, reference);
}

/* "" if it is not defined. */
const char *ppaml_resolve_string(const struct ppaml_trace *trace, OTF2_StringRef reference);

#endif
