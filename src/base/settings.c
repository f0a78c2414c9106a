#include "base/settings.h"

#include "base/error.h"
#include "base/file.h"
#include "base/notice.h"
#include "base/tags.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Each parser takes a trimmed, unquoted value, and on failure says what it wanted. */
typedef int parse_value(const char *value, void *field);

static bool is_one_of(const char *value, const char *const *words)
{
    while (*words && strcasecmp(value, *words) != 0)
        words++;
    return *words != NULL;
}
#define IS_ONE_OF(value, ...) is_one_of(value, (const char *const[]){__VA_ARGS__, NULL})

static int parse_text(const char *value, void *field)
{
    char *copy = NULL;
    if (*value && !(copy = strdup(value)))
        return ppaml_fail_memory();
    free(*(char **)field);
    *(char **)field = copy;
    return 0;
}

static int parse_switch(const char *value, void *field)
{
    bool on = IS_ONE_OF(value, "on", "yes", "true", "1");
    if (!on && !IS_ONE_OF(value, "off", "no", "false", "0"))
        return ppaml_fail(EINVAL, "write on or off");
    *(bool *)field = on;
    return 0;
}

static int parse_clock(const char *value, void *field)
{
    if (!IS_ONE_OF(value, "ordered", "fast"))
        return ppaml_fail(EINVAL, "write ordered or fast");
    *(enum ppaml_clock_order *)field =
        IS_ONE_OF(value, "fast") ? PPAML_CLOCK_FAST : PPAML_CLOCK_ORDERED;
    return 0;
}

static bool means_no_limit(const char *value)
{
    return IS_ONE_OF(value, "", "none", "no limit", "unlimited", "off");
}

static int parse_depth(const char *value, void *field)
{
    char *end;
    unsigned long long depth = strtoull(value, &end, 10);
    if (!means_no_limit(value) &&
        (!isdigit((unsigned char)*value) || *end || depth == 0 || depth > UINT32_MAX))
        return ppaml_fail(EINVAL, "write a whole number from 1 to 4294967295, or none");
    *(uint64_t *)field = depth;
    return 0;
}

/* As in coreutils: K and KiB are 1024, KB is 1000. Gives 0 for anything but a size of 64K or more.
 */
static uint64_t read_size(const char *value)
{
    static const char prefixes[] = "KMGT";
    const char *unit = value;
    double size = ppaml_text_read_decimal(&unit);
    unit += strspn(unit, " \t");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        double step = IS_ONE_OF(++unit, "B") ? 1000 : 1024;
        for (const char *power = prefixes; power <= prefix; power++)
            size *= step;
    }
    bool known_unit = IS_ONE_OF(unit, "", "B", prefix ? "iB" : "bytes", prefix ? "i" : "");
    return known_unit && size >= 64000 && size <= 0x1p62 ? (uint64_t)size : 0;
}

static int parse_size(const char *value, void *field)
{
    if (!(*(uint64_t *)field = read_size(value)) && !means_no_limit(value))
        return ppaml_fail(EINVAL, "write a size of 64K or more, such as 500M or 2 GiB, or none");
    return 0;
}

static int parse_keep(const char *value, void *field)
{
    uint64_t room = IS_ONE_OF(value, "all", "") ? UINT64_MAX : read_size(value);
    if (!room && !IS_ONE_OF(value, "summary"))
        return ppaml_fail(EINVAL, "write all, summary, or a size of 64K or more, such as 64M");
    *(uint64_t *)field = room;
    return 0;
}

static int parse_duration(const char *value, void *field)
{
    *(uint64_t *)field = 0;
    if (!IS_ONE_OF(value, "", "none", "off") && !ppaml_text_read_duration(value, field))
        return ppaml_fail(EINVAL,
                          "write a time with its unit, such as 10us: ns, us, ms, s, min or h");
    return 0;
}

/* Gives 1 if a list such as "0-3,17" has the rank, 0 if it has not, and -1 if it is no such list.
 */
