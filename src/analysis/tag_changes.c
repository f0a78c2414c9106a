#include "analysis/tag_changes.h"

#include "base/error.h"

#include <stdlib.h>

int ppaml_tag_changes_add_run(struct ppaml_tag_changes *tags, enum ppaml_side side,
                              const struct ppaml_trace *trace)
{
    for (size_t i = 0; i < trace->tags.count; i++) {
        uint32_t key = ppaml_intern_add_text(&tags->keys, trace->tags.items[i].key);
        const char *value = ppaml_intern_keep(&tags->values, trace->tags.items[i].value);
        if (key == PPAML_INTERN_NONE || !value ||
            !PPAML_RESERVE(&tags->sides, PPAML_SIDES * tags->keys.keys.count))
            return ppaml_fail_memory();
        struct ppaml_tag_side *seen = &tags->sides.items[PPAML_SIDES * key + side];
        seen->value = seen->value ?: value;
        seen->varies |= seen->value != value;
    }
    return 0;
}

void ppaml_tag_changes_note(const struct ppaml_tag_changes *tags, struct ppaml_notes *notes)
{
    for (size_t key = 0; key < tags->keys.keys.count; key++) {
        const struct ppaml_tag_side *before = &tags->sides.items[PPAML_SIDES * key],
                                    *after = before + 1;
        if (before->value != after->value)
            ppaml_notes_add(notes, PPAML_NOTE_REMARK, "A tag differs. %s: %s%s -> %s%s",
                            tags->keys.keys.items[key].bytes, before->value ?: "(none)",
                            before->varies ? " and others" : "", after->value ?: "(none)",
                            after->varies ? " and others" : "");
    }
}

void ppaml_tag_changes_free(struct ppaml_tag_changes *tags)
{
    ppaml_intern_free(&tags->keys);
    ppaml_intern_free(&tags->values);
    free(tags->sides.items);
}
