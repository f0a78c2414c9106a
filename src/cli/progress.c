#include "cli/progress.h"

#include "base/clock.h"

#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_AFTER_NS = 500 * 1000 * 1000,
    THEN_EVERY_NS = 100 * 1000 * 1000,
    BAR_WIDTH = 20
};

void ppaml_progress_begin(struct ppaml_progress *progress, const char *label)
{
    progress->label = label;
    progress->on_terminal = isatty(STDERR_FILENO);
    atomic_init(&progress->next_ns, ppaml_clock_ns(CLOCK_MONOTONIC) + FIRST_AFTER_NS);
    atomic_init(&progress->drawn, false);
}

void ppaml_progress_update(void *progress, uint64_t done, uint64_t total)
{
    struct ppaml_progress *line = progress;
    if (!line->on_terminal)
        return;
    uint64_t now = ppaml_clock_ns(CLOCK_MONOTONIC), due = atomic_load(&line->next_ns);
    if (now < due || !atomic_compare_exchange_strong(&line->next_ns, &due, now + THEN_EVERY_NS))
        return;
    double share = done < total ? (double)done / (double)total : 1;
    fprintf(stderr, "\r%s [%-*.*s] %3d%%", line->label, BAR_WIDTH, (int)(share * BAR_WIDTH),
            "####################", (int)(share * 100));
    fflush(stderr);
    atomic_store(&line->drawn, true);
}

void ppaml_progress_end(struct ppaml_progress *progress)
{
    if (atomic_exchange(&progress->drawn, false)) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
}
