/* What all commands share: reading arguments, speaking on stderr, and ending. Bad usage ends the
 * program with status 2, so a command reads its arguments before it opens anything. */
#ifndef PPAML_CLI_OPTIONS_H
#define PPAML_CLI_OPTIONS_H

#include "analysis/trace.h"
#include "cli/commands.h"
#include "output/table.h"

/* Runs the command; its name and help then serve the functions below. */
int ppaml_cli_run(const struct ppaml_command *command, int argc, char **argv);

/* getopt_long, which itself answers -h, --help and bad options. Gives -1 after the last option. */
int ppaml_option_next(int argc, char **argv, const char *letters, const struct option *options);

/* The index of `value`, in any letter case, among `choices`, which end with NULL. `what` names it
 * in the message, as in "--by". */
size_t ppaml_option_choice(const char *what, const char *value, const char *const *choices);
enum ppaml_format ppaml_option_format(const char *value);

struct ppaml_window ppaml_option_window(const char *value);

/* Refuses a second --phase, which would silently replace the `earlier` one. */
const char *ppaml_option_phase(const char *earlier, const char *value);
uint64_t ppaml_option_integer(const char *what, const char *value, uint64_t least, uint64_t most);

/* After the options: exactly `count` arguments, which `names` describes, as in "TRACE". */
char **ppaml_option_arguments(int argc, char **argv, int count, const char *names);

_Noreturn void ppaml_usage_error(const char *format, ...) PPAML_PRINTF(1);

/* "ppaml-trace: TEXT" on stderr, with control characters escaped. */
void ppaml_cli_say(const char *format, ...) PPAML_PRINTF(1);

/* For a command's last line: 0 stays 0, and a negative errno says ppaml_last_error and gives 2. */
int ppaml_cli_status(int status);

/* Exits, with status 2 if stdout could not be written. */
_Noreturn void ppaml_cli_exit(int exit_status);

/* Of the option in hand, if its value may be left out. */
const char *ppaml_option_value_or(const char *absent);

#endif
