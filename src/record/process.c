#include "record/process.h"

#include "base/error.h"
#include "record/process_lock.h"
#include "record/threads.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

/* Under the process lock. The closed ones are listed only so that leak checkers see them. */
static struct ppaml_tracer *open_tracers, *volatile closed_tracers;
static struct ppaml_shield fork_shield;
static int setup_status;

/* Weak, so that no program has to link libdl: without it, nothing is ever unloaded. */
#pragma weak dladdr1
#pragma weak dlopen

void ppaml_process_stay_loaded(void)
{
    static atomic_flag stays = ATOMIC_FLAG_INIT;
    Dl_info symbol;
    struct link_map *object;
    if (!atomic_flag_test_and_set(&stays) && dladdr1 && dlopen &&
        dladdr1(&setup_status, &symbol, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name)
        dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void ppaml_process_add(struct ppaml_tracer *tracer)
{
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    tracer->next = open_tracers;
    open_tracers = tracer;
    ppaml_process_unlock(&shield);
}

static void mark_closed(struct ppaml_tracer **link)
{
    struct ppaml_tracer *tracer = *link;
    atomic_fetch_or(&tracer->gate, PPAML_CLOSED);
    if (tracer->adopter)
        atomic_fetch_or(&tracer->adopter->gate, PPAML_CLOSED);
    *link = tracer->next;
    tracer->next = closed_tracers;
    closed_tracers = tracer;
}

bool ppaml_process_remove(struct ppaml_tracer *tracer)
{
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    struct ppaml_tracer **link = &open_tracers;
    while (*link && *link != tracer)
        link = &(*link)->next;
    bool was_open = *link != NULL;
    if (was_open)
        mark_closed(link);
    ppaml_process_unlock(&shield);
    /* A child of vfork or a raw clone has its parent's tracer, which is not its to end. */
    return was_open && tracer->pid == getpid();
}

struct ppaml_tracer *ppaml_process_any_open(void)
{
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    struct ppaml_tracer *tracer = open_tracers;
    ppaml_process_unlock(&shield);
    return tracer && tracer->pid == getpid() ? tracer : NULL;
}

/* The child becomes a member before it exists, or a quick parent could finish the run without it.
 */
static void before_fork(void)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    fork_shield = shield;
    for (struct ppaml_tracer *tracer = open_tracers; tracer; tracer = tracer->next) {
        struct ppaml_recording *recording = tracer->recording;
        if (ppaml_process_file_is_gone(&recording->file))
            ppaml_tracer_restore_files(tracer);
        recording->child_status = ppaml_process_file_create(
            &recording->child, tracer->folder, recording->launch.rank, &recording->journal);
        if (recording->child_status)
            ppaml_tracer_lose_track(tracer, -recording->child_status);
    }
}

static void end_fork(void)
{
    struct ppaml_shield shield = fork_shield;
    ppaml_process_unlock(&shield);
}

static void after_fork_in_parent(void)
{
    PPAML_KEEP_ERRNO();
    for (struct ppaml_tracer *tracer = open_tracers; tracer; tracer = tracer->next)
        if (tracer->recording->child_status == 0)
            ppaml_process_file_close(&tracer->recording->child, NULL);
    end_fork();
}

static bool become_member(struct ppaml_tracer *tracer)
{
    struct ppaml_recording *recording = tracer->recording;
    int cause = recording->file.header->drop_cause;
    ppaml_threads_forget(tracer);
    recording->file.presence.anchor = NULL; /* it was not inherited */
    ppaml_process_file_close(&recording->file, NULL);
    tracer->traced_cpu_ns = 0;
    tracer->visitors = tracer->counting = 0;
    tracer->pid = getpid();
    tracer->team = NULL;
    if (recording->child_status)
        return false;
    recording->file = recording->child;
    recording->marks = 0; /* those in its journal stay its parent's */
    tracer->header = recording->file.header;
    /* Another thread may have been moving the parent's, so that is left mapped. */
    ppaml_folding_prepare_shelf(recording);
    recording->file.header->drop_cause = ppaml_tracer_is_full(tracer) ? cause : 0;
    ppaml_process_file_adopt(&recording->file, PPAML_BORN_BY_FORK);
    return true;
}

static void after_fork_in_child(void)
{
    PPAML_KEEP_ERRNO();
    ppaml_thread_forget_own();
    for (struct ppaml_tracer **link = &open_tracers; *link;) {
        if (become_member(*link))
            link = &(*link)->next;
        else
            mark_closed(link);
    }
    end_fork();
}

/* Early, so that the program's own fork handlers run outside ours, and may trace. */
__attribute__((constructor(101))) static void set_up(void)
{
    setup_status = ppaml_threads_init();
    if (!setup_status)
        setup_status = -pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

int ppaml_process_status(void)
{
    return setup_status
               ? ppaml_fail(-setup_status, "no thread-specific key or fork handler is left "
                                           "for ppamltracer; load it earlier")
               : 0;
}
