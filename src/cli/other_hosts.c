#include "cli/other_hosts.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Open MPI refuses a job that has both of these. The first is the user's, and rules out -x. The
 * second holds the -x lines of --tune files, and goes with any other -x. */
#define USERS_LIST "mca_base_env_list"
#define OWN_LIST "mca_base_env_list_internal"
#define AS_VARIABLE "OMPI_MCA_"

static bool begins_with(const char *text, const char *beginning)
{
    return strncmp(text, beginning, strlen(beginning)) == 0;
}

static bool is_listed(const char *name, const char *list, const char *delimiter)
{
    for (size_t length = strlen(name); *list; list += strspn(list, delimiter)) {
        if (begins_with(list, name) && (list[length] == '=' || strchr(delimiter, list[length])))
            return true;
        list += strcspn(list, delimiter);
    }
    return false;
}

/* The list with our variables' names added, or NULL without memory. */
static char *extended(const char *list, const char *delimiter, bool preloads)
{
    char *longer = NULL, name[64];
    size_t size;
    FILE *stream = open_memstream(&longer, &size);
    if (!stream)
        return NULL;
    fputs(list, stream);
    for (char **variable = environ; *variable; variable++) {
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*variable, "="), *variable);
        bool loads = strcmp(name, "LD_PRELOAD") == 0 || strcmp(name, "LD_LIBRARY_PATH") == 0;
        if ((begins_with(name, "PPAMLTRACER_") || (preloads && loads)) &&
            !is_listed(name, list, delimiter))
            fprintf(stream, "%s%s", ftell(stream) ? delimiter : "", name);
    }
    fclose(stream);
    return longer;
}

int ppaml_other_hosts_prepare(char **command, const struct ppaml_automatic *automatic)
{
    /* A script may give its launcher the user's list, which cannot be seen from here. */
    bool preloads = ppaml_automatic_is_wanted(automatic);
    if (!preloads && !begins_with(basename(command[0]), "mpi"))
        return 0;
    char **word = command;
    while (word[1] && strcmp(*word, USERS_LIST) != 0)
        word++;
    const char *users = word[1] ?: getenv(AS_VARIABLE USERS_LIST);
    const char *delimiter = users ? getenv(AS_VARIABLE USERS_LIST "_delimiter") : NULL;
    char *list = extended(users ?: "", delimiter ?: ";", preloads);
    if (!list)
        return ppaml_fail_memory();
    if (word[1]) {
        word[1] = list;
        return 0;
    }
    setenv(users ? AS_VARIABLE USERS_LIST : AS_VARIABLE OWN_LIST, list, true);
    free(list);
    return 0;
}
