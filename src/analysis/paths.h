/* Numbers the paths of calls, each after its parent. */
#ifndef PPAML_ANALYSIS_PATHS_H
#define PPAML_ANALYSIS_PATHS_H

#include "analysis/consumer.h"
#include "base/error.h"

struct ppaml_path_step {
    uint32_t parent, phase; /* the top has PPAML_NONE for a parent */
    uint32_t length;        /* from 1 */
};

/* Zero-initialise. */
struct ppaml_paths {
    bool is_unfolded; /* else a phase that is already on a path goes back to that part of it */
    PPAML_ARRAY(struct ppaml_path_step) steps; /* by path */
    struct ppaml_keymap index;
    bool has_overlaps; /* so a path may hold a phase that is no longer open */
    PPAML_ARRAY(char) text;
};

/* Only with `may_recur` is the parent searched for the phase. PPAML_NONE without memory. */
uint32_t ppaml_paths_extend(struct ppaml_paths *paths, uint32_t parent, uint32_t phase,
                            bool may_recur);

/* The same for a call that begins inside `parent`, whose path is `above`. */
static inline uint32_t ppaml_paths_enter(struct ppaml_paths *paths, uint32_t above,
                                         const struct ppaml_call *call,
                                         const struct ppaml_call *parent)
{
    paths->has_overlaps |= (parent->flags & PPAML_CALL_OVERLAPS) != 0;
    return ppaml_paths_extend(paths, above, call->phase, call->depth > 1 || paths->has_overlaps);
}

static inline uint32_t ppaml_path_of(const struct ppaml_call *call, size_t slot)
{
    return (uint32_t)(uintptr_t)call->tags[slot];
}

/* For a consumer's `enter`. Gives 0, or -ENOMEM with a message. */
static inline int ppaml_paths_tag(struct ppaml_paths *paths, struct ppaml_call *call,
                                  const struct ppaml_call *parent, size_t slot)
{
    uint32_t path = ppaml_paths_enter(
        paths, parent->level ? ppaml_path_of(parent, slot) : PPAML_NONE, call, parent);
    call->tags[slot] = (void *)(uintptr_t)path;
    return path == PPAML_NONE ? ppaml_fail_memory() : 0;
}

/* Such as "main/solve". It lasts until the next call, and is NULL without memory. */
const char *ppaml_paths_text(struct ppaml_paths *paths, const struct ppaml_trace *trace,
                             uint32_t path);

void ppaml_paths_free(struct ppaml_paths *paths);

#endif
