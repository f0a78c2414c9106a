#include "counters/resolve.h"

#include "counters/flops.h"
#include "counters/generic.h"
#include "counters/native.h"

#include <ctype.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

/* Cuts each ":u", ":k" or ":uk" off the end. */
static unsigned take_modes(char *name)
{
    unsigned modes = 0;
    for (char *colon; (colon = strrchr(name, ':')) && consists_of(colon + 1, "ukUK"); *colon = '\0')
        modes |= (strpbrk(colon, "uU") ? PPAML_MODE_USER : 0) |
                 (strpbrk(colon, "kK") ? PPAML_MODE_KERNEL : 0);
    return modes ? modes : PPAML_MODE_USER;
}

static void set_code(struct ppaml_event *event, struct ppaml_code code, const char *description)
{
    event->terms[event->term_count++] = (struct ppaml_term){code, 1};
    snprintf(event->description, sizeof event->description, "%s", description);
}

static bool resolve_generic(struct ppaml_event *event)
{
    const struct ppaml_generic *generic = ppaml_generic_find(event->name);
    if (!generic)
        return false;
    snprintf(event->name, sizeof event->name, "%s", generic->name);
    snprintf(event->native, sizeof event->native, "%s", generic->native);
    if (generic->type != PPAML_TYPE_FLOPS) {
        set_code(event, (struct ppaml_code){.type = generic->type, .config = generic->config},
                 generic->description);
        return true;
    }
    ppaml_flops_resolve(event, ppaml_machine_get(), (ppaml_precision_t)generic->config);
    snprintf(event->description, sizeof event->description, "%s%s%s", generic->description,
             *event->native ? " = " : "", event->native);
    return true;
}

static bool resolve_raw(struct ppaml_event *event)
{
    if (tolower((unsigned char)event->name[0]) != 'r')
        return false;
    const char *digits = event->name + (strncasecmp(event->name + 1, "0x", 2) == 0 ? 3 : 1);
    if (!consists_of(digits, "0123456789abcdefABCDEF") || strlen(digits) > 16)
        return false;
    set_code(event,
             (struct ppaml_code){.type = PERF_TYPE_RAW, .config = strtoull(digits, NULL, 16)},
             "Raw event of this CPU");
    return true;
}

/* mem:ADDRESS[/LENGTH][:ACCESS], with perf's defaults. */
static bool resolve_breakpoint(struct ppaml_event *event)
{
    if (strncasecmp(event->name, "mem:", 4) != 0)
        return false;
    char *rest;
    errno = 0;
    const char *digits = event->name + 4;
    uint64_t address = strtoull(digits, &rest, 0);
    /* nm prints hexadecimal with leading zeros, which would be taken for octal. */
    bool is_number = isdigit((unsigned char)digits[0]) &&
                     !(digits[0] == '0' && isdigit((unsigned char)digits[1]));
    bool has_length = *rest == '/';
    uint64_t length = has_length ? strtoull(rest + 1, &rest, 10) : 4;
    const char *access = *rest == ':' ? rest + 1 : *rest ? "" : "rw";
    bool executes = strcasecmp(access, "x") == 0;
    if (errno || !is_number || length < 1 || length > 8 ||
        !(executes || consists_of(access, "rwRW"))) {
        ppaml_event_refuse(event, EINVAL,
                           "not a breakpoint; write mem:0xADDRESS[/LENGTH][:ACCESS], with a length "
                           "of 1 to 8 and an access of r, w, rw or x");
        return true;
    }
    struct ppaml_code code = {
        .type = PERF_TYPE_BREAKPOINT,
        .breakpoint_access = (executes ? HW_BREAKPOINT_X : 0) |
                             (strpbrk(access, "rR") ? HW_BREAKPOINT_R : 0) |
                             (strpbrk(access, "wW") ? HW_BREAKPOINT_W : 0),
        .config1 = address,
        .config2 = executes && !has_length ? sizeof(long) : length,
    };
    set_code(event, code, "Accesses to a watched address");
    return true;
}

static bool has_generic_stem(const char *name)
{
    char stem[PPAML_EVENT_NAME_MAX];
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, ":"), name);
    return ppaml_generic_find(stem) != NULL;
}