static int lists_rank(const char *list, unsigned long rank)
{
    bool found = !*list || IS_ONE_OF(list, "all");
    if (found || IS_ONE_OF(list, "none"))
        return found;
    for (char *at = (char *)list; *at; at += strspn(at, ", \t")) {
        if (!isdigit((unsigned char)*at))
            return -1;
        unsigned long first = strtoul(at, &at, 10), last = first;
        at += strspn(at, " \t");
        if (*at == '-') {
            at += 1 + strspn(at + 1, " \t");
            if (!isdigit((unsigned char)*at) || (last = strtoul(at, &at, 10)) < first)
                return -1;
        }
        found |= first <= rank && rank <= last;
    }
    return found;
}

static int parse_ranks(const char *value, void *field)
{
    if (lists_rank(value, 0) < 0)
        return ppaml_fail(EINVAL, "write ranks and rising ranges, such as 0-3,17; or all, or none");
    return parse_text(value, field);
}

static int parse_tags(const char *value, void *field)
{
    struct ppaml_tag_text tag;
    int status = 1;
    for (const char *at = value; status > 0;)
        status = ppaml_tags_next(&at, &tag);
    return status ?: parse_text(value, field);
}

#define SETTING(key, variable, parse, is_list)                                              \
    {                                                                                       \
#key, "PPAMLTRACER_" variable, parse, offsetof(struct ppaml_settings, key), is_list \
    }

static const struct setting {
    const char *key, *variable;
    parse_value *parse;
    size_t offset;
    bool is_list;
} table[] = {
    SETTING(events, "EVENTS", parse_text, true),
    SETTING(output, "OUTPUT", parse_text, false),
    SETTING(run_id, "RUN_ID", parse_text, false),
    SETTING(enable, "ENABLE", parse_switch, false),
    SETTING(include, "INCLUDE", parse_text, true),
    SETTING(exclude, "EXCLUDE", parse_text, true),
    SETTING(max_depth, "MAX_DEPTH", parse_depth, false),
    SETTING(max_size, "MAX_SIZE", parse_size, false),
    SETTING(keep, "KEEP", parse_keep, false),
    SETTING(keep_ranks, "KEEP_RANKS", parse_ranks, true),
    SETTING(min_duration, "MIN_DURATION", parse_duration, false),
    SETTING(throttle, "THROTTLE", parse_switch, false),
    SETTING(tags, "TAGS", parse_tags, true),
    SETTING(clock, "CLOCK", parse_clock, false),
    SETTING(strict, "STRICT", parse_switch, false),
    SETTING(quiet, "QUIET", parse_switch, false),
    SETTING(worker, "WORKER", parse_switch, false),
};

static int apply(struct ppaml_settings *settings, const struct setting *setting, const char *value)
{
    int status = setting->parse(value, (char *)settings + setting->offset);
    if (status == -EINVAL)
        return ppaml_fail(EINVAL, "%s cannot be '%.80s'; %s", setting->key, value,
                          ppaml_last_error());
    return status;
}

static const struct setting *find_setting(char *key)
{
    for (char *at = key; *at; at++)
        if (*at == '-' || *at == ' ')
            *at = '_';
    const struct setting *nearest = table;
    for (const struct setting *setting = table; setting < table + PPAML_LENGTH(table); setting++) {
        if (IS_ONE_OF(key, setting->key, setting->variable))
            return setting;
        if (ppaml_text_distance(key, setting->key) < ppaml_text_distance(key, nearest->key))
            nearest = setting;
    }
    ppaml_error_set("there is no setting '%.80s'; did you mean '%s'?", key, nearest->key);
    return NULL;
}

static void cut_trailing_commas(char *value)
{
    size_t length = strlen(value);
    while (length && strchr(", \t", value[length - 1]) && (length < 2 || value[length - 2] != '\\'))
        value[--length] = '\0';
}

