#include "output/thread_id.h"

#include "base/intern.h"

bool ppaml_thread_names_repeat(const struct ppaml_trace *trace)
{
    struct ppaml_intern names = {0}, pairs = {0};
    bool repeat = false;
    for (size_t i = 0; i < trace->threads.count && !repeat; i++) {
        const struct ppaml_thread_info *thread = &trace->threads.items[i];
        uint32_t pair[] = {thread->process, ppaml_intern_add_text(&names, thread->name)};
        repeat = pair[1] == PPAML_INTERN_NONE || ppaml_intern_add(&pairs, pair, sizeof pair) != i;
    }
    ppaml_intern_free(&names);
    ppaml_intern_free(&pairs);
    return repeat;
}
