#include "counters/list.h"

#include "base/text.h"
#include "counters/resolve.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char spaces[] = " \t\r\n";

bool ppaml_list_is(const char *text, const char *word)
{
    size_t length = strlen(word);
    text += strspn(text, spaces);
    return strncasecmp(text, word, length) == 0 && !text[length + strspn(text + length, spaces)];
}

/* Ends the first item with a NUL, and gives the next or NULL. Commas in PMU/TERMS/ don't count. */
static char *cut_item(char *text)
{
    char *end = text + strcspn(text, ",/");
    if (*end == '/') {
        bool is_breakpoint = strncasecmp(text + strspn(text, spaces), "mem:", 4) == 0;
        char *closing = is_breakpoint ? NULL : strchr(end + 1, '/');
        end = strchrnul(closing ? closing : end, ',');
    }
    if (!*end)
        return NULL;
    *end = '\0';
    return end + 1;
}

/* Adds "A,B,...", each with the modifiers appended. */
static int add_items(ppaml_event_list *list, char *items, const char *modifiers)
{
    for (char *item = items, *next; item; item = next) {
        next = cut_item(item);
        item = ppaml_text_trim(item);
        if (!*item)
            continue;
        if (list->count == PPAML_MAX_EVENTS)
            return ppaml_fail(E2BIG, "the list has more than %d events; name fewer",
                              PPAML_MAX_EVENTS);
        struct ppaml_event *event = PPAML_PUSH(list);
        if (!event)
            return ppaml_fail_memory();
        char typed[2 * PPAML_EVENT_NAME_MAX];
        snprintf(typed, sizeof typed, "%s%s", item, modifiers);
        ppaml_event_resolve(event, typed);
    }
    return 0;
}

/* Events are grouped whenever they can be, so "{A,B}:k" only stands for "A:k,B:k". */
static int add_all(ppaml_event_list *list, char *rest)
{
    int status = 0;
    while (rest && !status) {
        char *plain = strsep(&rest, "{"), *group = strsep(&rest, "}");
        char *modifiers = rest ? ppaml_text_trim(strsep(&rest, ",")) : NULL;
        if (strchr(plain, '}') ||
            (group && (!modifiers || strchr(group, '{') || (*modifiers && *modifiers != ':'))))
            return ppaml_fail(EINVAL, "the braces in the list of events are amiss; write {A,B},C");
        status = add_items(list, plain, "");
        if (group && !status)
            status = add_items(list, group, modifiers);
    }
    return status;
}

int ppaml_list_parse(ppaml_event_list *list, const char *text)
{
    list->count = 0;
    if (ppaml_list_is(text, "none"))
        return 0;
    char *copy = strdup(text);
    int status = copy ? add_all(list, copy) : ppaml_fail_memory();
    free(copy);
    if (!status && !list->count)
        return ppaml_fail(EINVAL, "the list of events is empty; name some, or write auto or none");
    if (status)
        list->count = 0;
    return status;
}

static void append(char line[PPAML_MESSAGE_MAX], const char *separator, const char *text)
{
    size_t used = strlen(line);
    snprintf(line + used, PPAML_MESSAGE_MAX - used, "%s%s", separator, text);
}

int ppaml_list_explain(const ppaml_event_list *list, char line[PPAML_MESSAGE_MAX])
{
    int status = 0;
    bool named[PPAML_MAX_EVENTS] = {0};
    *line = '\0';
    for (size_t i = 0; i < list->count; i++) {
        const struct ppaml_event *event = &list->items[i];
        if (!event->status || named[i])
            continue;
        append(line, status ? ". Nor " : "cannot count ", event->name);
        for (size_t j = i + 1; j < list->count; j++) {
            if (strcmp(list->items[j].problem, event->problem) == 0) {
                append(line, ", ", list->items[j].name);
                named[j] = true;
            }
        }
        append(line, ": ", event->problem);
        status = status ? status : event->status;
    }
    return status;
}
