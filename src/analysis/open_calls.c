#include "analysis/open_calls.h"

#include "analysis/totals.h"
#include "base/error.h"

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    return context;
}

static int take_totals(void *state, const struct ppaml_thread_totals *thread)
{
    struct ppaml_open_calls *calls = state;
    for (size_t i = thread->totals->left_open.count; i-- > 0;) {
        const struct ppaml_open_phase *open = &thread->totals->left_open.items[i];
        struct ppaml_open_call_info call = {thread->thread,
                                            ppaml_totals_phase_of(thread, open->phase), open->ns};
        if (!PPAML_APPEND(calls, call))
            return ppaml_fail_memory();
    }
    return 0;
}

static int merge(void *context, void *state)
{
    return 0;
}

struct ppaml_consumer ppaml_open_calls_consumer(struct ppaml_open_calls *calls)
{
    return (struct ppaml_consumer){
        .context = calls, .start = start, .take_totals = take_totals, .merge = merge};
}
