/* An archive's global definitions: what its events need in order to be understood. */
#ifndef PPAML_ANALYSIS_DEFINITIONS_H
#define PPAML_ANALYSIS_DEFINITIONS_H

#include "analysis/sensor.h"
#include "analysis/trace.h"
#include "base/compiler.h"
#include "base/intern.h"

#include <otf2/otf2.h>

/* Each kind of reference, and what it is mapped to. IDs may be sparse and in any order. */
enum ppaml_reference {
    PPAML_REF_REGION,    /* a phase */
    PPAML_REF_CONTEXT,   /* a phase */
    PPAML_REF_CLASS,     /* an index of `classes`, if it holds any counter */
    PPAML_REF_MEMBER,    /* an index of `members` */
    PPAML_REF_PARAMETER, /* 0, if it is the size */
    PPAML_REF_ATTRIBUTE, /* a ppaml_mark */
    PPAML_REF_STRING,    /* an index of `strings` */
    PPAML_REF_NODE,      /* an index of `nodes` */
    PPAML_REF_GROUP,     /* a process */
    PPAML_REF_LOCATION,  /* a thread */
    PPAML_REF_SENSOR,    /* an index of `sensors` */
    PPAML_REF_KINDS
};

enum {
    PPAML_SMALL_REFS = 4096
};

enum ppaml_mark {
    PPAML_MARKED_UNFINISHED = 1,
    PPAML_MARKED_MISMATCH = 2,
    PPAML_MARKED_SUSPENDED = 4,
    PPAML_MARKED_CONTINUED = 8,
    PPAML_MARKED_END_KNOWN = 16,
    PPAML_MARKED_SKIPPED = 32,
    PPAML_MARKED_UNCOUNTED = 64
};

struct ppaml_metric_member {
    const char *name, *description;
    bool is_total, in_seconds;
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

struct ppaml_definitions {
    uint32_t small_references[PPAML_REF_KINDS][PPAML_SMALL_REFS]; /* plus 1, as in a keymap */
    struct ppaml_keymap references;                               /* the others */
    struct ppaml_intern phase_names;
    PPAML_ARRAY(char *) strings;
    PPAML_ARRAY(struct ppaml_metric_member) members;
    PPAML_ARRAY(struct ppaml_metric_class) classes;
    PPAML_ARRAY(struct ppaml_node) nodes;
    PPAML_ARRAY(struct ppaml_sensor) sensors;
    uint64_t ticks_per_second, first_tick;
    int status; /* of the callback that interrupted the reading */
};

/* Fills in the trace, whose `anchor` and `ours` are set. */
int ppaml_definitions_read(struct ppaml_trace *trace, OTF2_Reader *reader);
void ppaml_definitions_free(struct ppaml_definitions *definitions);

/* If the first call comes days after `first_tick`, the trace is made to start with that call. */
int ppaml_origin_move_near_calls(struct ppaml_trace *trace);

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

/* Callbacks for the properties that doc/trace-format.md lists. Their data is the trace. */
OTF2_CallbackCode ppaml_on_process_property(void *data, OTF2_LocationGroupRef group,
                                            OTF2_StringRef name, OTF2_Type type,
                                            OTF2_AttributeValue value);
OTF2_CallbackCode ppaml_on_thread_property(void *data, OTF2_LocationRef location,
                                           OTF2_StringRef name, OTF2_Type type,
                                           OTF2_AttributeValue value);

#endif