/* Takes the quotes, the comment and a trailing comma off a value. */
static int unwrap(char **value, const struct setting *setting)
{
    char *text = ppaml_text_trim(*value);
    bool quoted = *text == '"' || *text == '\'';
    if (quoted) {
        char *close = strchr(text + 1, *text);
        if (!close)
            return ppaml_fail(EINVAL, "the quote is not closed; add %c at the value's end", *text);
        char after = close[1 + strspn(close + 1, ", \t")];
        if (after && after != '#')
            return ppaml_fail(EINVAL, "text follows the closing quote; quote the value as a whole");
        *close = '\0';
        text++;
    } else {
        char *hash = strchr(text, '#');
        while (hash && hash > text && !isblank((unsigned char)hash[-1]))
            hash = strchr(hash + 1, '#');
        if (hash)
            *hash = '\0';
        if (strstr(text, "\u201c") == text || strstr(text, "\u2018") == text)
            return ppaml_fail(EINVAL, "the value is in curly quotes; use straight ones, or none");
    }
    if (!quoted || setting->is_list)
        cut_trailing_commas(text);
    *value = text;
    return 0;
}

static int parse_line(struct ppaml_settings *settings, char *line)
{
    /* Text copied from a web page has no-break spaces. */
    for (char *space = line; (space = strstr(space, "\u00a0"));)
        *(char *)memmove(space, space + 1, strlen(space)) = ' ';
    line = ppaml_text_trim(line);
    if (!*line || *line == '#' || *line == ';')
        return 0;
    char *value = strchr(line, '=');
    if (!value)
        return ppaml_fail(EINVAL, "'%.80s' has no '='; write key = value, or # for a comment",
                          line);
    *value++ = '\0';
    const struct setting *setting = find_setting(ppaml_text_trim(line));
    if (!setting)
        return -EINVAL;
    int status = unwrap(&value, setting);
    return status ? status : apply(settings, setting, value);
}

static int refuse_size(const char *source)
{
    return ppaml_fail(EINVAL, "%s: settings are limited to %d KiB; is this the right file?", source,
                      PPAML_SETTINGS_MAX_BYTES / 1024);
}

int ppaml_settings_parse(struct ppaml_settings *settings, const char *text, size_t size,
                         const char *source)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (size > PPAML_SETTINGS_MAX_BYTES)
        return refuse_size(source);
    if (memchr(text, '\0', size))
        return ppaml_fail(EINVAL, "%s:1: this is UTF-16 or not text; save it as UTF-8", source);
    char *copy = calloc(1, size + 2); /* the last line may lack its line break */
    if (!copy)
        return ppaml_fail_memory();
    memcpy(copy, text, size);
    char *line = copy + (strncmp(copy, byte_order_mark, 3) == 0 ? 3 : 0);
    int status = 0;
    for (unsigned number = 1; *line && !status; number++) {
        size_t length = strcspn(line, "\r\n");
        char *next = line + length + (strncmp(line + length, "\r\n", 2) == 0 ? 2 : 1);
        line[length] = '\0';
        if ((status = parse_line(settings, line)))
            ppaml_error_set("%s:%u: %s", source, number, ppaml_last_error());
        line = next;
    }
    free(copy);
    return status;
}

static int parse_config_file(struct ppaml_settings *settings)
{
    const char *path = secure_getenv("PPAMLTRACER_CONFIG");
    if (!path || !*path)
        return 0;
    char *text;
    size_t size;
    int status = ppaml_file_read(path, PPAML_SETTINGS_MAX_BYTES, &text, &size);
    if (status == -EFBIG)
        return refuse_size(path);
    if (status)
        return ppaml_fail_path(-status, "read PPAMLTRACER_CONFIG's file", path);
    status = ppaml_settings_parse(settings, text, size, path);
    free(text);
    return status;
}

