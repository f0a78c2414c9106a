#include "record/opening.h"

#include "base/error.h"
#include "base/notice.h"
#include "base/shield.h"
#include "record/annotations.h"
#include "record/describe.h"
#include "record/family.h"
#include "record/process.h"
#include "record/team.h"
#include "record/threads.h"
#include "spool/run/claim.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

void ppaml_recording_free(struct ppaml_recording *recording)
{
    ppaml_budget_close(&recording->budget);
    ppaml_shelf_free(&recording->shelf);
    if (recording->events)
        ppaml_traced_events_free(recording->events);
    ppaml_settings_free(&recording->settings);
    ppaml_registry_free(&recording->registry);
    ppaml_journal_free(&recording->journal);
    free(recording);
}

/* Makes every kind of file that recording needs, so that a bad path or a full disk shows now. */
static int make_files(struct ppaml_tracer *tracer, bool is_descendant)
{
    struct ppaml_recording *recording = tracer->recording;
    int status =
        ppaml_run_label_read(&recording->label, tracer->folder)
            ?: ppaml_budget_open(&recording->budget, tracer->folder, recording->settings.max_size);
    if (status || (status = ppaml_process_file_create(&recording->file, tracer->folder,
                                                      recording->launch.rank, &recording->journal)))
        return status;
    tracer->header = recording->file.header;
    /* What other threads have used so far is nothing that the trace could miss. */
    uint64_t own_ns = ppaml_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    tracer->traced_cpu_ns = MAX(ppaml_clock_ns(CLOCK_PROCESS_CPUTIME_ID), own_ns) - own_ns;
    ppaml_folding_prepare_shelf(recording);
    if ((status = -ppaml_threads_prepare(tracer))) {
        unlink(recording->file.path);
        ppaml_process_file_close(&recording->file, tracer->folder);
        return status;
    }
    /* A worker that makes no call is left out of the trace. So the setting makes no founder or rank
     * one; a descendant may found the run, and leave it to its family. */
    bool is_worker =
        is_descendant || (recording->settings.worker && !recording->founded_run && !tracer->team);
    ppaml_process_file_adopt(&recording->file,
                             is_worker ? PPAML_BORN_A_WORKER : PPAML_BORN_BY_ITSELF);
    return 0;
}

static void explain(const struct ppaml_tracer *tracer, const struct ppaml_claim *claim,
                    const char *base, bool has_run_id)
{
    const struct ppaml_recording *recording = tracer->recording;
    const struct ppaml_launch *launch = &recording->launch;
    const char *problem = ppaml_traced_events_problem(recording->events);
    ppaml_claim_explain(claim, base);
    /* One process speaks for a job. */
    if (launch->rank > 0)
        return;
    ppaml_settings_notice_typos();
    if (*problem)
        ppaml_notice("%s", problem);
    if (launch->ranks > 1 && !has_run_id)
        ppaml_notice(
            "the launcher names no job, so each of the %d ranks writes a trace of its own; "
            "for one trace, use `ppaml-trace record -- mpirun ...`",
            launch->ranks);
    if (recording->file.mapping.detached)
        ppaml_notice("%s cannot map files, so a crash would lose each thread's latest calls; "
                     "trace to a local disk to keep them",
                     tracer->folder);
}

static int join_run(struct ppaml_tracer *tracer, struct ppaml_claim *claim, const char *base,
                    const struct ppaml_family *family)
{
    struct ppaml_recording *recording = tracer->recording;
    const struct ppaml_launch *launch = &recording->launch;
    const char *run_id = recording->settings.run_id ?: launch->job[0] ? launch->job : NULL;
    /* Ranks that cannot join would otherwise take each other's traces for old ones. */
    int length = base ? (int)strnlen(base, PATH_MAX) : 0;
    char own_base[length + 32];
    if (!run_id && launch->rank > 0 && length) {
        while (length > 1 && base[length - 1] == '/')
            length--;
        sprintf(own_base, "%.*s.rank%d", length, base, launch->rank);
        base = own_base;
    }
    bool followed = run_id && tracer->team && tracer->team->run_is_held &&
                    ppaml_claim_follow(claim, base, run_id);
    bool is_descendant = family && !family->is_head && launch->rank < 0;
    int status = followed ? 0
                 : run_id ? ppaml_claim_take(claim, base, run_id, launch->ranks)
                          : ppaml_claim_take(claim, base, family ? family->run_id : NULL, 0);
    if (status)
        return status;
    recording->founded_run = claim->founded;
    if (!(tracer->folder = strdup(claim->folder)))
        status = ppaml_fail_memory();
    else if ((status = make_files(tracer, is_descendant)))
        (void)ppaml_fail_path(-status, "write a trace to", claim->folder);
    ppaml_claim_release(claim, status == 0);
    if (status || recording->settings.quiet)
        return status;
    explain(tracer, claim, base, run_id != NULL);
    if (claim->diverted && is_descendant && !run_id)
        ppaml_notice("for one trace of all the program's processes, use `ppaml-trace record`");
    return 0;
}

