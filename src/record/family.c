#include "record/family.h"

#include "base/clock.h"
#include "base/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t loader;
static unsigned long long loaded_ns;

/* A library's constructor may trace before this one has run. */
__attribute__((constructor(101))) static void note_loading(void)
{
    if (loader)
        return;
    loaded_ns = ppaml_clock_ns(CLOCK_REALTIME);
    loader = getpid();
}

struct ppaml_family ppaml_family_find(void)
{
    note_loading();
    struct ppaml_family family;
    /* The Python module sets it, for the workers that start afresh. */
    const char *given = secure_getenv("PPAMLTRACER_FAMILY");
    char *rest = NULL;
    long head = given ? strtol(given, &rest, 10) : loader;
    snprintf(family.run_id, sizeof family.run_id, PPAML_JOB_PREFIX "family %ld %llu", head,
             given ? strtoull(rest, NULL, 10) : loaded_ns);
    family.is_head = head == getpid();
    return family;
}
