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

/* The Python module sets "HEAD MOMENT MEMBER", for the workers that start afresh. Each of those
 * makes itself the member, so that the other programs which inherit it are left out. */
static bool read_variable(unsigned long long *head, unsigned long long *ns)
{
    char *text = secure_getenv("PPAMLTRACER_FAMILY");
    if (!text)
        return false;
    *head = strtoull(text, &text, 10);
    *ns = strtoull(text, &text, 10);
    long member = strtol(text, NULL, 10);
    return member == getpid() || member == loader;
}

struct ppaml_family ppaml_family_find(void)
{
    note_loading();
    unsigned long long head, ns;
    if (!read_variable(&head, &ns)) {
        head = (unsigned long long)loader;
        ns = loaded_ns;
    }
    struct ppaml_family family = {.is_head = head == (unsigned long long)getpid()};
    snprintf(family.run_id, sizeof family.run_id, PPAML_JOB_PREFIX "family %llu %llu", head, ns);
    return family;
}
