/* A program and its plugin (built with -DPLUGIN), each with the library linked in.
 *
 * two_copies PLUGIN lend: the plugin traces with the program's tracer.
 * two_copies PLUGIN borrow: the program traces with the plugin's.
 * two_copies PLUGIN unload: a thread traces in the plugin, unloads it and ends. */
#include "../survival/expect.h"

#include <dlfcn.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <string.h>

struct copy {
    void (*open)(ppaml_tracer_t *tracer);
    void (*call)(ppaml_tracer_t *tracer, const char *name, const struct copy *inside);
    void (*close)(ppaml_tracer_t *tracer);
};

static void open_tracer(ppaml_tracer_t *tracer)
{
    EXPECT(ppaml_tracer_init(tracer, "trace") == 0);
}

static void call(ppaml_tracer_t *tracer, const char *name, const struct copy *inside)
{
    ppaml_phase_t phase;
    EXPECT(ppaml_phase_init(tracer, &phase, name) == 0);
    EXPECT(ppaml_tracer_name_thread(tracer, NULL) != 0 && strstr(ppaml_last_error(), "NULL"));
    EXPECT(ppaml_tracer_name_thread(tracer, name) == 0);
    ppaml_phase_start_sized(&phase, 3);
    if (inside)
        inside->call(tracer, "inner", NULL);
    ppaml_phase_stop(&phase);
}

static void close_tracer(ppaml_tracer_t *tracer)
{
    EXPECT(ppaml_tracer_done(tracer) == 0);
}

#ifdef PLUGIN
__attribute__((visibility("default"))) const struct copy plugin = {open_tracer, call, close_tracer};
#else
static void trace(const struct copy *owner, const struct copy *other)
{
    ppaml_tracer_t tracer;
    owner->open(&tracer);
    owner->call(&tracer, "outer", other);
    other->close(&tracer);
}

static void *trace_and_unload(void *library)
{
    const struct copy *plugin = dlsym(library, "plugin");
    trace(plugin, plugin);
    EXPECT(dlclose(library) == 0);
    return NULL;
}

int main(int argc, char **argv)
{
    static const struct copy program = {open_tracer, call, close_tracer};
    EXPECT(argc == 3);
    void *library = dlopen(argv[1], RTLD_NOW);
    const struct copy *plugin = library ? dlsym(library, "plugin") : NULL;
    EXPECT(plugin);
    pthread_t thread;
    if (strcmp(argv[2], "lend") == 0)
        trace(&program, plugin);
    else if (strcmp(argv[2], "borrow") == 0)
        trace(plugin, &program);
    else
        EXPECT(!pthread_create(&thread, NULL, trace_and_unload, library) &&
               !pthread_join(thread, NULL));
    return 0;
}
#endif
