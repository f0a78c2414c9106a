#include "record/defaults.h"

#include "base/error.h"
#include "record/adoption.h"
#include "record/annotations.h"
#include "record/closing.h"
#include "record/phases.h"
#include "record/process.h"
#include "record/process_lock.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

_Atomic enum ppaml_default_state ppaml_default_state = PPAML_DEFAULT_UNDECIDED;
ppaml_tracer_t ppaml_default_handle;

/* Under the process lock: the program's tracers, earliest first, and the one that no call opened.
 */
static struct ppaml_tracer *candidates, *implicit;
static _Atomic long opening_thread;

static _Atomic bool has_automatic_phases;

/* Registering may call malloc, so it is done outside the lock, and again if the default changed. */
int ppaml_defaults_bind(struct ppaml_named *named)
{
    for (;;) {
        struct ppaml_tracer *tracer = ppaml_defaults_current();
        const struct ppaml_phase *phase = NULL;
        int status =
            tracer ? ppaml_phases_register_name(tracer, named->kind, named->name, &phase) : 0;
        const struct ppaml_phase_origin *origin = named->origin;
        status = phase && origin ? ppaml_annotate_origin(phase, origin) : status;
        struct ppaml_shield lock;
        ppaml_process_lock(&lock);
        if (phase && origin && origin->role >= PPAML_ROLE_OPENMP_PARALLEL &&
            !phase->is_always_timed)
            ((struct ppaml_phase *)phase)->is_always_timed = true;
        bool is_still_default = tracer == ppaml_defaults_current();
        if (is_still_default)
            __atomic_store_n(&named->handle.private_state, (void *)phase, __ATOMIC_RELEASE);
        ppaml_process_unlock(&lock);
        if (is_still_default) {
            named->was_bound = true;
            return status;
        }
    }
}

/* Each thread that meets it binds it, as the first may be slow; but not from a traced malloc that
 * the binding calls. */
int ppaml_defaults_bind_if_new(struct ppaml_named *named)
{
    static PPAML_THREAD_LOCAL struct ppaml_named *volatile in_hand;
    if (named->was_bound || named == in_hand)
        return 0;
    struct ppaml_named *outer = in_hand;
    in_hand = named;
    int status = ppaml_defaults_bind(named);
    in_hand = outer;
    return status;
}

/* Under the process lock. */
static struct ppaml_tracer *earliest_open(void)
{
    while (candidates && !ppaml_tracer_is_open(candidates))
        candidates = candidates->next_candidate;
    return candidates ?: implicit && ppaml_tracer_is_open(implicit) ? implicit : NULL;
}

void ppaml_defaults_choose(void)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    struct ppaml_tracer *chosen = earliest_open();
    bool has_changed = chosen != ppaml_defaults_current();
    __atomic_store_n(&ppaml_default_handle.private_state, chosen, __ATOMIC_RELEASE);
    if (has_changed)
        ppaml_default_state = chosen ? PPAML_DEFAULT_OPEN : PPAML_DEFAULT_NONE;
    ppaml_process_unlock(&lock);
    /* Phases are bound now, since a start cannot do it. Amounts and values are as they are used. */
    for (struct ppaml_named *named = NULL; has_changed && (named = ppaml_names_after(named));)
        if (ppaml_name_is_of_phase(named->kind) || named->kind == PPAML_NAME_COMMUNICATOR)
            ppaml_defaults_bind(named);
}

