#include "base/error.h"
#include "base/launcher.h"
#include "base/settings.h"
#include "base/tags.h"
#include "base/trace_names.h"
#include "cli/finishing.h"
#include "cli/options.h"
#include "cli/supervise.h"
#include "spool/run/claim.h"
#include "spool/run/death.h"
#include "spool/run/folder.h"
#include "spool/run/presence.h"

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
    "  --keep WHAT          How much timeline each process keeps: all (default),\n"
    "                       summary for none, or a size such as 64M\n"
    "  --tag KEY=VALUE      A fact about the run, for reports; may be repeated\n"
    "  --repeat N           Run N times, into BASE/run-1, ..., for `diff`;\n"
    "                       stop at the first run that fails\n"
    "  -h, --help           Show this\n\n"
    "Exit status: that of COMMAND.\n";

enum {
    /* A signal to the whole job reaches its processes one by one. */
    STRAGGLER_NAPS = 100,
    STRAGGLER_NAP_US = 10000,
};

struct job {
    char **command;
    struct ppaml_settings settings;
    struct ppaml_launch launch; /* of this process: mpirun may start one record a rank */
    struct ppaml_ending ending;
};

/* Being present keeps the command's processes from finishing the run as each of them ends. */
static int begin_run(const struct job *job, const char *base, struct ppaml_claim *claim,
                     struct ppaml_presence *presence)
{
    char own_id[64];
    sprintf(own_id, "record %d %llu", (int)getpid(),
            (unsigned long long)ppaml_clock_ns(CLOCK_REALTIME));
    const char *run_id = job->settings.run_id ?: job->launch.job[0] ? job->launch.job : own_id;
    int status = ppaml_claim_take(claim, base, run_id, run_id == own_id ? 0 : job->launch.ranks);
    if (status)
        return status;
    if ((status = ppaml_presence_announce(presence, claim->folder, PPAML_NO_RANK)))
        (void)ppaml_fail_path(-status, "write a trace to", claim->folder);
    else
        ppaml_presence_hold(presence);
    ppaml_claim_release(claim, status == 0);
    if (!status && !job->settings.quiet)
        ppaml_claim_explain(claim, base);
    /* The slash guards white space at the name's end, which a setting would lose. */
    char output[PATH_MAX + 1];
    sprintf(output, "%s/", claim->folder);
    setenv("PPAMLTRACER_OUTPUT", output, true);
    setenv("PPAMLTRACER_RUN_ID", run_id, true);
    return status;
}

static int finish_locked(const struct job *job, struct ppaml_claim *claim, bool *wrote)
{
    /* Once the command has ended, so have its ranks on other hosts; but not if it is one of them.
     */
    enum ppaml_liveness liveness = ppaml_run_liveness(claim->folder);
    bool shares_run =
        ppaml_launch_is_parallel(&job->launch) && (job->settings.run_id || job->launch.job[0]);
    if (shares_run && (liveness != PPAML_OVER || ppaml_launch_lacks_size(&job->launch)))
        return 0;
    if (liveness == PPAML_ALIVE)
        return ppaml_fail(EBUSY, "some process is still tracing; the last to end finishes %s",
                          claim->folder);
    /* Ranks that called ppaml_tracer_init_mpi may have finished it themselves. */
    int status = ppaml_folder_kind(claim->folder) == PPAML_FOLDER_FINISHED
                     ? 0
                     : ppaml_cli_finish(claim->folder);
    *wrote = status == 0;
    if (status && status != -ENODATA)
        ppaml_error_set("%s; then run `ppaml-trace recover %s`", ppaml_last_error(), claim->folder);
    return status;
}

static int end_run(const struct job *job, struct ppaml_claim *claim,
                   struct ppaml_presence *presence)
{
    /* Without the lock, which a straggler needs in order to leave. */
    if (job->ending.wait_status) {
        ppaml_presence_end(presence, claim->folder);
        for (int naps = STRAGGLER_NAPS; naps && ppaml_run_liveness(claim->folder) == PPAML_ALIVE;
             naps--)
            usleep(STRAGGLER_NAP_US);
    }
    int status = ppaml_lock_await(&claim->lock, claim->folder, job->settings.quiet);
    ppaml_presence_end(presence, claim->folder);
    if (status)
        return ppaml_fail_path(-status, "finish the trace in", claim->folder);