const char *ppaml_open_request_base(const struct ppaml_open_request *request,
                                    const struct ppaml_settings *settings)
{
    const char *base =
        request->base_from_environment ? secure_getenv("PPAMLTRACER_TRACE_BASE") : request->base;
    return settings->output ?: base;
}

static bool is_set(const char *text)
{
    return text && *text;
}

/* Settings that cannot be read may or may not name a base. */
static bool is_wanted(const struct ppaml_open_request *request,
                      const struct ppaml_settings *settings, bool are_sound)
{
    return !request->is_implicit || is_set(ppaml_open_request_base(request, settings)) ||
           (!are_sound && (is_set(secure_getenv("PPAMLTRACER_OUTPUT")) ||
                           is_set(secure_getenv("PPAMLTRACER_CONFIG"))));
}

static int set_up(struct ppaml_tracer *tracer, struct ppaml_open_request *request)
{
    struct ppaml_recording *recording = tracer->recording;
    const struct ppaml_settings *settings = &recording->settings;
    const char *base = ppaml_open_request_base(request, settings);
    if (request->base_from_environment && !is_set(base)) {
        request->failure = PPAML_OPEN_NO_BASE;
        return ppaml_fail(EINVAL, "PPAMLTRACER_TRACE_BASE is unset or empty; set it to the "
                                  "folder for the trace");
    }
    int status = ppaml_process_status();
    if (status ||
        (status = ppaml_traced_events_make(&recording->events, settings->events, settings->strict)))
        return status;
    if (request->team)
        recording->launch = request->team->launch;
    else
        ppaml_launch_detect(&recording->launch);

    atomic_init(&tracer->gate, (uintptr_t)tracer);
    tracer->owner = request->owner;
    tracer->owner_mark = &ppaml_copy_mark;
    tracer->quiet = settings->quiet;
    tracer->pid = getpid();
    tracer->first_session = getsid(0);
    tracer->team = request->team;
    ppaml_describe(tracer);
    if (recording->journal.out_of_memory ||
        (request->is_implicit && !(tracer->base = strdup(base))))
        return ppaml_fail_memory();
    request->failure = PPAML_OPEN_FILES;
    /* It is too large for a small stack. */
    struct ppaml_claim *claim = malloc(sizeof *claim);
    struct ppaml_family family = ppaml_family_find();
    status = claim ? join_run(tracer, claim, base, request->is_implicit ? &family : NULL)
                   : ppaml_fail_memory();
    free(claim);
    return status;
}

static int open_shielded(ppaml_tracer_t *handle, struct ppaml_open_request *request)
{
    struct ppaml_tracer *tracer = calloc(1, sizeof *tracer);
    struct ppaml_recording *recording = tracer ? calloc(1, sizeof *recording) : NULL;
    if (!recording) {
        free(tracer);
        return ppaml_fail_memory();
    }
    tracer->recording = recording;
    int status = ppaml_settings_load(&recording->settings, request->settings);
    bool wanted = is_wanted(request, &recording->settings, status == 0);
    if (!status && wanted && recording->settings.enable && !(status = set_up(tracer, request))) {
        ppaml_annotate_tags(tracer, recording->settings.tags);
        ppaml_process_add(tracer);
        __atomic_store_n(&handle->private_state, tracer, __ATOMIC_RELEASE);
        return 0;
    }
    /* Few programs look at the result, and would run for hours without a trace. */
    if (status && wanted && !recording->settings.quiet)
        ppaml_notice("not tracing: %s", ppaml_last_error());
    ppaml_recording_free(recording);
    free(tracer->folder);
    free(tracer->base);
    free(tracer);
    return status;
}

int ppaml_tracer_open(ppaml_tracer_t *handle, struct ppaml_open_request *request)
{
    PPAML_KEEP_ERRNO();
    request->failure = PPAML_OPEN_SETUP;
    if (!handle)
        return ppaml_fail(EINVAL, "the tracer is a null pointer; pass a ppaml_tracer_t's address");
    handle->private_state = NULL;
    ppaml_notice_remember_stderr();
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_WRITES);
    int status = open_shielded(handle, request);
    ppaml_shield_lower(&shield);
    return status;
}
