/* Everything that a spool says of one process, but for its records. */
#ifndef PPAML_SPOOL_SPOOLED_PROCESS_H
#define PPAML_SPOOL_SPOOLED_PROCESS_H

#include "base/intern.h"
#include "base/origin.h"
#include "spool/format/decoder.h"
#include "spool/run/lane_reader.h"

/* What the processes of a run share, since every forked child repeats its parent's journal.
 * Zero-initialise. */
struct ppaml_run_names {
    struct ppaml_intern phases; /* an automatic one's key has its NUL too, to be another key */
    struct ppaml_intern excluded, texts;
    PPAML_ARRAY(double) binding_ns;                 /* by name of `phases`, up to its capacity */
    PPAML_ARRAY(struct ppaml_phase_origin) origins; /* the same */
};

void ppaml_run_names_free(struct ppaml_run_names *names);

/* Whether this one of `phases` is automatic, and the program has marked one of the same name. */
bool ppaml_run_names_has_marked_twin(const struct ppaml_run_names *names, uint32_t name);

/* So many of a process's phases in a row have these names of the run's. */
struct ppaml_name_range {
    uint32_t first, count;
};

struct ppaml_spooled_counter {
    struct ppaml_counter_facts facts;
    const char *name, *description;
};

struct ppaml_spooled_mark {
    uint64_t ticks;
    const char *text;
};

struct ppaml_spooled_tag {
    const char *key, *value;
};

struct ppaml_spooled_count {
    uint32_t thread, name; /* its index; one of the run's phases */
    uint64_t calls;
};

struct ppaml_name_list {
    const char **items;
    size_t count, capacity;
};

/* Its texts are among the run's names, and are "" if the journal lacks them. */
struct ppaml_spooled_process {
    char *stem; /* the process file's path without its suffix */
    struct ppaml_process_header header;
    struct ppaml_process_facts facts;
    struct ppaml_further_costs further_costs;
    struct ppaml_keep_facts keep;
    const char *host, *command, *cpu, *clock, *clock_domain, *clock_order;
    const char *events, *events_problem, *include, *exclude;
    const char *excluded; /* a list, cut short if it is long */
    size_t phases;
    PPAML_ARRAY(struct ppaml_name_range) phase_names;
    PPAML_ARRAY(struct ppaml_spooled_counter) counters;
    struct ppaml_name_list amounts, values, communicators;
    PPAML_ARRAY(struct ppaml_spooled_count) throttled; /* by thread */
    PPAML_ARRAY(struct ppaml_spooled_mark) marks;
    PPAML_ARRAY(struct ppaml_spooled_tag) tags; /* in the order given */
    PPAML_ARRAY(struct ppaml_clock_offset) offsets;
    PPAML_ARRAY(struct ppaml_binding_cost) binding_costs; /* in the order given */
    PPAML_ARRAY(struct ppaml_lane_extent) lanes;
    uint32_t locations; /* that its threads need in an archive */

    struct ppaml_clock_reading latest;
    uint64_t lived_until; /* the last ticks that it is known to have seen */
    bool end_is_known;    /* it died then, or that is now */
    bool running;
    const char *damage; /* of the process file, or NULL */
};

/* Gives 0, or a negative errno with a message; either way the process is to be freed. A process
 * whose facts are lost has ticks_per_second 0, and cannot be replayed. */
int ppaml_process_load(struct ppaml_spooled_process *process, struct ppaml_run_names *names,
                       const char *folder, const char *name);
void ppaml_process_free(struct ppaml_spooled_process *process);

/* Whether its ticks can be compared with the calling process's. */
bool ppaml_process_shares_our_clock(const struct ppaml_spooled_process *process);

/* For a process with no seal, which died at this reading of its clock, or is running now. */
void ppaml_process_extend(struct ppaml_spooled_process *process,
                          const struct ppaml_clock_reading *end);

static inline bool ppaml_process_knows(const struct ppaml_spooled_process *process,
                                       const struct ppaml_message *message)
{
    return !ppaml_message_has_communicator(message->kind) ||
           message->communicator < process->communicators.count;
}

/* A mask of its counters that follow the clock. */
uint32_t ppaml_process_followers(const struct ppaml_spooled_process *process);

/* Gives a descriptor of its shelf, or -1. */
int ppaml_process_open_shelf(const struct ppaml_spooled_process *process);

/* One that has read nothing, for any of the process's lanes. */
struct ppaml_decoder ppaml_process_decoder(const struct ppaml_spooled_process *process);

#endif