/* Refuses the mistakes that libpfm4 would accept as another event, or explain badly. */
static bool refuse_bad_form(struct ppaml_event *event)
{
    const char *name = event->name;
    if (strpbrk(name, " \t\r\n;"))
        ppaml_event_refuse(event, EINVAL, "not one name; put commas between events");
    else if (strchr(name, '/'))
        ppaml_event_refuse(event, EINVAL,
                           "the PMU/TERMS/ form is not supported; give a native name or a raw "
                           "code such as r01c7");
    else if (strcasecmp(name, "auto") == 0 || strcasecmp(name, "none") == 0)
        ppaml_event_refuse(event, EINVAL, "auto and none stand alone; name each event instead");
    else if (has_generic_stem(name))
        ppaml_event_refuse(event, EINVAL, "unknown modifier; write :u, :k or :uk");
    return event->status != 0;
}

/* The native names that `ppaml-trace events` shows come from our own tables. libpfm4 may lack them
 * or the whole CPU, and on some models it refuses to combine their masks. */
static bool resolve_from_tables(struct ppaml_event *event)
{
    const struct ppaml_generic *generic = ppaml_generic_find_native(event->name);
    const struct ppaml_flop_term *term = ppaml_flops_find_term(ppaml_machine_get(), event->name);
    if (generic)
        set_code(event, (struct ppaml_code){.type = generic->type, .config = generic->config},
                 generic->description);
    else if (term)
        set_code(event, (struct ppaml_code){.type = PERF_TYPE_RAW, .config = term->config},
                 "A term of this CPU's FLOP formula");
    else
        return false;
    snprintf(event->native, sizeof event->native, "%s", generic ? generic->native : term->native);
    event->status = 0;
    *event->problem = '\0';
    return true;
}

static bool resolve_native(struct ppaml_event *event, unsigned modes)
{
    bool is_known = ppaml_native_resolve(event, event->name, modes);
    return (!event->term_count && resolve_from_tables(event)) || is_known;
}

static void refuse_unknown(struct ppaml_event *event)
{
    struct ppaml_hint hint = {.typed = event->name};
    ppaml_generic_suggest(&hint);
    ppaml_native_suggest(&hint);
    ppaml_event_refuse(
        event, ENOENT, "no such event; the nearest in `ppaml-trace events` is %s%s", hint.nearest,
        ppaml_native_knows_cpu() ? ""
                                 : ". libpfm4 does not know this CPU: for an event of its own, "
                                   "upgrade libpfm4 or give a raw code such as r01c7");
}

/* Some events would silently count something else in the modes that were asked for. */
static void correct_modes(struct ppaml_event *event, struct ppaml_code *code)
{
    bool is_software = code->type == PERF_TYPE_SOFTWARE;
    if (code->type == PERF_TYPE_TRACEPOINT ||
        (is_software && (code->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                         code->config > PERF_COUNT_SW_EMULATION_FAULTS)))
        code->modes = PPAML_MODE_USER | PPAML_MODE_KERNEL;
    if (!ppaml_code_is_clock(code))
        return;
    if (code->modes == PPAML_MODE_KERNEL)
        ppaml_event_refuse(event, EINVAL,
                           "a clock cannot tell kernel from user mode; count cycles:k instead");
    /* A clock counts both modes whatever is asked, and asking for user mode needs no privilege. */
    code->modes = PPAML_MODE_USER;
}

static void resolve(struct ppaml_event *event, const char *typed)
{
    static const char *const suffixes[] = {"", "", ":k", ":uk"};
    *event = (struct ppaml_event){0};
    if (snprintf(event->name, PPAML_EVENT_NAME_MAX, "%s", typed) >= PPAML_EVENT_NAME_MAX) {
        snprintf(event->name, sizeof event->name, "%.40s...", typed);
        ppaml_event_refuse(event, EINVAL, "a name has at most %d bytes; check the commas",
                           PPAML_EVENT_NAME_MAX - 1);
        return;
    }
    unsigned modes = take_modes(event->name);
    if (!resolve_generic(event) && !resolve_raw(event) && !resolve_breakpoint(event) &&
        !refuse_bad_form(event) && !resolve_native(event, modes))
        refuse_unknown(event);
    for (size_t i = 0; i < event->term_count; i++) {
        struct ppaml_code *code = &event->terms[i].code;
        code->modes = code->modes ? code->modes : modes;
        correct_modes(event, code);
    }
    snprintf(strchr(event->name, '\0'), sizeof ":uk", "%s", suffixes[modes]);
}

void ppaml_event_resolve(struct ppaml_event *event, const char *typed)
{
    resolve(event, typed);
    /* Real names are printable ASCII. A bad one goes into messages, tables and the trace. */
    for (char *at = event->name; *at; at++)
        if (!isascii(*at) || iscntrl((unsigned char)*at))
            *at = '?';
}
