#include "base/error.h"
#include "base/intern.h"
#include "cli/options.h"
#include "counters/generic.h"
#include "counters/native.h"
#include "counters/resolve.h"
#include "counters/survey.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: ppaml-trace events [PATTERN] [--self-test] [--format FORMAT]\n\n"
    "Try each event on this machine, and say why any cannot be counted. Without\n"
    "PATTERN these are the generic events; with one, also the CPU's own. PATTERN is\n"
    "a part of a name, a shell pattern such as '*', or one event, such as r01c7:k.\n\n"
    "Options:\n"
    "  --self-test      Count work of a known size, and show expected beside counted\n"
    "  --format FORMAT  table (the default), csv or json\n"
    "  -h, --help       Show this\n\n"
    "Exit status: 0 fine, 1 the self-test found a wrong count or could count nothing,\n"
    "2 nothing matches PATTERN.\n";

struct row {
    struct ppaml_event event;
    double read_ns;
    const struct ppaml_workload *workload;
    int64_t counted;
    uint32_t note; /* the number of its problem */
};

struct listing {
    const char *pattern;
    PPAML_ARRAY(struct row) rows;
    struct ppaml_intern notes; /* each problem once, for the foot of the table */
    int status;
    char code[PPAML_EVENT_CODE_MAX], verdict[32]; /* texts of the row being written */
};

static bool matches(const struct listing *listing, const char *name)
{
    return strcasestr(name, listing->pattern) || fnmatch(listing->pattern, name, FNM_CASEFOLD) == 0;
}

static bool matches_generic(const struct listing *listing, const struct ppaml_generic *generic)
{
    for (const char *const *alias = generic->aliases; *alias; alias++)
        if (matches(listing, *alias))
            return true;
    return matches(listing, generic->name);
}

/* Tries the named event, or else the workload. */
static void add_row(struct listing *listing, const char *name,
                    const struct ppaml_workload *workload)
{
    struct row *row = PPAML_PUSH(&listing->rows);
    if (row && name)
        row->read_ns = ppaml_survey_event(&row->event, name);
    else if (row)
        ppaml_survey_workload(row->workload = workload, &row->event, &row->counted);
    if (row && row->event.status)
        row->note = ppaml_intern_add_text(&listing->notes, row->event.problem);
    if (!row || row->note == PPAML_INTERN_NONE)
        listing->status = ppaml_fail_memory();
}

static void add_if_matching(const char *name, void *listing)
{
    if (matches(listing, name))
        add_row(listing, name, NULL);
}

/* A raw code, a breakpoint or a name with a modifier is in no list. */
static void add_pattern_itself(struct listing *listing)
{
    struct ppaml_event event;
    ppaml_event_resolve(&event, listing->pattern);
    if (event.term_count)
        add_row(listing, listing->pattern, NULL);
    else
        listing->status = ppaml_fail(ENOENT, "%s: %s", event.name, event.problem);
}

static void try_events(struct listing *listing)
{
    for (const struct ppaml_generic *generic = ppaml_generics; generic->name; generic++)
        if (matches_generic(listing, generic))
            add_row(listing, generic->name, NULL);
    if (*listing->pattern)
        ppaml_native_each(add_if_matching, listing);
    if (!listing->rows.count && !listing->status)
        add_pattern_itself(listing);
}

static void try_workloads(struct listing *listing)
{
    for (const struct ppaml_workload *workload = ppaml_workloads; workload->name; workload++)
        if (matches(listing, workload->event))
            add_row(listing, NULL, workload);
    if (!listing->rows.count && !listing->status)
        listing->status = ppaml_fail(ENOENT, "no self-test matches '%s'; leave it out to run all",
                                     listing->pattern);
}

static struct ppaml_cell text_or_absent(const char *text)
{
    return ppaml_cell_text(*text ? text : NULL);
}

static struct ppaml_cell with_note(struct listing *listing, const struct row *row, const char *word)
{
    snprintf(listing->verdict, sizeof listing->verdict, "%s (%u)", word, row->note + 1);
    return ppaml_cell_text(listing->verdict);
}

static const struct ppaml_column event_columns[] = {
    {{"event"}, "Event", PPAML_UNIT_TEXT, 0},
    {{"available"}, NULL, PPAML_UNIT_TEXT, 0},
    {{NULL}, "Counts", PPAML_UNIT_TEXT, 0},
    {{"read_ns"}, "Read", PPAML_UNIT_NS, 1},
    {{"code"}, "Code", PPAML_UNIT_TEXT, 2},
    {{"native"}, "Native name", PPAML_UNIT_TEXT, 3},
    {{"description"}, "Description", PPAML_UNIT_TEXT, 0},
    {{"problem"}, NULL, PPAML_UNIT_TEXT, 0},
};

