#include "calls/unmatched.h"

#include "base/patterns.h"

#include <stdio.h>
#include <stdlib.h>

static bool matches_any(const struct ppaml_patterns *patterns, const struct ppaml_intern *names)
{
    for (size_t i = 0; i < names->keys.count; i++)
        if (ppaml_patterns_match(patterns, names->keys.items[i].bytes))
            return true;
    return false;
}

static bool list_unmatched(FILE *list, const char *setting, const char *value,
                           const struct ppaml_run_names *names)
{
    struct ppaml_patterns patterns = {0};
    bool split = ppaml_patterns_split(&patterns, value) == 0;
    for (size_t i = 0; split && i < patterns.count; i++) {
        struct ppaml_patterns one = {.items = &patterns.items[i], .count = 1};
        if (!matches_any(&one, &names->phases) && !matches_any(&one, &names->excluded))
            fprintf(list, "%s%s = %s", ftell(list) ? "; " : "", setting, patterns.items[i]);
    }
    ppaml_patterns_free(&patterns);
    return split;
}

const char *ppaml_unmatched_patterns(struct ppaml_intern *texts,
                                     const struct ppaml_spooled_process *process,
                                     const struct ppaml_run_names *names)
{
    char *text;
    size_t size;
    FILE *list = open_memstream(&text, &size);
    if (!list)
        return NULL;
    bool listed = list_unmatched(list, "exclude", process->exclude, names) &&
                  list_unmatched(list, "include", process->include, names);
    const char *kept = fclose(list) == 0 && listed ? ppaml_intern_keep(texts, text) : NULL;
    free(text);
    return kept;
}
