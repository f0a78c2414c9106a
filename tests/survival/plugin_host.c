/* Unloads a plugin that traced, while a thread that it traced on lives; then forks, and exits.
 * usage: plugin_host PLUGIN */
#include "expect.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>

static void *use_and_unload(void *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    EXPECT(plugin);
    ((void (*)(void))dlsym(plugin, "plugin_work"))();
    EXPECT(dlclose(plugin) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    EXPECT(argc == 2 && pthread_create(&thread, NULL, use_and_unload, argv[1]) == 0);
    pthread_join(thread, NULL);
    int status = 0;
    if (fork() != 0)
        EXPECT(wait(&status) > 0 && status == 0);
    return 0;
}
