#include "record/annotations.h"

#include "base/error.h"
#include "base/tags.h"
#include "record/process_lock.h"

#include <unistd.h>

enum {
    MARK_BYTES_MAX = 1024,
    MARKS_MAX = 10000,
    TAGS_MAX = 1000,
};

/* Gives -ENOSPC, with no message, if the process has as many as it may. */
static int store(struct ppaml_tracer *host, enum ppaml_entry_kind kind, const void *payload,
                 size_t size)
{
    struct ppaml_shield lock;
    int status = 0;
    bool is_full = false;
    ppaml_process_lock(&lock);
    if (ppaml_tracer_is_open(host)) {
        struct ppaml_recording *recording = host->recording;
        uint32_t *count = kind == PPAML_ENTRY_MARK ? &recording->marks : &recording->tags;
        if (!(is_full = *count == (kind == PPAML_ENTRY_MARK ? MARKS_MAX : TAGS_MAX))) {
            ++*count;
            ppaml_journal_add(&recording->journal, kind, payload, size);
            status = ppaml_tracer_store_journal(host);
        }
    }
    ppaml_process_unlock(&lock);
    if (is_full)
        return kind == PPAML_ENTRY_MARK
                   ? ppaml_fail(
                         ENOSPC,
                         "there are already %d marks; for what recurs, use a phase or a value",
                         MARKS_MAX)
                   : ppaml_fail(ENOSPC, "there are already %d tags; for what changes, use a value",
                                TAGS_MAX);
    return status ? ppaml_fail_path(-status, "store a mark or a tag in", host->folder) : 0;
}

int ppaml_annotate(struct ppaml_tracer *tracer, enum ppaml_entry_kind kind, const void *payload,
                   size_t size)
{
    struct ppaml_tracer *host = ppaml_tracer_host(tracer);
    struct ppaml_shield lock;
    int status = 0;
    ppaml_process_lock(&lock);
    if (ppaml_tracer_is_open(host)) {
        ppaml_journal_add(&host->recording->journal, kind, payload, size);
        status = ppaml_tracer_store_journal(host);
    }
    ppaml_process_unlock(&lock);
    return status ? ppaml_fail_path(-status, "write to", host->folder) : 0;
}

int ppaml_annotate_origin(const struct ppaml_phase *phase, const struct ppaml_phase_origin *origin)
{
    struct ppaml_origin_facts facts = {phase->number, origin->role, origin->source.line};
    const char *file = origin->source.file ?: "";
    char payload[sizeof facts + strlen(file) + 1];
    stpcpy(mempcpy(payload, &facts, sizeof facts), file);
    return ppaml_annotate(phase->tracer, PPAML_ENTRY_ORIGIN, payload, sizeof payload);
}

int ppaml_annotate_mark(struct ppaml_tracer *tracer, const char *text)
{
    struct {
        struct ppaml_mark_facts facts;
        char text[MARK_BYTES_MAX + 1];
    } mark = {{ppaml_clock_ticks(ppaml_clock_get()), (uint64_t)getpid()}, ""};
    if (!text)
        return ppaml_fail(EINVAL, "a mark is NULL; give a string");
    size_t length = strnlen(text, sizeof mark.text);
    if (length > MARK_BYTES_MAX)
        return ppaml_fail(ENAMETOOLONG, "a mark is over %d bytes; use a shorter one",
                          MARK_BYTES_MAX);
    memcpy(mark.text, text, length);
    return store(ppaml_tracer_host(tracer), PPAML_ENTRY_MARK, &mark,
                 sizeof mark.facts + length + 1);
}

int ppaml_annotate_tag(struct ppaml_tracer *tracer, const char *key, const char *value)
{
    char both[sizeof(struct ppaml_tag_text)];
    if (!key || !*key || !value)
        return ppaml_fail(EINVAL, "a tag needs a key and a value; give two strings");
    if (strnlen(key, PPAML_TAG_KEY_MAX + 1) > PPAML_TAG_KEY_MAX ||
        strnlen(value, PPAML_TAG_VALUE_MAX + 1) > PPAML_TAG_VALUE_MAX)
        return ppaml_fail(ENAMETOOLONG,
                          "a tag's key is over %d bytes, or its value over %d; use a shorter one",
                          PPAML_TAG_KEY_MAX, PPAML_TAG_VALUE_MAX);
    char *end = stpcpy(stpcpy(both, key) + 1, value) + 1;
    return store(ppaml_tracer_host(tracer), PPAML_ENTRY_TAG, both, (size_t)(end - both));
}

void ppaml_annotate_tags(struct ppaml_tracer *tracer, const char *setting)
{
    struct ppaml_tag_text tag;
    while (setting && ppaml_tags_next(&setting, &tag) > 0)
        if (ppaml_annotate_tag(tracer, tag.key, tag.value))
            ppaml_tracer_count_refused(ppaml_tracer_host(tracer));
}
