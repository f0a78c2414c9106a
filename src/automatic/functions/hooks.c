/* What -finstrument-functions calls, and the other ways in which a function or its code can go. */
#include "automatic/address_table.h"
#include "automatic/functions/open_calls.h"
#include "automatic/guest.h"
#include "automatic/symbols/code.h"
#include "base/error.h"

#include <stdlib.h>

static struct ppaml_address_table phases;   /* by function */
static struct ppaml_address_table handlers; /* see ppaml_code_calls_at_handler */

/* ---- Entry and exit ---- */

static ppaml_phase_t *register_function(const void *function)
{
    struct ppaml_code_place place = ppaml_code_place_of(function);
    if (place.name && strlen(place.name) > PPAML_NAME_MAX)
        place.name[PPAML_NAME_MAX] = '\0';
    ppaml_phase_t *phase = ppaml_phase_named_at(place.name, place.file, place.line);
    ppaml_address_add(&phases, function, phase);
    free(place.name);
    free(place.file);
    return phase;
}

/* NULL while there is no tracer, so that an untraced run reads no file. */
static ppaml_phase_t *resolve(const void *function)
{
    if (!ppaml_guest_is_tracing())
        return NULL;
    struct ppaml_shield shield;
    ppaml_code_lock(&shield);
    ppaml_phase_t *phase = ppaml_address_find(&phases, function) ?: register_function(function);
    ppaml_code_unlock(&shield);
    return phase;
}

/* The place is taken before it is filled, so that a signal handler's calls go above it. */
PPAML_INLINE void enter(const void *function, ppaml_phase_t *phase, uintptr_t stack)
{
    struct ppaml_function_call *call = &ppaml_functions.room->calls[ppaml_functions.depth++];
    atomic_signal_fence(memory_order_seq_cst);
    *call = (struct ppaml_function_call){function, phase, stack};
    if (phase && ppaml_core->start_or_count(phase))
        ppaml_functions.room->calls[ppaml_functions.depth - 1].phase = NULL;
}

static PPAML_NOINLINE void enter_slowly(const void *function, ppaml_phase_t *phase, uintptr_t stack)
{
    if (ppaml_functions_are_ignored())
        return;
    PPAML_KEEP_ERRNO();
    ppaml_functions.is_busy = true;
    bool has_room = ppaml_functions.depth < ppaml_functions.capacity || ppaml_functions_grow();
    phase = phase ?: resolve(function);
    ppaml_functions.is_busy = false;
    if (has_room)
        enter(function, phase, stack);
}

PPAML_API void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)caller;
    ppaml_phase_t *phase = ppaml_address_find(&phases, function);
    uintptr_t stack = (uintptr_t)__builtin_dwarf_cfa();
    if (PPAML_LIKELY(phase && ppaml_functions.depth < ppaml_functions.capacity &&
                     !ppaml_functions.is_busy))
        enter(function, phase, stack);
    else
        enter_slowly(function, phase, stack);
}

/* The calls above it were left in a way that went unseen. */
static PPAML_NOINLINE void leave_beneath(const void *function)
{
    size_t depth = ppaml_functions_are_ignored() ? 0 : ppaml_functions.depth;
    while (depth && ppaml_functions.room->calls[depth - 1].function != function)
        depth--;
    if (depth)
        ppaml_functions_unwind(depth - 1);
}

PPAML_API void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)caller;
    size_t depth = ppaml_functions.depth;
    if (PPAML_UNLIKELY(!depth || ppaml_functions.room->calls[depth - 1].function != function ||
                       ppaml_functions.is_busy)) {
        leave_beneath(function);
        return;
    }
    ppaml_phase_t *phase = ppaml_functions.room->calls[depth - 1].phase;
    atomic_signal_fence(memory_order_seq_cst);
    ppaml_functions.depth = depth - 1;
    if (phase)
        ppaml_phase_stop(phase);
}

/* ---- Exceptions. Clang's code tells of no call that one ends. ---- */

static size_t calls_at_handler(const void *handler)
{
    size_t calls = (size_t)ppaml_address_find(&handlers, handler);
    if (calls)
        return calls;
    struct ppaml_shield shield;
    ppaml_functions.is_busy = true;
    ppaml_code_lock(&shield);
    calls = ppaml_code_calls_at_handler(handler);
    ppaml_address_add(&handlers, handler, (void *)calls);
    ppaml_code_unlock(&shield);
    ppaml_functions.is_busy = false;
    return calls;
}

static void unwind_to_handler(const void *handler, uintptr_t stack)
{
    const struct ppaml_function_call *calls = ppaml_functions.room->calls;
    size_t depth = ppaml_functions.depth, sharing = 0;
    while (depth && calls[depth - 1].stack < stack)
        depth--;
    while (sharing < depth && calls[depth - 1 - sharing].stack == stack)
        sharing++;
    ppaml_functions_unwind(depth);
    size_t live = sharing > 1 ? calls_at_handler(handler) : sharing;
    if (live < sharing)
        ppaml_functions_unwind(depth - sharing + live);
}

PPAML_API void *__cxa_begin_catch(void *exception)
{
    static const char *const libraries[] = {"libstdc++.so.6", NULL};
    if (ppaml_functions.depth && !ppaml_functions_are_ignored() && phases.current)
        unwind_to_handler((char *)__builtin_return_address(0) - 1,
                          (uintptr_t)__builtin_dwarf_cfa());
    return PPAML_NEXT(void *(*)(void *), "__cxa_begin_catch", libraries)(exception);
}

/* ---- Unloading. Another library may take the addresses. ---- */

static void forget(uintptr_t from, uintptr_t to)
{
    ppaml_address_forget(&phases, from, to);
    ppaml_address_forget(&handlers, from, to);
}

PPAML_API int dlclose(void *library)
{
    int result = ppaml_guest_dlclose(library);
    if (result == 0 && phases.current && !ppaml_functions_are_ignored()) {
        struct ppaml_shield shield;
        ppaml_functions.is_busy = true;
        ppaml_code_lock(&shield);
        ppaml_code_forget_unloaded(forget);
        ppaml_code_unlock(&shield);
        ppaml_functions.is_busy = false;
    }
    return result;
}