static void fill_event(void *context, size_t index, struct ppaml_cell *cell)
{
    struct listing *listing = context;
    const struct row *row = &listing->rows.items[index];
    ppaml_event_format_code(&row->event, listing->code);
    *cell++ = ppaml_cell_text(row->event.name);
    *cell++ = ppaml_cell_flag(!row->event.status);
    *cell++ = row->event.status ? with_note(listing, row, "no") : ppaml_cell_text("yes");
    *cell++ = ppaml_cell_real(row->read_ns);
    *cell++ = text_or_absent(listing->code);
    *cell++ = text_or_absent(row->event.native);
    *cell++ = text_or_absent(row->event.description);
    *cell = text_or_absent(row->event.problem);
}

static const struct ppaml_column test_columns[] = {
    {{"event"}, "Event", PPAML_UNIT_TEXT, 0},        {{"work"}, "Work", PPAML_UNIT_TEXT, 0},
    {{"expected"}, "Expected", PPAML_UNIT_EXACT, 0}, {{"counted"}, "Counted", PPAML_UNIT_EXACT, 0},
    {{"verdict"}, NULL, PPAML_UNIT_TEXT, 0},         {{NULL}, "Verdict", PPAML_UNIT_TEXT, 0},
    {{"problem"}, NULL, PPAML_UNIT_TEXT, 0},
};

static uint64_t expected_of(const struct row *row)
{
    return row->workload->turns * row->workload->per_turn;
}

static bool is_right(const struct row *row)
{
    double expected = (double)expected_of(row);
    return fabs((double)row->counted - expected) <= row->workload->tolerance * expected;
}

static void fill_test(void *context, size_t index, struct ppaml_cell *cell)
{
    struct listing *listing = context;
    const struct row *row = &listing->rows.items[index];
    bool ran = !row->event.status;
    const char *verdict = !ran ? "skipped" : is_right(row) ? "right" : "wrong";
    *cell++ = ppaml_cell_text(row->event.name);
    *cell++ = ppaml_cell_text(row->workload->name);
    *cell++ = ppaml_cell_integer(expected_of(row));
    *cell++ = ppaml_cell_real(ran ? (double)row->counted : NAN);
    *cell++ = ppaml_cell_text(verdict);
    *cell = ran ? ppaml_cell_text(verdict) : with_note(listing, row, verdict);
    cell++->style = !ran ? PPAML_STYLE_PLAIN : is_right(row) ? PPAML_STYLE_GOOD : PPAML_STYLE_BAD;
    *cell = text_or_absent(row->event.problem);
}

static int judge_tests(const struct listing *listing)
{
    size_t right = 0, wrong = 0;
    for (size_t i = 0; i < listing->rows.count; i++)
        if (!listing->rows.items[i].event.status)
            ++*(is_right(&listing->rows.items[i]) ? &right : &wrong);
    return right && !wrong ? PPAML_EXIT_FINE : PPAML_EXIT_NO;
}

static int write_json(const struct ppaml_table *table)
{
    struct ppaml_json json = {.out = stdout};
    ppaml_json_open_object(&json, NULL);
    ppaml_json_integer(&json, "schema", PPAML_JSON_SCHEMA);
    ppaml_json_integer(&json, "hardware_counters", ppaml_survey_counters());
    int status = ppaml_table_write_json(table, &json, "rows");
    ppaml_json_close_object(&json);
    putchar('\n');
    return status;
}

static int write_for_people(const struct ppaml_table *table, const struct ppaml_intern *notes)
{
    struct ppaml_terminal terminal = ppaml_terminal_of(stdout);
    int status = ppaml_table_write_aligned(table, &terminal);
    printf("\nHardware counters free: %zu\n", ppaml_survey_counters());
    for (size_t i = 0; i < notes->keys.count; i++)
        ppaml_terminal_paragraph(&terminal, notes->keys.items[i].bytes,
                                 (size_t)printf("(%zu) ", i + 1));
    return status;
}

static int write_listing(struct listing *listing, bool self_test, enum ppaml_format format)
{
    struct ppaml_table table = {
        .columns = self_test ? test_columns : event_columns,
        .column_count = self_test ? PPAML_LENGTH(test_columns) : PPAML_LENGTH(event_columns),
        .row_count = listing->rows.count,
        .fill = self_test ? fill_test : fill_event,
        .context = listing,
    };
    if (format == PPAML_FORMAT_TABLE)
        return write_for_people(&table, &listing->notes);
    return format == PPAML_FORMAT_JSON ? write_json(&table) : ppaml_table_write_csv(&table, stdout);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"self-test", no_argument, NULL, 's'}, {"format", required_argument, NULL, 'f'}, {0}};
    enum ppaml_format format = PPAML_FORMAT_TABLE;
    bool self_test = false;
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 's')
            self_test = true;
        else
            format = ppaml_option_format(optarg);
    }
    struct listing listing = {
        .pattern = optind < argc ? *ppaml_option_arguments(argc, argv, 1, "PATTERN") : ""};
    if (self_test)
        try_workloads(&listing);
    else
        try_events(&listing);
    int status = ppaml_cli_status(listing.status ? listing.status
                                                 : write_listing(&listing, self_test, format));
    if (!status && self_test)
        status = judge_tests(&listing);
    free(listing.rows.items);
    ppaml_intern_free(&listing.notes);
    return status;
}

const struct ppaml_command ppaml_command_events = {
    "events", "List what can be counted here, and why not", help, run};