static int parse_variable(struct ppaml_settings *settings, const struct setting *setting)
{
    const char *given = secure_getenv(setting->variable);
    if (!given)
        return 0;
    char *copy = strdup(given);
    if (!copy)
        return ppaml_fail_memory();
    const char *value = ppaml_text_trim(copy);
    int status = *value ? apply(settings, setting, value) : 0;
    free(copy);
    return status ? ppaml_fail(-status, "%s: %s", setting->variable, ppaml_last_error()) : 0;
}

static int parse_defaults(struct ppaml_settings *settings)
{
    char *text = strdup(secure_getenv("PPAMLTRACER_DEFAULTS") ?: "");
    if (!text)
        return ppaml_fail_memory();
    /* Launchers do not pass line breaks on. */
    for (char *at = text; (at = strchr(at, ';'));)
        *at = '\n';
    int status = ppaml_settings_parse(settings, text, strlen(text), "PPAMLTRACER_DEFAULTS");
    free(text);
    return status;
}

int ppaml_settings_load(struct ppaml_settings *settings, const char *text)
{
    *settings = (struct ppaml_settings){.enable = true, .keep = UINT64_MAX};
    int status = parse_defaults(settings);
    if (!status && text)
        status = ppaml_settings_parse(settings, text, strlen(text), "settings argument");
    if (!status)
        status = parse_config_file(settings);
    for (size_t i = 0; i < PPAML_LENGTH(table) && !status; i++)
        status = parse_variable(settings, &table[i]);
    if (!status && !settings->events)
        status = parse_text("auto", &settings->events);
    if (!status)
        status = ppaml_patterns_split(&settings->include_patterns, settings->include)
                     ?: ppaml_patterns_split(&settings->exclude_patterns, settings->exclude);
    if (status)
        ppaml_settings_free(settings);
    return status;
}

static void notice_typo(const char *variable)
{
    static const char *const others[] = {"PPAMLTRACER_CONFIG", "PPAMLTRACER_TRACE_BASE",
                                         "PPAMLTRACER_DEFAULTS", "PPAMLTRACER_FAMILY"};
    const char *nearest = others[0];
    for (size_t i = 1; i < PPAML_LENGTH(others) + PPAML_LENGTH(table); i++) {
        const char *known =
            i < PPAML_LENGTH(others) ? others[i] : table[i - PPAML_LENGTH(others)].variable;
        if (ppaml_text_distance(variable, known) < ppaml_text_distance(variable, nearest))
            nearest = known;
    }
    /* Cluster modules set variables such as PPAMLTRACER_ROOT, which are far from any of ours. */
    if (strcmp(variable, nearest) != 0 && ppaml_text_distance(variable, nearest) <= 2)
        ppaml_notice("%s is ignored; did you mean %s?", variable, nearest);
}

void ppaml_settings_notice_typos(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        char variable[64];
        if (strncasecmp(*entry, "PPAML", 5) == 0 && sscanf(*entry, "%63[^=]", variable) == 1)
            notice_typo(variable);
    }
}

bool ppaml_settings_select(const struct ppaml_settings *settings, const char *phase)
{
    return (!settings->include || ppaml_patterns_match(&settings->include_patterns, phase)) &&
           !ppaml_patterns_match(&settings->exclude_patterns, phase);
}

uint64_t ppaml_settings_keep(const struct ppaml_settings *settings, int rank)
{
    bool keeps = !settings->keep_ranks ||
                 lists_rank(settings->keep_ranks, rank < 0 ? 0 : (unsigned)rank) > 0;
    return keeps ? settings->keep : 0;
}

void ppaml_settings_free(struct ppaml_settings *settings)
{
    for (size_t i = 0; i < PPAML_LENGTH(table); i++)
        if (table[i].parse == parse_text || table[i].is_list)
            parse_text("", (char *)settings + table[i].offset);
    ppaml_patterns_free(&settings->include_patterns);
    ppaml_patterns_free(&settings->exclude_patterns);
}
