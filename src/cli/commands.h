/* The commands of ppaml-trace, one a file. */
#ifndef PPAML_CLI_COMMANDS_H
#define PPAML_CLI_COMMANDS_H

#include "base/compiler.h"

#include <getopt.h>

enum {
    PPAML_EXIT_FINE = 0,
    PPAML_EXIT_NO = 1,
    PPAML_EXIT_BAD_INPUT = 2
};

struct ppaml_command {
    const char *name;
    const char *summary;               /* one line for the list of commands */
    const char *help;                  /* all of `ppaml-trace NAME --help` */
    int (*run)(int argc, char **argv); /* argv[0] is the name; gives the exit status */
};

extern const struct ppaml_command ppaml_command_calls, ppaml_command_check, ppaml_command_compare,
    ppaml_command_diff, ppaml_command_events, ppaml_command_export, ppaml_command_html,
    ppaml_command_record, ppaml_command_recover, ppaml_command_report, ppaml_command_scaling,
    ppaml_command_top, ppaml_command_waits;

#endif
