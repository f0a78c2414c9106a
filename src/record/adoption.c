#include "record/adoption.h"

#include "base/notice.h"
#include "record/annotations.h"
#include "record/process_lock.h"

#include <stdlib.h>

static bool is_base_of(const struct ppaml_tracer *host, const char *base)
{
    if (!base)
        return false;
    char *folder = realpath(base, NULL);
    bool is_same = strcmp(base, host->base) == 0 || (folder && strcmp(folder, host->folder) == 0);
    free(folder);
    return is_same;
}

/* False if the host has an open adopter. */
static bool join(struct ppaml_tracer *host, struct ppaml_tracer *adopter, bool *events_differ)
{
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    bool joins =
        ppaml_tracer_is_open(host) && (!host->adopter || !ppaml_tracer_is_open(host->adopter));
    if (joins) {
        const struct ppaml_settings *hosts = &host->recording->settings;
        *events_differ = strcmp(hosts->events, adopter->adopted_settings->events) != 0;
        if (hosts->max_depth)
            adopter->adopted_settings->max_depth = 0;
        /* While its gate is its host's, its phases take the host's paths. */
        adopter->gate =
            (uintptr_t)host | (adopter->adopted_settings->max_depth ? PPAML_ASKS_FILTER : 0);
        adopter->next = host->adopter; /* so that leak checkers see them all */
        host->adopter = adopter;
    }
    ppaml_process_unlock(&lock);
    return joins;
}

struct ppaml_tracer *ppaml_adopter_make(struct ppaml_tracer *host,
                                        const struct ppaml_open_request *request)
{
    struct {
        struct ppaml_tracer tracer;
        struct ppaml_settings settings;
    } *made = calloc(1, sizeof *made);
    if (!made || ppaml_settings_load(&made->settings, request->settings) != 0) {
        free(made);
        return NULL;
    }
    struct ppaml_tracer *adopter = &made->tracer;
    *adopter = (struct ppaml_tracer){.owner = host->owner,
                                     .owner_mark = host->owner_mark,
                                     .folder = host->folder,
                                     .quiet = made->settings.quiet,
                                     .host = host,
                                     .adopted_settings = &made->settings};
    bool events_differ;
    if (!made->settings.enable ||
        !is_base_of(host, ppaml_open_request_base(request, &made->settings)) ||
        !join(host, adopter, &events_differ)) {
        ppaml_settings_free(&made->settings);
        free(made);
        return NULL;
    }
    if (events_differ && !adopter->quiet && !request->team)
        ppaml_notice("%s was opened earlier, by a named phase, so it keeps its events and does not "
                     "count %s; "
                     "set PPAMLTRACER_EVENTS for both",
                     host->folder, made->settings.events);
    ppaml_annotate_tags(host, made->settings.tags);
    return adopter;
}
