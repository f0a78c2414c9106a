/* A list of events, as `perf stat -e` takes it. */
#ifndef PPAML_COUNTERS_LIST_H
#define PPAML_COUNTERS_LIST_H

#include "base/array.h"
#include "base/error.h"
#include "counters/event.h"

typedef PPAML_ARRAY(struct ppaml_event) ppaml_event_list;

/* Replaces the list's events; `none` gives none. A bad name is kept, with its status. Fails, with a
 * message and an empty list, only if the list as a whole is at fault. */
int ppaml_list_parse(ppaml_event_list *list, const char *text);

/* Whether the text is that word, in any letter case and with any space around it. */
bool ppaml_list_is(const char *text, const char *word);

/* Writes one line on the events that have a status, or "", and gives the first such status. */
int ppaml_list_explain(const ppaml_event_list *list, char line[PPAML_MESSAGE_MAX]);

#endif
