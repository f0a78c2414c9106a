#include "automatic/openmp/team.h"

#include "automatic/address_table.h"
#include "automatic/symbols/code.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

PPAML_THREAD_LOCAL struct ppaml_omp_thread ppaml_omp_self;

static struct ppaml_address_table regions; /* by code */
static bool may_be_cancelled;              /* then some threads would never come to our barrier */

__attribute__((constructor)) static void set_up(void)
{
    may_be_cancelled = strcasestr(getenv("OMP_CANCELLATION") ?: "false", "false") == NULL;
}

static ppaml_phase_t *phase_at(const char *what, enum ppaml_role role,
                               const struct ppaml_code_place *place)
{
    char name[1024];
    if (place->line)
        snprintf(name, sizeof name, "omp %s %s:%" PRIu32, what, basename(place->file ?: ""),
                 place->line);
    else
        snprintf(name, sizeof name, place->offset ? "omp %s %.900s+%#" PRIx64 : "omp %s %.900s",
                 what, place->name ?: "", place->offset);
    return ppaml_core->phase_from(name,
                                  &(struct ppaml_phase_origin){role, {place->file, place->line}});
}

static struct ppaml_region_phases *register_region(const void *code, const void *site)
{
    struct ppaml_region_phases *phases = malloc(sizeof *phases);
    struct ppaml_code_place place = ppaml_code_place_of(code);
    if (!place.line) {
        /* The compiler's name for the code says little. */
        free(place.name);
        free(place.file);
        place = ppaml_code_place_of(site);
    }
    if (phases) {
        phases->parallel = phase_at("parallel", PPAML_ROLE_OPENMP_PARALLEL, &place);
        phases->barrier = phase_at("barrier", PPAML_ROLE_OPENMP_BARRIER, &place);
        ppaml_address_add(&regions, code, phases);
    }
    free(place.name);
    free(place.file);
    return phases;
}

const struct ppaml_region_phases *ppaml_omp_region(const void *code, const void *site)
{
    const struct ppaml_region_phases *phases = ppaml_address_find(&regions, code);
    if (phases || !ppaml_guest_is_tracing())
        return phases;
    PPAML_KEEP_ERRNO();
    struct ppaml_shield shield;
    ppaml_code_lock(&shield);
    phases = ppaml_address_find(&regions, code) ?: register_region(code, site);
    ppaml_code_unlock(&shield);
    return phases;
}

static void forget(uintptr_t from, uintptr_t to)
{
    ppaml_address_forget(&regions, from, to);
}

/* Another library may take the addresses. */
PPAML_API int dlclose(void *library)
{
    int result = ppaml_guest_dlclose(library);
    ppaml_omp_runtimes_forget_unloaded();
    if (result == 0 && regions.current) {
        struct ppaml_shield shield;
        ppaml_code_lock(&shield);
        ppaml_code_forget_unloaded(forget);
        ppaml_code_unlock(&shield);
    }
    return result;
}

bool ppaml_omp_fork(struct ppaml_omp_team *team, const void *code, const void *site)
{
    if (ppaml_omp_self.is_forking)
        return false;
    team->phases = ppaml_omp_region(code, site);
    team->forker = pthread_self();
    team->forker_before = ppaml_omp_self;
    if (!team->phases)
        return false;
    ppaml_omp_self = (struct ppaml_omp_thread){.is_forking = true};
    ppaml_phase_start(team->phases->parallel);
    return true;
}

/* The region's own row has the workers' calls already, so their counts are joined after its stop.
 */
void ppaml_omp_join(struct ppaml_omp_team *team)
{
    ppaml_phase_stop(team->phases->parallel);
    ppaml_omp_self = team->forker_before;
    uint64_t counts[PPAML_JOINED_MAX];
    for (size_t i = 0; i < PPAML_LENGTH(counts); i++)
        counts[i] = team->counts[i];
    ppaml_core->join_counts(counts);
}

void ppaml_omp_run(struct ppaml_omp_team *team, void (*run)(void *context),
                   void (*wait)(void *context), void *context)
{
    uint64_t before[PPAML_JOINED_MAX], after[PPAML_JOINED_MAX];
    bool is_worker = !pthread_equal(pthread_self(), team->forker);
    size_t counters = is_worker ? ppaml_core->read_counts(before) : 0;
    if (is_worker)
        ppaml_phase_start(team->phases->parallel);
    struct ppaml_omp_thread outside = ppaml_omp_self;
    ppaml_omp_self = (struct ppaml_omp_thread){team->phases, team->runtime, false};
    run(context);
    if (!may_be_cancelled)
        wait(context);
    ppaml_omp_self = outside;
    if (is_worker)
        ppaml_phase_stop(team->phases->parallel);
    size_t read_again = counters ? ppaml_core->read_counts(after) : 0;
    for (size_t i = 0; i < counters && i < read_again; i++)
        team->counts[i] += after[i] > before[i] ? after[i] - before[i] : 0;
}

/* One of the library's barriers may call another. */
const struct ppaml_region_phases *ppaml_omp_begin_barrier(void)
{
    const struct ppaml_region_phases *region = ppaml_omp_self.region;
    ppaml_omp_self.region = NULL;
    if (region)
        ppaml_phase_start(region->barrier);
    return region;
}

void ppaml_omp_end_barrier(const struct ppaml_region_phases *const *region)
{
    if (*region)
        ppaml_phase_stop((*region)->barrier);
    ppaml_omp_self.region = *region;
}
