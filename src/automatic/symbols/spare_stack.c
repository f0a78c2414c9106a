#include "automatic/symbols/spare_stack.h"

#include "base/pages.h"

#include <stdbool.h>
#include <ucontext.h>

enum {
    STACK_BYTES = 1024 * 1024
};

static void *stack;
static ucontext_t ours, callers;
static void (*job)(void *context);
static void *jobs_context;

static void run_job(void)
{
    job(jobs_context);
}

/* Not swapcontext, at which a program built with AddressSanitizer prints a warning. */
void ppaml_spare_stack_run(void (*work)(void *context), void *context)
{
    if (!stack && !(stack = ppaml_pages_take(STACK_BYTES)))
        return;
    job = work;
    jobs_context = context;
    getcontext(&ours);
    ours.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    ours.uc_link = &callers;
    makecontext(&ours, run_job, 0);
    volatile bool is_back = false;
    getcontext(&callers);
    if (!is_back) {
        is_back = true;
        setcontext(&ours);
    }
}
