#include "cli/options.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TYPING_SLIPS = 2
};

static const struct ppaml_command *running;

int ppaml_cli_run(const struct ppaml_command *command, int argc, char **argv)
{
    running = command;
    return command->run(argc, argv);
}

static void say(const char *format, va_list arguments)
{
    char text[4 * PPAML_MESSAGE_MAX];
    vsnprintf(text, sizeof text, format, arguments);
    fputs("ppaml-trace: ", stderr);
    ppaml_terminal_text(stderr, text, SIZE_MAX);
    putc('\n', stderr);
}

void ppaml_cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void ppaml_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fprintf(stderr, "See `ppaml-trace %s%s--help`.\n", running ? running->name : "",
            running ? " " : "");
    exit(PPAML_EXIT_BAD_INPUT);
}

int ppaml_cli_status(int status)
{
    if (status >= 0)
        return status;
    ppaml_cli_say("%s", ppaml_last_error());
    return PPAML_EXIT_BAD_INPUT;
}

void ppaml_cli_exit(int exit_status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        exit_status = ppaml_cli_status(ppaml_fail_path(errno, "write", "the output"));
    exit(exit_status);
}

static _Noreturn void refuse_option(const char *dashes, const char *name,
                                    const struct option *options)
{
    char list[256] = "";
    for (; options->name; options++) {
        size_t used = strlen(list);
        if (options->name[1])
            snprintf(list + used, sizeof list - used, "%s--%s", used ? ", " : "", options->name);
    }
    ppaml_usage_error("unknown option %s%s; %s takes %s", dashes, name, running->name,
                      *list ? list : "no options");
}

static _Noreturn void refuse_long_option(const char *typed, const struct option *options)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(typed + 2, "="), typed + 2);
    for (const struct option *known = options; known->name; known++) {
        if (strcmp(name, known->name) == 0)
            ppaml_usage_error("--%s takes no value", name);
        if (known->name[1] && ppaml_text_distance(name, known->name) <= MOST_TYPING_SLIPS)
            ppaml_usage_error("unknown option --%s; did you mean --%s?", name, known->name);
    }
    refuse_option("--", name, options);
}

int ppaml_option_next(int argc, char **argv, const char *letters, const struct option *options)
{
    /* The colon that tells a missing value from an unknown option goes after any '+'. */
    char quiet_letters[64];
    bool stops_early = letters[0] == '+';
    snprintf(quiet_letters, sizeof quiet_letters, "%s:%s", stops_early ? "+" : "",
             letters + stops_early);
    int before = optind;
    int option = getopt_long(argc, argv, quiet_letters, options, NULL);
    const char *typed = argv[optind - 1];
    if (option == ':')
        ppaml_usage_error("%s needs a value", typed);
    if (option != '?')
        return option;

    bool is_long = optind > before && strncmp(typed, "--", 2) == 0;
    if (is_long ? strcasecmp(typed, "--help") == 0 : optopt == 'h') {
        fputs(running->help, stdout);
        ppaml_cli_exit(PPAML_EXIT_FINE);
    }
    if (is_long)
        refuse_long_option(typed, options);
    refuse_option("-", (char[]){(char)optopt, 0}, options);
}

size_t ppaml_option_choice(const char *what, const char *value, const char *const *choices)
{
    char copy[256], list[1024] = "";
    snprintf(copy, sizeof copy, "%s", value);
    const char *word = ppaml_text_trim(copy), *closest = NULL;
    size_t fewest = MOST_TYPING_SLIPS + 1;
    for (size_t i = 0; choices[i]; i++) {
        if (strcasecmp(word, choices[i]) == 0)
            return i;
        size_t slips = ppaml_text_distance(word, choices[i]), used = strlen(list);
        if (slips < fewest) {
            fewest = slips;
            closest = choices[i];
        }
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
    }
    if (closest)
        ppaml_usage_error("unknown %s '%s'; did you mean '%s'?", what, word, closest);
    ppaml_usage_error("unknown %s '%s'; choose from %s", what, word, list);
}

enum ppaml_format ppaml_option_format(const char *value)
{
    static const char *const names[] = {[PPAML_FORMAT_TABLE] = "table",
                                        [PPAML_FORMAT_CSV] = "csv",
                                        [PPAML_FORMAT_JSON] = "json",
                                        NULL};
    return (enum ppaml_format)ppaml_option_choice("--format", value, names);
}

/* Leaves `ns` alone if there is no text. */
static bool read_moment(char *text, int64_t *ns)
{
    const char *word = ppaml_text_trim(text);
    uint64_t length;
    if (!*word || !ppaml_text_read_duration(word + (*word == '-'), &length))
        return !*word;
    *ns = *word != '-' ? (int64_t)length : length ? -(int64_t)length : INT64_MAX;
    return true;
}

struct ppaml_window ppaml_option_window(const char *value)
{
    struct ppaml_window window = {true, 0, INT64_MAX};
    char copy[128], *to = copy;
    snprintf(copy, sizeof copy, "%s", value);
    char *from = strsep(&to, ":");
    if (!to || !read_moment(from, &window.from_ns) || !read_moment(to, &window.to_ns))
        ppaml_usage_error("--window takes FROM:TO in ns, us, ms, s, min or h, such as 1.5s:2s, "
                          ":10ms, or -1min: for the last minute; not '%s'",
                          value);
    return window;
}

const char *ppaml_option_phase(const char *earlier, const char *value)
{
    if (earlier)
        ppaml_usage_error("give --phase once; for several phases, write '@(%s|%s)'", earlier,
                          value);
    return value;
}

uint64_t ppaml_option_integer(const char *what, const char *value, uint64_t least, uint64_t most)
{
    const char *digits = value + strspn(value, " \t");
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || end[strspn(end, " \t\r\n")] || errno ||
        number < least || number > most)
        ppaml_usage_error("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
                          least, most, value);
    return number;
}

char **ppaml_option_arguments(int argc, char **argv, int count, const char *names)
{
    if (argc - optind < count)
        ppaml_usage_error("%s needs %s", running->name, names);
    if (argc - optind > count)
        ppaml_usage_error("unexpected argument '%s'; %s takes only %s", argv[optind + count],
                          running->name, names);
    return argv + optind;
}

const char *ppaml_option_value_or(const char *absent)
{
    return optarg ?: absent;
}
