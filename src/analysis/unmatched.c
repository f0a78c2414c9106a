#include "analysis/unmatched.h"

#include "base/error.h"
#include "base/intern.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MOST_REMARKS = 20
};

/* Gives the separator after the first item of a list, or NULL if that item is the last. */
typedef const char *find_separator(const char *list);

static const char *after_name(const char *names)
{
    return strstr(names, ", ");
}

/* A pattern may itself hold "; ", so that separates two settings only if a key follows it. */
static const char *after_setting(const char *settings)
{
    const char *at = strstr(settings, "; ");
    while (at && fnmatch("; @(include|exclude) = *", at, FNM_EXTMATCH) != 0)
        at = strstr(at + 1, "; ");
    return at;
}

/* `list` may be NULL. Gives false if there is no memory. */
static bool add_items(struct ppaml_intern *set, const char *list, find_separator *find)
{
    while (list && *list) {
        const char *end = find(list);
        size_t length = end ? (size_t)(end - list) : strlen(list);
        if (ppaml_intern_add(set, list, length) == PPAML_INTERN_NONE)
            return false;
        list = end ? end + strlen("; ") : NULL;
    }
    return true;
}

/* The first recorded or excluded phase that the pattern matches, or NULL. */
static const char *first_match(const struct ppaml_trace *trace, const struct ppaml_intern *excluded,
                               const char *pattern, int flags)
{
    for (size_t i = 0; i < trace->phases.count; i++) {
        if (fnmatch(pattern, trace->phases.items[i].name, flags) == 0)
            return trace->phases.items[i].name;
    }
    for (size_t i = 0; i < excluded->keys.count; i++) {
        if (fnmatch(pattern, excluded->keys.items[i].bytes, flags) == 0)
            return excluded->keys.items[i].bytes;
    }
    return NULL;
}

/* `setting` is such as "exclude = Beta". */
static void remark_on(struct ppaml_notes *notes, const struct ppaml_trace *trace,
                      const struct ppaml_intern *excluded, const char *setting)
{
    const char *equals = strstr(setting, " = ");
    const char *pattern = equals ? equals + strlen(" = ") : setting;
    if (first_match(trace, excluded, pattern, 0))
        return;
    const char *meant = first_match(trace, excluded, pattern, FNM_CASEFOLD);
    if (meant)
        ppaml_notes_add(
            notes, PPAML_NOTE_REMARK,
            "This pattern matched no phase: %s. Letter case matters: did you mean '%s'?", setting,
            meant);
    else
        ppaml_notes_add(notes, PPAML_NOTE_REMARK, "This pattern matched no phase: %s", setting);
}

int ppaml_notes_on_unmatched(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    struct ppaml_intern settings = {0}, excluded = {0};
    for (size_t i = 0; i < trace->processes.count && notes->status == 0; i++) {
        const struct ppaml_process_info *process = &trace->processes.items[i];
        if (!add_items(&settings, process->unmatched_patterns, after_setting) ||
            !add_items(&excluded, process->excluded, after_name))
            notes->status = ppaml_fail_memory();
    }
    size_t limit = notes->count + MOST_REMARKS;
    for (size_t i = 0; i < settings.keys.count && notes->count < limit; i++)
        remark_on(notes, trace, &excluded, settings.keys.items[i].bytes);
    ppaml_intern_free(&settings);
    ppaml_intern_free(&excluded);
    return notes->status;
}
