#include "cli/automatic.h"

#include "base/error.h"
#include "base/origin.h"
#include "base/text.h"
#include "cli/options.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "libppamltracer-"
#define ENDING ".so.0"

/* With `comes_first`, what was there before has the last word. */
static int add_to_variable(const char *name, const char *value, const char *separator,
                           bool comes_first)
{
    const char *before = getenv(name) ?: "";
    char *both;
    if (asprintf(&both, "%s%s%s", comes_first ? value : before, *before ? separator : "",
                 comes_first ? before : value) < 0)
        return ppaml_fail_memory();
    int status = setenv(name, both, true) == 0 ? 0 : ppaml_fail_memory();
    free(both);
    return status;
}

/* The first place that has the core library: in a build, beside an install that was moved, or where
 * it was installed. */
static void find_folder(char folder[PATH_MAX])
{
    static const char *const places[] = {"/.libs", "/../lib", "/../lib64"};
    char self[PATH_MAX], path[2 * PATH_MAX];
    const char *home = realpath("/proc/self/exe", self) ? dirname(self) : NULL;
    for (size_t i = 0; home && i < PPAML_LENGTH(places); i++) {
        snprintf(path, sizeof path, "%s%s/libppamltracer" ENDING, home, places[i]);
        if (access(path, F_OK) == 0 && realpath(dirname(path), folder))
            return;
    }
    snprintf(folder, PATH_MAX, "%s", PPAML_LIBDIR);
}

/* LD_PRELOAD has no way to quote a space. It keeps the user's own first, as a sanitizer needs. */
static int preload(const char *folder, const char *name, const char *cure)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/" PREFIX "%.100s" ENDING, folder, name);
    if (access(path, F_OK) != 0)
        return ppaml_fail(ENOENT, "there is no %s; %s", path, cure);
    if (!strchr(folder, ' '))
        return add_to_variable("LD_PRELOAD", path, ":", false);
    return add_to_variable("LD_LIBRARY_PATH", folder, ":", true)
               ?: add_to_variable("LD_PRELOAD", strrchr(path, '/') + 1, ":", false);
}

/* With no suffix, and no library that has none, the only one there is serves. */
static int preload_mpi(const char *folder, const char *suffix)
{
    char name[128], pattern[2 * PATH_MAX], cure[1024], list[512] = "";
    snprintf(name, sizeof name, "pmpi%s%.100s", *suffix ? "-" : "", suffix);
    snprintf(pattern, sizeof pattern, "%s/" PREFIX "pmpi*" ENDING, folder);
    glob_t found = {0};
    glob(pattern, GLOB_NOESCAPE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *own = strrchr(found.gl_pathv[i], '/') + 1 + strlen(PREFIX);
        own[strlen(own) - strlen(ENDING)] = '\0';
        if (found.gl_pathc == 1 && !*suffix)
            snprintf(name, sizeof name, "%s", own);
        ppaml_text_extend_list(list, sizeof list, ", ",
                               own[strlen("pmpi")] ? own + strlen("pmpi-") : "(none)");
    }
    globfree(&found);
    snprintf(cure, sizeof cure, "choose --mpi=SUFFIX from: %s", list);
    return preload(folder, name,
                   *list ? cure : "install MPI, and build ppamltracer with --enable-mpi");
}

int ppaml_automatic_prepare(const struct ppaml_automatic *automatic)
{
    static const char cure[] =
        "install elfutils (Debian: libdw-dev), and build ppamltracer with --enable-automatic";
    char folder[PATH_MAX];
    find_folder(folder);
    int status = automatic->functions
                     ? preload(folder, "functions", cure)
                           ?: add_to_variable("PPAMLTRACER_DEFAULTS", "keep = 256M; throttle = on",
                                              "; ", true)
                     : 0;
    if (!status && automatic->openmp)
        status = preload(folder, "openmp", cure);
    return status ?: automatic->mpi ? preload_mpi(folder, automatic->mpi) : 0;
}

void ppaml_automatic_explain(const struct ppaml_automatic *automatic, unsigned roles)
{
    if (automatic->functions && !(roles >> PPAML_ROLE_FUNCTION & 1))
        ppaml_cli_say("no function was recorded; build the program with -finstrument-functions and "
                      "without -static, and "
                      "see that include and exclude leave some");
    if (automatic->openmp && !(roles >> PPAML_ROLE_OPENMP_PARALLEL & 1))
        ppaml_cli_say("no parallel region was recorded; build the program with -fopenmp, and a "
                      "shared OpenMP library");
    if (automatic->mpi && !(roles >> PPAML_ROLE_MPI_OTHER))
        ppaml_cli_say("no MPI call was recorded; the program must use a shared MPI library, the "
                      "one that --mpi "
                      "names, and not through mpi_f08");
}
