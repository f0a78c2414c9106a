#include "automatic/functions/open_calls.h"

#include "base/pages.h"
#include "base/shield.h"

#include <pthread.h>
#include <string.h>

enum {
    FIRST_ROOM_BYTES = 8192
};

PPAML_THREAD_LOCAL struct ppaml_open_functions ppaml_functions;

static _Thread_local bool was_busy_before_fork;
static _Thread_local struct ppaml_shield fork_shield;
static pthread_key_t exit_key;
static bool has_exit_key;

void ppaml_functions_unwind(size_t depth)
{
    while (ppaml_functions.depth > depth) {
        ppaml_phase_t *phase = ppaml_functions.room->calls[ppaml_functions.depth - 1].phase;
        atomic_signal_fence(memory_order_seq_cst);
        ppaml_functions.depth--;
        ppaml_phase_stop(phase);
    }
}

/* pthread_exit and exit return from no function, but they end them all. */
static void on_thread_exit(void *unused)
{
    (void)unused;
    ppaml_functions_unwind(0);
    struct ppaml_call_room *room = ppaml_functions.room, *smaller;
    ppaml_functions = (struct ppaml_open_functions){0};
    for (; room; room = smaller) {
        smaller = room->smaller;
        ppaml_pages_give_back(room, room->bytes);
    }
}

__attribute__((destructor)) static void on_process_exit(void)
{
    ppaml_functions_unwind(0);
}

/* The fork handlers that were set before these run while the tracer holds its locks. Signals wait,
 * or their handlers would be ignored too. */
static void before_fork(void)
{
    ppaml_shield_raise(&fork_shield, PPAML_SHIELD_ALL);
    was_busy_before_fork = ppaml_functions_are_ignored();
    ppaml_functions.is_busy = true;
}

static void after_fork(void)
{
    ppaml_functions.is_busy = was_busy_before_fork;
    ppaml_shield_lower(&fork_shield);
}

__attribute__((constructor)) static void set_up(void)
{
    pthread_atfork(before_fork, after_fork, after_fork);
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

bool ppaml_functions_grow(void)
{
    struct ppaml_call_room *old = ppaml_functions.room;
    size_t bytes = old ? 2 * old->bytes : FIRST_ROOM_BYTES;
    struct ppaml_call_room *room = ppaml_pages_take(bytes);
    if (!room)
        return false;
    if (old)
        memcpy(room, old, old->bytes);
    room->smaller = old;
    room->bytes = bytes;
    ppaml_functions.room = room;
    atomic_signal_fence(memory_order_seq_cst);
    ppaml_functions.capacity = (bytes - sizeof *room) / sizeof *room->calls;
    if (has_exit_key)
        pthread_setspecific(exit_key, room);
    return true;
}
