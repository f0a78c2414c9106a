#include "counters/event.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ppaml_event_refuse(struct ppaml_event *event, int errnum, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(event->problem, sizeof event->problem, format, arguments);
    va_end(arguments);
    event->status = -errnum;
}

void ppaml_hint_consider(struct ppaml_hint *hint, const char *name)
{
    size_t distance = ppaml_text_distance(hint->typed, name);
    if (*hint->nearest && distance >= hint->distance)
        return;
    hint->distance = distance;
    snprintf(hint->nearest, sizeof hint->nearest, "%s", name);
}

bool ppaml_event_is_hardware(const struct ppaml_event *event)
{
    return event->term_count && ppaml_code_is_hardware(&event->terms[0].code);
}

void ppaml_event_format_code(const struct ppaml_event *event, char text[PPAML_EVENT_CODE_MAX])
{
    *text = '\0';
    for (size_t i = 0; i < event->term_count; i++) {
        const struct ppaml_term *term = &event->terms[i];
        size_t used = strlen(text), room = PPAML_EVENT_CODE_MAX - used;
        if (term->code.type != PERF_TYPE_RAW)
            snprintf(text, room, "%u:0x%" PRIx64, term->code.type, term->code.config);
        else if (event->term_count == 1)
            snprintf(text, room, "r%04" PRIx64, term->code.config);
        else
            snprintf(text + used, room, "%s%u*r%04" PRIx64, i ? "+" : "", term->weight,
                     term->code.config);
    }
}
