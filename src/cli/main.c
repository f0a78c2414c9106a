#include "cli/options.h"

#include <locale.h>
#include <string.h>

static const struct ppaml_command *const commands[] = {
    &ppaml_command_record, &ppaml_command_report,  &ppaml_command_calls,   &ppaml_command_waits,
    &ppaml_command_top,    &ppaml_command_scaling, &ppaml_command_compare, &ppaml_command_diff,
    &ppaml_command_export, &ppaml_command_html,    &ppaml_command_recover, &ppaml_command_check,
    &ppaml_command_events,
};

static void print_help(FILE *out)
{
    fputs("Usage: ppaml-trace COMMAND [ARGUMENTS]\n\n"
          "Record, analyse and convert traces of a program's phases.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < PPAML_LENGTH(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nOptions:\n"
          "  -h, --help     Show this; after a command, show that command's help\n"
          "      --version  Show the version\n\n"
          "A TRACE is a trace's folder or its .otf2 file, from any tool that writes OTF2.\n"
          "Exit status: 0 fine, 1 the answer is no, 2 bad usage or input, or no answer.\n",
          out);
}

static const struct ppaml_command *find_command(const char *name)
{
    if (name[0] == '-')
        ppaml_usage_error("the command comes first, and options such as %s after it; only --help "
                          "and --version stand alone",
                          name);
    const char *names[PPAML_LENGTH(commands) + 1] = {NULL};
    for (size_t i = 0; i < PPAML_LENGTH(commands); i++)
        names[i] = commands[i]->name;
    return commands[ppaml_option_choice("command", name, names)];
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return PPAML_EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("ppaml-trace (" PACKAGE_NAME ") " PACKAGE_VERSION);
        return PPAML_EXIT_FINE;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return ppaml_cli_run(find_command(argv[1]), argc - 1, argv + 1);
    if (argc > 2)
        fputs(find_command(argv[2])->help, stdout);
    else
        print_help(stdout);
    return PPAML_EXIT_FINE;
}

int main(int argc, char **argv)
{
    /* Names are UTF-8 in every locale, and numbers always have a decimal point. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* One write a message, so that the messages of several processes do not mix. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    ppaml_cli_exit(dispatch(argc, argv));
}
