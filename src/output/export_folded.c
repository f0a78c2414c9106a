/* Folded stacks for flame graphs: "outer;inner COST", with each path's exclusive cost. */
#include "output/export.h"

#include "base/error.h"
#include "output/json.h"
#include "output/terminal.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* flamegraph.pl would take the 2 of "step 2 COST" for the first cost of a differential graph. */
static void join_final_number(char *frame)
{
    char *space = strrchr(frame, ' ');
    if (space && isdigit((unsigned char)space[1]) && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
}

/* The format has no quoting, so a name's own semicolons become colons. */
static int write_frame(FILE *out, const char *name, char separator)
{
    char *frame = strdup(name);
    if (!frame)
        return ppaml_fail_memory();
    for (char *at = frame; (at = strchr(at, ';'));)
        *at = ':';
    join_final_number(frame);
    ppaml_terminal_text(out, frame, SIZE_MAX);
    putc(separator, out);
    free(frame);
    return 0;
}

int ppaml_export_folded(FILE *out, const struct ppaml_profile *paths, size_t metric,
                        struct ppaml_notes *notes)
{
    const struct ppaml_trace *trace = paths->trace;
    if (trace->metrics.items[metric].calls_without)
        return ppaml_fail(ENODATA,
                          "%s is absent in some calls, which a flame graph would show as free; "
                          "use another --metric, or --to csv",
                          trace->metrics.items[metric].name);
    /* Rows come parents first, and no path holds a phase twice. */
    const char **names = calloc(trace->phases.count + 1, sizeof *names);
    int status = names ? 0 : ppaml_fail_memory();
    size_t unknown = 0;
    for (size_t i = 0; i < paths->rows.count && status == 0; i++) {
        const struct ppaml_row *row = paths->rows.items[i];
        size_t length = ppaml_path_length(&paths->rows, row);
        names[length - 1] = trace->phases.items[row->key.phase].name;
        bool is_span = trace->phases.items[row->key.phase].is_span;
        double cost = is_span ? row->costs[metric].inclusive : row->costs[metric].exclusive;
        unknown += isnan(cost) && (!is_span || metric == PPAML_TIME);
        if (!(cost > 0))
            continue;
        fputs(is_span ? "(spans);" : "", out);
        for (size_t step = 1; step <= length && status == 0; step++)
            status = write_frame(out, names[step - 1], step < length ? ';' : ' ');
        ppaml_write_real(out, trace->further_runs ? rint(cost) : cost);
        putc('\n', out);
    }
    if (unknown)
        ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                        "The stacks lack %zu path%s whose exclusive %s is not known.", unknown,
                        ppaml_plural(unknown), trace->metrics.items[metric].name);
    free(names);
    return status;
}
