#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "cli/comparing.h"
#include "cli/job.h"
#include "cli/options.h"
#include "cli/sweeper.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char help[] =
    "Usage: ppaml-trace compare [OPTIONS] -- BEFORE... ::: AFTER...\n\n"
    "Run two commands in turns, after one warm-up each and in a shuffled order, and\n"
    "show what changed, as `diff` does. They get no input, their output is dropped,\n"
    "and so are their traces.\n\n"
    "Options:\n"
    "  --repeat N            Runs of each (default 10)\n"
    "  -e, --events EVENTS   What to count, such as cycles,instructions, or none\n"
    "  --ignore-failure      Take any exit status of theirs for success\n" PPAML_COMPARING_HELP
    "  --require-proof       Always on: pass only if every interval is below the limit\n"
    "  -h, --help            Show this\n\n"
    "Exit status with --fail-above: 0 passed, 1 a phase is worse, 2 it cannot judge.\n";

struct contest {
    char **commands[PPAML_SIDES];
    uint64_t repeats;
    struct ppaml_job job;
    struct ppaml_comparing comparing;
    char folder[PATH_MAX];
};

static void read_commands(struct contest *contest, char **words)
{
    char **divider = words;
    while (*divider && strcmp(*divider, ":::") != 0)
        divider++;
    if (divider == words || !*divider || !divider[1])
        ppaml_usage_error("compare needs two commands; write them as -- BEFORE ::: AFTER");
    *divider = NULL;
    contest->commands[PPAML_BEFORE] = words;
    contest->commands[PPAML_AFTER] = divider + 1;
    while (*++divider)
        if (strcmp(*divider, ":::") == 0)
            ppaml_usage_error("compare takes two commands, so only one :::");
}

static void read_request(struct contest *contest, int argc, char **argv)
{
    static const struct option options[] = {{"repeat", required_argument, NULL, 'r'},
                                            {"events", required_argument, NULL, 'e'},
                                            {"ignore-failure", no_argument, NULL, 'i'},
                                            {"metric", required_argument, NULL, 'm'},
                                            {"phase", required_argument, NULL, 'p'},
                                            {"across", required_argument, NULL, 'x'},
                                            {"stat", required_argument, NULL, 's'},
                                            {"fail-above", required_argument, NULL, 'a'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"require-proof", no_argument, NULL, 'P'},
                                            {0}};
    for (int option; (option = ppaml_option_next(argc, argv, "+e:", options)) != -1;) {
        if (option == 'r')
            contest->repeats = ppaml_option_integer("--repeat", optarg, 2, 1000000);
        else if (option == 'e')
            setenv("PPAMLTRACER_EVENTS", optarg, true);
        else if (option == 'i')
            contest->job.ignores_failure = true;
        else if (option != 'P')
            ppaml_comparing_take_option(&contest->comparing, option, optarg);
    }
    read_commands(contest, argv + optind);
}

static int run_command(struct contest *contest, enum ppaml_side side, const char *base)
{
    struct ppaml_ending *ending = &contest->job.ending;
    const char *program = *(contest->job.command = contest->commands[side]);
    int status = ppaml_job_run(&contest->job, base);
    if (status || ending->stop_signal)
        return status ?: ppaml_fail(EINTR, "interrupted");
    if (WIFSIGNALED(ending->wait_status))
        return ppaml_fail(ECANCELED, "%s died of a signal (%s), so nothing is compared", program,
                          strsignal(WTERMSIG(ending->wait_status)));
    if (ending->wait_status)
        return ppaml_fail(ECANCELED,
                          "%s exited with %d; if that is no failure, add --ignore-failure", program,
                          WEXITSTATUS(ending->wait_status));
    return access(base, F_OK) == 0
               ? 0
               : ppaml_fail(ENODATA,
                            "%s left no trace; mark its phases, and link it with the library",
                            program);
}

/* Each trace is read at once, so that only one is ever on the disk. */
static int take_turn(struct contest *contest, enum ppaml_side side, bool counts)
{
    char base[PATH_MAX];
    struct ppaml_analysis run = {0};
    int status = ppaml_path_join(base, contest->folder, "run") ?: run_command(contest, side, base);
    if (!status && counts)
        status = ppaml_analysis_open(&run, base)
                     ?: ppaml_comparing_add_run(&contest->comparing, side, &run,
                                                side == PPAML_BEFORE ? "before" : "after");
    ppaml_analysis_close(&run);
    return status ?: ppaml_folder_remove(base);
}

static void show_progress(uint64_t round, uint64_t rounds)
{
    if (isatty(STDERR_FILENO))
        fputs(round ? "\033[A\033[K" : "", stderr);
    if (round)
        ppaml_cli_say("round %llu of %llu", (unsigned long long)round, (unsigned long long)rounds);
    else
        ppaml_cli_say("warming up");
}

/* Both run in each round, so that the machine's drift falls on both alike. */
static int hold_rounds(struct contest *contest)
{
    srandom((unsigned)ppaml_clock_ns(CLOCK_REALTIME));
    int status = 0;
    for (uint64_t round = 0; round <= contest->repeats && !status; round++) {
        enum ppaml_side first = random() % PPAML_SIDES;
        show_progress(round, contest->repeats);
        status = take_turn(contest, first, round) ?: take_turn(contest, !first, round);
    }
    return status;
}

static int hold_in_silence(struct contest *contest)
{
    int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3),
        nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (out < 0 || nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
        dup2(nothing, STDOUT_FILENO) < 0)
        return ppaml_fail_path(errno, "redirect the output to", "/dev/null");
    int status = hold_rounds(contest);
    dup2(out, STDOUT_FILENO);
    close(out);
    close(nothing);
    return status;
}

static int hold(struct contest *contest)
{
    if (!contest->job.settings.enable)
        return ppaml_fail(EINVAL, "tracing is turned off; unset the `enable` setting");
    const char *scratch = getenv("TMPDIR") ?: "/tmp";
    if (ppaml_path_join(contest->folder, scratch, "ppaml-compare-XXXXXX") ||
        !mkdtemp(contest->folder))
        return ppaml_fail(
            EIO, "cannot make a folder in %s; set TMPDIR to one that all the processes can write",
            scratch);
    contest->job.settings.quiet = true;
    int status = hold_in_silence(contest);
    char *message = status ? strdup(ppaml_last_error()) : NULL;
    (void)ppaml_folder_remove(contest->folder);
    if (message)
        ppaml_error_set("%s", message);
    free(message);
    return status;
}

static int run(int argc, char **argv)
{
    struct contest contest = {.repeats = 10, .comparing = ppaml_comparing_new()};
    contest.comparing.requires_proof = true;
    read_request(&contest, argc, argv);
    if (ppaml_supervise_look_for(*contest.commands[PPAML_BEFORE]) ||
        ppaml_supervise_look_for(*contest.commands[PPAML_AFTER]))
        return PPAML_EXIT_BAD_INPUT;
    int status = ppaml_job_prepare(&contest.job);
    if (!status) {
        status = hold(&contest);
        ppaml_settings_free(&contest.job.settings);
    }
    status = ppaml_comparing_end(&contest.comparing, status);
    return contest.job.ending.stop_signal
               ? ppaml_supervise_end_like(W_EXITCODE(0, contest.job.ending.stop_signal))
               : status;
}

const struct ppaml_command ppaml_command_compare = {
    "compare", "Run two commands in turns, and show what changed", help, run};
