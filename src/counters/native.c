#include "counters/native.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static void initialize(void)
{
    pfm_initialize(); /* If it fails, so does every later call. */
}

/* pfm_terminate is never called, since the program may use libpfm4 too. */
static void start_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize);
}

static bool get_event(int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof *event};
    return pfm_get_event_info(index, PFM_OS_NONE, event) == PFM_SUCCESS;
}

static bool get_mask(const pfm_event_info_t *event, int index, pfm_event_attr_info_t *mask)
{
    *mask = (pfm_event_attr_info_t){.size = sizeof *mask};
    return pfm_get_event_attr_info(event->idx, index, PFM_OS_NONE, mask) == PFM_SUCCESS &&
           mask->type == PFM_ATTR_UMASK;
}

/* Gives the description of the last mask in the name, or else that of the event. */
static const char *describe(int index, const char *name)
{
    pfm_event_info_t event;
    pfm_event_attr_info_t mask;
    if (!get_event(index, &event))
        return "";
    const char *colon = strrchr(name, ':');
    for (int i = 0; colon && i < event.nattrs; i++)
        if (get_mask(&event, i, &mask) && strcasecmp(mask.name, colon + 1) == 0)
            return mask.desc;
    return event.desc;
}

bool ppaml_native_resolve(struct ppaml_event *event, const char *name, unsigned modes)
{
    start_library();
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t encoding = {.attr = &attributes, .size = sizeof encoding};
    int levels =
        (modes & PPAML_MODE_USER ? PFM_PLM3 : 0) | (modes & PPAML_MODE_KERNEL ? PFM_PLM0 : 0);
    int result = pfm_get_os_event_encoding(name, levels, PFM_OS_PERF_EVENT, &encoding);
    if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_ATTR || result == PFM_ERR_NOINIT)
        return false;
    if (result != PFM_SUCCESS) {
        ppaml_event_refuse(event, ENOENT, "%s; `ppaml-trace events '%.*s*'` lists its forms",
                           pfm_strerror(result), (int)strcspn(name, ":."), name);
        return true;
    }
    /* ppaml_code cannot express :u=0 or :mg, and would count user mode instead. */
    if (attributes.exclude_host || (attributes.exclude_user && attributes.exclude_kernel)) {
        ppaml_event_refuse(event, EINVAL,
                           "that counts neither user nor kernel mode; write :u, :k or :uk");
        return true;
    }
    struct ppaml_code code = {
        .type = attributes.type,
        .modes = (attributes.exclude_user ? 0 : PPAML_MODE_USER) |
                 (attributes.exclude_kernel ? 0 : PPAML_MODE_KERNEL),
        .config = attributes.config,
        .config1 = attributes.config1,
        .config2 = attributes.config2,
    };
    event->terms[event->term_count++] = (struct ppaml_term){code, 1};
    snprintf(event->native, sizeof event->native, "%s", name);
    snprintf(event->description, sizeof event->description, "%s", describe(encoding.idx, name));
    return true;
}

static void each_core_event(void (*visit)(const pfm_event_info_t *event, void *context),
                            void *context)
{
    start_library();
    for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type != PFM_PMU_TYPE_CORE)
            continue;
        pfm_event_info_t event;
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
            if (get_event(index, &event))
                visit(&event, context);
    }
}

static void note_event(const pfm_event_info_t *event, void *found)
{
    (void)event;
    *(bool *)found = true;
}

bool ppaml_native_knows_cpu(void)
{
    bool found = false;
    each_core_event(note_event, &found);
    return found;
}

struct name_visitor {
    void (*visit)(const char *name, void *context);
    void *context;
};

static void visit_masks(const pfm_event_info_t *event, void *context)
{
    const struct name_visitor *visitor = context;
    bool has_masks = false;
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t mask;
        char name[PPAML_EVENT_NAME_MAX];
        if (!get_mask(event, i, &mask))
            continue;
        has_masks = true;
        snprintf(name, sizeof name, "%s:%s", event->name, mask.name);
        visitor->visit(name, visitor->context);
    }
    if (!has_masks)
        visitor->visit(event->name, visitor->context);
}

void ppaml_native_each(void (*visit)(const char *name, void *context), void *context)
{
    each_core_event(visit_masks, &(struct name_visitor){visit, context});
}

static void consider_event(const pfm_event_info_t *event, void *hint)
{
    ppaml_hint_consider(hint, event->name);
}

static void consider_name(const char *name, void *hint)
{
    ppaml_hint_consider(hint, name);
}

void ppaml_native_suggest(struct ppaml_hint *hint)
{
    each_core_event(consider_event, hint);
    ppaml_native_each(consider_name, hint);
}
