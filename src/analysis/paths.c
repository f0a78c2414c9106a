#include "analysis/paths.h"

#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>

uint32_t ppaml_paths_extend(struct ppaml_paths *paths, uint32_t parent, uint32_t phase,
                            bool may_recur)
{
    uint32_t path = ppaml_keymap_find(&paths->index, phase, parent);
    if (PPAML_LIKELY(path != PPAML_NONE))
        return path;
    if (!paths->is_unfolded && may_recur)
        for (path = parent; path != PPAML_NONE && paths->steps.items[path].phase != phase;)
            path = paths->steps.items[path].parent;
    struct ppaml_path_step step = {
        parent, phase, parent == PPAML_NONE ? 1 : paths->steps.items[parent].length + 1};
    if (path == PPAML_NONE && PPAML_APPEND(&paths->steps, step))
        path = (uint32_t)paths->steps.count - 1;
    return path == PPAML_NONE || ppaml_keymap_set(&paths->index, phase, parent, path) ? PPAML_NONE
                                                                                      : path;
}

const char *ppaml_paths_text(struct ppaml_paths *paths, const struct ppaml_trace *trace,
                             uint32_t path)
{
    const struct ppaml_path_step *steps = paths->steps.items;
    size_t bytes = 0;
    for (uint32_t step = path; step != PPAML_NONE; step = steps[step].parent)
        bytes += strlen(trace->phases.items[steps[step].phase].name) + 1;
    if (!PPAML_RESERVE(&paths->text, bytes))
        return NULL;
    char *at = paths->text.items + bytes;
    for (char after = '\0'; path != PPAML_NONE; path = steps[path].parent, after = '/') {
        const char *name = trace->phases.items[steps[path].phase].name;
        at -= strlen(name) + 1;
        *stpcpy(at, name) = after;
    }
    return at;
}

void ppaml_paths_free(struct ppaml_paths *paths)
{
    free(paths->steps.items);
    free(paths->index.slots);
    free(paths->text.items);
}
