/* The functions that return twice. setjmp notes how many calls are open, and longjmp stops those
 * that have begun since; a child of vfork is not traced. This file keeps clear of <setjmp.h>, which
 * renames its functions. */
#include "automatic/functions/open_calls.h"
#include "automatic/guest.h"

enum way {
    SETJMP,
    BSD_SETJMP,
    SIGSETJMP,
    VFORK,
    LONGJMP,
    BSD_LONGJMP,
    SIGLONGJMP,
    CHECKED_LONGJMP,
    WAYS
};

static void *real_function(enum way way)
{
    static const char *const names[WAYS] = {"setjmp",  "_setjmp",  "__sigsetjmp", "vfork",
                                            "longjmp", "_longjmp", "siglongjmp",  "__longjmp_chk"};
    static void *_Atomic found[WAYS];
    void *function = found[way];
    if (!function)
        found[way] = function = ppaml_guest_find_next(names[way], NULL, NULL);
    return function;
}

/* A signal handler may be the first to jump, and cannot look a name up. */
__attribute__((constructor)) static void find_all(void)
{
    for (enum way way = 0; way < WAYS; way++)
        real_function(way);
}

/* For the stubs below. Gives the function that they go on to. */
__attribute__((used)) void *ppaml_note_landing(const void *buffer, enum way way)
{
    struct ppaml_call_room *room = ppaml_functions.room;
    if (way == VFORK && !ppaml_functions_are_ignored()) {
        ppaml_functions.is_busy = true;
        ppaml_functions.lender = getpid();
        return real_function(way);
    }
    if (!room || ppaml_functions_are_ignored())
        return real_function(way);
    size_t kept = 0;
    for (size_t i = room->landing_count == PPAML_LANDINGS; i < room->landing_count; i++)
        if (room->landings[i].depth <= ppaml_functions.depth && room->landings[i].buffer != buffer)
            room->landings[kept++] = room->landings[i];
    room->landings[kept] = (struct ppaml_landing){buffer, ppaml_functions.depth};
    room->landing_count = kept + 1;
    return real_function(way);
}

/* setjmp saves its caller's registers and stack, so no C function can stand in front of it. */
#if defined(__x86_64__)
#define STUB_BODY(way)                                           \
    "endbr64; push %rdi; .cfi_adjust_cfa_offset 8\n"             \
    "push %rsi; push %rsi; .cfi_adjust_cfa_offset 16\n"          \
    "mov $" #way ", %esi; call ppaml_note_landing\n"             \
    "pop %rsi; pop %rsi; pop %rdi; .cfi_adjust_cfa_offset -24\n" \
    "jmp *%rax\n"
#elif defined(__aarch64__)
#define STUB_BODY(way)                                                        \
    "hint 34; stp x0, x1, [sp, #-32]!; .cfi_adjust_cfa_offset 32\n"           \
    "str x30, [sp, #16]; .cfi_rel_offset x30, 16\n"                           \
    "mov w1, " #way "; bl ppaml_note_landing; mov x16, x0\n"                  \
    "ldr x30, [sp, #16]; ldp x0, x1, [sp], #32; .cfi_adjust_cfa_offset -32\n" \
    "br x16\n"
#endif

/* Elsewhere, the calls that a longjmp leaves end with the function that it lands in. */
#ifdef STUB_BODY
#define STUB(name, way)                                                                         \
    __asm__(".pushsection .text; .balign 16; .globl " name "; .type " name ", %function\n" name \
            ": .cfi_startproc\n" STUB_BODY(way) ".cfi_endproc; .size " name ", . - " name       \
                                                "; .popsection")
_Static_assert(SETJMP == 0 && BSD_SETJMP == 1 && SIGSETJMP == 2 && VFORK == 3,
               "as the stubs pass them");
STUB("setjmp", 0);
STUB("_setjmp", 1);
STUB("__sigsetjmp", 2);
STUB("vfork", 3);
#endif

static _Noreturn void jump(enum way way, void *buffer, int value)
{
    const struct ppaml_call_room *room = ppaml_functions.room;
    size_t at = room && !ppaml_functions_are_ignored() ? room->landing_count : 0;
    while (at && room->landings[at - 1].buffer != buffer)
        at--;
    if (at)
        ppaml_functions_unwind(room->landings[at - 1].depth);
    ((void (*)(void *, int))real_function(way))(buffer, value);
    __builtin_unreachable();
}

#define JUMP(name, way)                                                \
    PPAML_API void ppaml_##way(void *buffer, int value) __asm__(name); \
    void ppaml_##way(void *buffer, int value)                          \
    {                                                                  \
        jump(way, buffer, value);                                      \
    }
JUMP("longjmp", LONGJMP)
JUMP("_longjmp", BSD_LONGJMP)
JUMP("siglongjmp", SIGLONGJMP)
JUMP("__longjmp_chk", CHECKED_LONGJMP)
