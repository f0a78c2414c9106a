#include "base/error.h"
#include "base/tags.h"
#include "cli/job.h"
#include "cli/options.h"
#include "spool/run/claim.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char help[] =
    "Usage: ppaml-trace record [OPTIONS] -- COMMAND...\n\n"
    "Run COMMAND. Every tracer that it or its children open joins one trace, which is\n"
    "finished however COMMAND ends.\n\n"
    "Options:\n"
    "  -o, --output BASE    The trace's folder (default: the output setting, else\n"
    "                       PPAMLTRACER_TRACE_BASE, else ./trace)\n"
    "  -e, --events EVENTS  What to count, such as cycles,instructions, or none\n"
    "  --functions          Trace each function built with -finstrument-functions;\n"
    "                       keep is then 256M and throttle on, unless they are set\n"
    "  --mpi[=SUFFIX]       Trace MPI's calls and messages\n"
    "  --openmp             Trace OpenMP's parallel regions and barriers\n"
    "  --keep WHAT          How much timeline each process keeps: all (default),\n"
    "                       summary for none, or a size such as 64M\n"
    "  --tag KEY=VALUE      A fact about the run, for reports; may be repeated\n"
    "  --repeat N           Run N times, into BASE/run-1, ..., for `diff`;\n"
    "                       stop at the first run that fails\n"
    "  --ignore-failure     Take any exit status of COMMAND for success\n"
    "  -h, --help           Show this\n\n"
    "Exit status: that of COMMAND.\n";

/* After a run that is not the last. A series that was told to stop ends by that signal. */
static bool may_repeat(struct ppaml_ending *ending, uint64_t run)
{
    if (ending->wait_status)
        ppaml_cli_say(
            "the command failed in run %llu, so it is not repeated; --ignore-failure goes on",
            (unsigned long long)run);
    else
        ending->wait_status = W_EXITCODE(0, ending->stop_signal);
    return ending->wait_status == 0;
}

/* The base is claimed as a whole, so that no run of an earlier series is left among these. */
static int record_series(struct ppaml_job *job, const char *base, uint64_t repeats)
{
    struct ppaml_claim series;
    int status = ppaml_claim_take(&series, base, NULL, 0);
    if (status)
        return status;
    ppaml_claim_release(&series, false);
    if (!job->settings.quiet)
        ppaml_claim_explain(&series, base);
    uint64_t run = 0;
    do {
        char folder[PATH_MAX + 32];
        sprintf(folder, "%s/run-%llu", series.folder, (unsigned long long)++run);
        status = ppaml_job_run(job, folder);
    } while (!status && run < repeats && may_repeat(&job->ending, run));
    if (series.made)
        rmdir(series.folder); /* if no run left a trace */
    return status;
}

static int record(struct ppaml_job *job, const char *base, uint64_t repeats)
{
    const char *usual_base = getenv("PPAMLTRACER_TRACE_BASE");
    base = base ?: job->settings.output ?: usual_base && *usual_base ? usual_base : "trace";
    if (job->settings.enable)
        return repeats ? record_series(job, base, repeats) : ppaml_job_run(job, base);
    uint64_t run = 0;
    do
        ppaml_job_run(job, NULL);
    while (++run < repeats && may_repeat(&job->ending, run));
    return 0;
}

static void set_keep(const char *value)
{
    char line[128];
    struct ppaml_settings checked = {0};
    int length = snprintf(line, sizeof line, "keep = %.100s", value);
    if (!*value || ppaml_settings_parse(&checked, line, (size_t)length, "--keep"))
        ppaml_usage_error(
            "--keep cannot be '%.80s'; write all, summary, or a size of 64K or more, such as 64M",
            value);
    ppaml_settings_free(&checked);
    setenv("PPAMLTRACER_KEEP", value, true);
}

/* Adds it to the `tags` setting, of which the latest value of a key holds. A comma stays in the
 * value. */
static void add_tag(const char *given)
{
    struct ppaml_settings settings;
    if (ppaml_settings_load(&settings, NULL))
        ppaml_usage_error("%s", ppaml_last_error());
    char *tags = malloc(strlen(settings.tags ?: "") + 2 * strlen(given) + 2);
    if (!tags)
        ppaml_cli_exit(ppaml_cli_status(ppaml_fail_memory()));
    char *end = stpcpy(stpcpy(tags, settings.tags ?: ""), ",");
    const char *added = end;
    for (const char *at = given; *at; *end++ = *at++)
        if (*at == ',' || *at == '\\')
            *end++ = '\\';
    *end = '\0';
    struct ppaml_tag_text tag;
    if (ppaml_tags_next(&added, &tag) <= 0)
        ppaml_usage_error("--tag cannot be '%.80s'; write KEY=VALUE, of at most %d and %d bytes",
                          given, PPAML_TAG_KEY_MAX, PPAML_TAG_VALUE_MAX);
    setenv("PPAMLTRACER_TAGS", tags, true);
    free(tags);
    ppaml_settings_free(&settings);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"events", required_argument, NULL, 'e'},
                                            {"functions", no_argument, NULL, 'F'},
                                            {"mpi", optional_argument, NULL, 'M'},
                                            {"openmp", no_argument, NULL, 'O'},
                                            {"keep", required_argument, NULL, 'k'},
                                            {"tag", required_argument, NULL, 't'},
                                            {"repeat", required_argument, NULL, 'r'},
                                            {"ignore-failure", no_argument, NULL, 'i'},
                                            /* In 1.0 this was short for --output. */
                                            {.name = "o", required_argument, NULL, 'o'},
                                            {0}};
    const char *base = NULL;
    uint64_t repeats = 0;
    struct ppaml_job job = {0};
    for (int option; (option = ppaml_option_next(argc, argv, "+o:e:", options)) != -1;) {
        if (option == 'o')
            base = optarg;
        else if (option == 'e')
            setenv("PPAMLTRACER_EVENTS", optarg, true);
        else if (option == 'F')
            job.automatic.functions = true;
        else if (option == 'M')
            job.automatic.mpi = ppaml_option_value_or("");
        else if (option == 'O')
            job.automatic.openmp = true;
        else if (option == 'k')
            set_keep(optarg);
        else if (option == 't')
            add_tag(optarg);
        else if (option == 'i')
            job.ignores_failure = true;
        else
            repeats = ppaml_option_integer("--repeat", optarg, 1, 1000000);
    }
    if (optind == argc)
        ppaml_usage_error("no command to run; write it after --");

    /* First, so that a mistyped command moves no earlier trace aside. */
    int refusal = ppaml_supervise_look_for(argv[optind]);
    if (refusal)
        return refusal;

    job.command = argv + optind;
    int status = ppaml_job_prepare(&job);
    if (status)
        return ppaml_cli_status(status);
    status = record(&job, base, repeats);
    ppaml_settings_free(&job.settings);
    return status ? ppaml_cli_status(status) : ppaml_supervise_end_like(job.ending.wait_status);
}

const struct ppaml_command ppaml_command_record = {
    "record", "Run a program, and gather all its processes into one trace", help, run};