    bool wrote = false;
    status = finish_locked(job, claim, &wrote);
    ppaml_claim_release(claim, status != -ENODATA);
    if (wrote && !job->settings.quiet)
        ppaml_cli_say("wrote %s/" PPAML_TRACE_ANCHOR, claim->folder);
    return status;
}

/* Fails only if the command was not run: what becomes of the trace does not change its status. */
static int record_once(struct job *job, const char *base)
{
    struct ppaml_claim claim;
    struct ppaml_presence presence;
    int status = begin_run(job, base, &claim, &presence);
    if (status)
        return status;
    const struct ppaml_clock *clock = ppaml_clock_get();
    job->ending = ppaml_supervise(job->command);
    ppaml_run_note_death(claim.folder, job->ending.pid, ppaml_clock_read_all(clock));
    if (end_run(job, &claim, &presence))
        ppaml_cli_say("%s", ppaml_last_error());
    return 0;
}

/* After a run that is not the last. A series that was told to stop ends by that signal. */
static bool may_repeat(struct ppaml_ending *ending, uint64_t run)
{
    if (ending->wait_status)
        ppaml_cli_say("the command failed in run %llu, so it is not repeated",
                      (unsigned long long)run);
    else
        ending->wait_status = W_EXITCODE(0, ending->stop_signal);
    return ending->wait_status == 0;
}

/* The base is claimed as a whole, so that no run of an earlier series is left among these. */
static int record_series(struct job *job, const char *base, uint64_t repeats)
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
        status = record_once(job, folder);
    } while (!status && run < repeats && may_repeat(&job->ending, run));
    if (series.made)
        rmdir(series.folder); /* if no run left a trace */
    return status;
}

static int record(struct job *job, const char *base, uint64_t repeats)
{
    const char *usual_base = getenv("PPAMLTRACER_TRACE_BASE");
    base = base ?: job->settings.output ?: usual_base && *usual_base ? usual_base : "trace";
    if (job->settings.enable)
        return repeats ? record_series(job, base, repeats) : record_once(job, base);
    uint64_t run = 0;
    do
        job->ending = ppaml_supervise(job->command);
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
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"events", required_argument, NULL, 'e'},
        {"keep", required_argument, NULL, 'k'},   {"tag", required_argument, NULL, 't'},
        {"repeat", required_argument, NULL, 'r'}, {0}};
    const char *base = NULL;
    uint64_t repeats = 0;
    for (int option; (option = ppaml_option_next(argc, argv, "+o:e:", options)) != -1;) {
        if (option == 'o')
            base = optarg;
        else if (option == 'e')
            setenv("PPAMLTRACER_EVENTS", optarg, true);
        else if (option == 'k')
            set_keep(optarg);
        else if (option == 't')
            add_tag(optarg);
        else
            repeats = ppaml_option_integer("--repeat", optarg, 1, 1000000);
    }
    if (optind == argc)
        ppaml_usage_error("no command to run; write it after --");

    /* First, so that a mistyped command moves no earlier trace aside. */
    int refusal = ppaml_supervise_look_for(argv[optind]);
    if (refusal)
        return refusal;

    struct job job = {.command = argv + optind};
    ppaml_launch_detect(&job.launch);
    int status = ppaml_settings_load(&job.settings, NULL);
    if (status)
        return ppaml_cli_status(status);
    ppaml_supervise_prepare();
    status = record(&job, base, repeats);
    ppaml_settings_free(&job.settings);
    return status ? ppaml_cli_status(status) : ppaml_supervise_end_like(job.ending.wait_status);
}

const struct ppaml_command ppaml_command_record = {
    "record", "Run a program, and gather all its processes into one trace", help, run};
