#include "base/clock.h"
#include "base/error.h"

#include <ppaml/stats.h>
#include <stdatomic.h>

/* Release and acquire publish what the clock points to. */
static _Atomic(const struct ppaml_clock *) chosen;

PPAML_COLD static const struct ppaml_clock *choose_clock(void)
{
    PPAML_KEEP_ERRNO();
    const struct ppaml_clock *clock = ppaml_clock_get();
    atomic_store_explicit(&chosen, clock, memory_order_release);
    return clock;
}

PPAML_INLINE const struct ppaml_clock *get_clock(void)
{
    const struct ppaml_clock *clock = atomic_load_explicit(&chosen, memory_order_acquire);
    return PPAML_LIKELY(clock) ? clock : choose_clock();
}

uint64_t ppaml_ticks(void)
{
    return ppaml_clock_ticks(get_clock());
}

uint64_t ppaml_ticks_per_second(void)
{
    return get_clock()->ticks_per_second;
}
