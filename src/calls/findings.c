#include "calls/findings.h"

#include <stdlib.h>
#include <string.h>

static const size_t stored_bytes = offsetof(struct ppaml_finding, text);

static bool has_text(enum ppaml_finding_kind kind)
{
    return kind == PPAML_FOUND_NAME || kind == PPAML_FOUND_NO_COUNTERS ||
           kind == PPAML_FOUND_DAMAGE || kind == PPAML_FOUND_SECTION;
}

static void append(struct ppaml_finding_list *findings, const void *bytes, size_t size)
{
    if (!size)
        return;
    if (!PPAML_RESERVE(&findings->bytes, findings->bytes.count + size)) {
        findings->out_of_memory = true;
        return;
    }
    memcpy(findings->bytes.items + findings->bytes.count, bytes, size);
    findings->bytes.count += size;
}

void ppaml_findings_add(struct ppaml_finding_list *findings, enum ppaml_finding_kind kind,
                        uint32_t index, uint64_t value)
{
    struct ppaml_finding finding = {kind, index, value, NULL};
    append(findings, &finding, stored_bytes);
}

void ppaml_findings_add_text(struct ppaml_finding_list *findings, enum ppaml_finding_kind kind,
                             const char *text, size_t length)
{
    ppaml_findings_add(findings, kind, 0, length + 1);
    append(findings, text, length);
    append(findings, "", 1);
}

void ppaml_findings_move(struct ppaml_finding_list *findings, struct ppaml_finding_list *from)
{
    append(findings, from->bytes.items, from->bytes.count);
    findings->out_of_memory |= from->out_of_memory;
    free(from->bytes.items);
    *from = (struct ppaml_finding_list){0};
}

bool ppaml_findings_next(const struct ppaml_finding_list *findings, size_t *offset,
                         struct ppaml_finding *finding)
{
    if (*offset >= findings->bytes.count)
        return false;
    memcpy(finding, findings->bytes.items + *offset, stored_bytes);
    *offset += stored_bytes;
    finding->text = has_text(finding->kind) ? findings->bytes.items + *offset : NULL;
    *offset += finding->text ? finding->value : 0;
    return true;
}
