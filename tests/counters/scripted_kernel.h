/* A model of the kernel and of a CPU with a PMU, linked in place of kernel.c and machine.c. It
 * reaches what no machine at hand does: hybrid cores, FLOP events, a watchdog, a container. */
#ifndef PPAML_TESTS_SCRIPTED_KERNEL_H
#define PPAML_TESTS_SCRIPTED_KERNEL_H

#include "counters/kernel.h"
#include "counters/machine.h"

extern struct script {
    struct ppaml_machine machine;
    size_t counters, taken; /* of each kind of core, and how many of those others have */
    int open_error, paranoid, nmi_watchdog;
    bool is_old;      /* a generic event's config cannot name a PMU */
    bool user_reads;  /* pages offer rdpmc */
    uint64_t read_ns; /* real time that each read() takes */
    uint64_t lag_ns;  /* the model's time that passes after each read() */
    size_t kind;      /* of the core that the thread is on */
    size_t reads, raw_opens;
} script;

/* The thread is switched out, and comes back on that kind of core. */
void script_switch_to(size_t kind);

/* A millisecond passes, in which the event of this code happens `count` times. */
void script_work(uint64_t config, uint64_t count);

/* The 48 bits of the counter that rdpmc calls `number`. */
uint64_t script_register(uint32_t number);

#endif
