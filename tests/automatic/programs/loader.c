/* loader PLUGIN...: prints what each one's `work` gives, and unloads it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        if (!plugin)
            return 1;
        printf("%ld\n", ((long (*)(void))dlsym(plugin, "work"))());
        dlclose(plugin);
    }
    return 0;
}
