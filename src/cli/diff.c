#include "cli/comparing.h"
#include "cli/options.h"
#include "cli/runs.h"

static const char help[] =
    "Usage: ppaml-trace diff BEFORE AFTER [OPTIONS]\n\n"
    "Show how each phase's inclusive cost changed, beyond the noise between runs.\n"
    "Each side is a folder of runs, as `record --repeat` makes, or one trace. With\n"
    "one run on a side the noise is not known, and every verdict is `unknown`.\n"
    "`compare` runs both sides in turns, which a machine's drift cannot mislead.\n\n"
    "Options:\n" PPAML_COMPARING_HELP
    "  --require-proof       Pass only if every interval lies below that limit\n"
    "  -h, --help            Show this\n\n"
    "Exit status with --fail-above: 0 passed, 1 a phase is worse, 2 it cannot judge.\n";

static int add_side(struct ppaml_comparing *comparing, enum ppaml_side side, const char *argument)
{
    struct ppaml_runs runs = {argument, .notes = &comparing->notes};
    struct ppaml_analysis run;
    int status = 0;
    while (!status && (status = ppaml_runs_open_next(&runs, &run)) > 0) {
        status = ppaml_comparing_add_run(comparing, side, &run, runs.path);
        ppaml_analysis_close(&run);
    }
    ppaml_runs_free(&runs);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"metric", required_argument, NULL, 'm'},     {"phase", required_argument, NULL, 'p'},
        {"across", required_argument, NULL, 'x'},     {"stat", required_argument, NULL, 's'},
        {"fail-above", required_argument, NULL, 'a'}, {"format", required_argument, NULL, 'f'},
        {"require-proof", no_argument, NULL, 'P'},    {0}};
    struct ppaml_comparing comparing = ppaml_comparing_new();
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 'P')
            comparing.requires_proof = true;
        else
            ppaml_comparing_take_option(&comparing, option, optarg);
    }
    if (comparing.requires_proof && isnan(comparing.limit_percent))
        ppaml_usage_error("--require-proof needs a limit; add --fail-above PERCENT");
    char **sides = ppaml_option_arguments(argc, argv, PPAML_SIDES, "BEFORE and AFTER");
    int status = add_side(&comparing, PPAML_BEFORE, sides[PPAML_BEFORE])
                     ?: add_side(&comparing, PPAML_AFTER, sides[PPAML_AFTER]);
    return ppaml_comparing_end(&comparing, status);
}

const struct ppaml_command ppaml_command_diff = {
    "diff", "Show what changed between two sets of runs, beyond noise", help, run};