/* The wait is bounded: the opener may need a lock that this thread holds, as in a traced malloc. */
static void await_opening(void)
{
    for (int naps = 20000; naps && ppaml_default_state == PPAML_DEFAULT_OPENING &&
                           opening_thread != syscall(SYS_gettid);
         naps--)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static void settle_on_none(enum ppaml_default_state unless_changed_from)
{
    atomic_compare_exchange_strong(&ppaml_default_state, &unless_changed_from, PPAML_DEFAULT_NONE);
}

void ppaml_defaults_decide(const struct ppaml_owner *owner)
{
    PPAML_KEEP_ERRNO();
    enum ppaml_default_state undecided = PPAML_DEFAULT_UNDECIDED;
    if (!atomic_compare_exchange_strong(&ppaml_default_state, &undecided, PPAML_DEFAULT_OPENING)) {
        await_opening();
        if (opening_thread != syscall(SYS_gettid))
            settle_on_none(PPAML_DEFAULT_OPENING);
        return;
    }
    opening_thread = syscall(SYS_gettid);
    ppaml_tracer_t handle;
    ppaml_tracer_open(&handle, &(struct ppaml_open_request){.base_from_environment = true,
                                                            .is_implicit = true,
                                                            .owner = owner});
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    implicit = handle.private_state;
    ppaml_process_unlock(&lock);
    ppaml_defaults_choose();
    settle_on_none(PPAML_DEFAULT_OPENING);
    if (handle.private_state)
        ppaml_process_stay_loaded();
}

/* The thread that was opening the tracer is not in the child, which must open its own. */
static void after_fork_in_child(void)
{
    enum ppaml_default_state opening = PPAML_DEFAULT_OPENING;
    atomic_compare_exchange_strong(&ppaml_default_state, &opening, PPAML_DEFAULT_UNDECIDED);
}

__attribute__((constructor(102))) static void set_up(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

ppaml_phase_t *ppaml_defaults_take(const struct ppaml_owner *owner, enum ppaml_name_kind kind,
                                   const char *name, const struct ppaml_phase_origin *origin)
{
    static ppaml_phase_t inert;
    PPAML_KEEP_ERRNO();
    if (ppaml_default_state > PPAML_DEFAULT_OPEN)
        ppaml_defaults_decide(owner);
    if (origin)
        has_automatic_phases = true;
    struct ppaml_named *named = NULL;
    int status = ppaml_names_take(kind, name, &named);
    if (status == 0)
        status = origin && ppaml_names_describe(named, origin) ? ppaml_defaults_bind(named)
                                                               : ppaml_defaults_bind_if_new(named);
    struct ppaml_tracer *tracer = ppaml_defaults_current();
    if (status < 0 && tracer)
        ppaml_tracer_count_refused(ppaml_tracer_host(tracer));
    return named ? &named->handle : &inert;
}

bool ppaml_defaults_has_automatic(void)
{
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    bool has_automatic = has_automatic_phases && implicit && ppaml_tracer_is_open(implicit);
    ppaml_process_unlock(&lock);
    return has_automatic;
}

static void add_candidate(struct ppaml_tracer *tracer)
{
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    struct ppaml_tracer **end = &candidates;
    while (*end)
        if (ppaml_tracer_is_open(*end))
            end = &(*end)->next_candidate;
        else
            *end = (*end)->next_candidate;
    *end = tracer;
    ppaml_process_unlock(&lock);
}

int ppaml_defaults_open(ppaml_tracer_t *handle, struct ppaml_open_request *request)
{
    PPAML_KEEP_ERRNO();
    settle_on_none(PPAML_DEFAULT_UNDECIDED);
    await_opening();
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    struct ppaml_tracer *host = implicit && ppaml_tracer_is_open(implicit) ? implicit : NULL;
    ppaml_process_unlock(&lock);
    struct ppaml_tracer *adopter = host && handle ? ppaml_adopter_make(host, request) : NULL;
    /* Ranks that finish together cannot leave a second recording open in their run. */
    if (adopter && request->team) {
        ppaml_tracer_close(host, true);
        adopter = NULL;
    }
    int status = adopter ? 0 : ppaml_tracer_open(handle, request);
    if (adopter)
        __atomic_store_n(&handle->private_state, adopter, __ATOMIC_RELEASE);
    if (!status && handle && handle->private_state) {
        add_candidate(handle->private_state);
        ppaml_process_stay_loaded();
    }
    ppaml_defaults_choose();
    return status;
}
