/* The only part of plugin_host that links the tracer. It never calls done. */
#include "expect.h"

#include <ppaml/tracer.h>

static ppaml_tracer_t tracer;
static ppaml_phase_t work, unload;

__attribute__((constructor)) static void on_load(void)
{
    char name[] = "work";
    EXPECT(ppaml_tracer_init_from_env(&tracer) == 0);
    EXPECT(ppaml_phase_init(&tracer, &work, name) == 0);
    EXPECT(ppaml_phase_init(&tracer, &unload, "unload") == 0);
}

__attribute__((visibility("default"))) void plugin_work(void)
{
    PPAML_SCOPE(&work);
}

__attribute__((destructor)) static void on_unload(void)
{
    PPAML_SCOPE(&unload);
}
