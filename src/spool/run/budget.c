#include "spool/run/budget.h"

#include "base/file.h"
#include "spool/format/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <zlib.h>

enum {
    DEFINITIONS_BYTES = 16 * 1024,
    PHASE_BYTES = 64,
    /* The finish claims its space a 256 KiB chunk ahead, and the spool has a block to go, and
     * then a log and its ledgers. */
    DISK_MARGIN = 256 * 1024 + 4 * PPAML_BUFFER_BYTES + DEFINITIONS_BYTES,
    LOOK_INTERVAL_MAX = 16 * 1024 * 1024,
};

int ppaml_budget_open(struct ppaml_budget *budget, const char *folder, uint64_t max_size)
{
    *budget = (struct ppaml_budget){.max_size = max_size, .folder = folder};
    struct utsname host;
    uname(&host);
    char name[32];
    sprintf(name, PPAML_SPOOL "/%08lx.budget",
            crc32(0, (const Bytef *)host.nodename, strlen(host.nodename)));
    PPAML_PATH(path, folder, name);
    return ppaml_mapping_open(&budget->promised, path, sizeof(uint64_t));
}

void ppaml_budget_close(struct ppaml_budget *budget)
{
    ppaml_mapping_close(&budget->promised);
}

void ppaml_budget_charge_phase(struct ppaml_budget *budget, size_t name_length)
{
    _Atomic uint64_t *promised = budget->promised.address;
    atomic_fetch_add_explicit(promised, name_length + PHASE_BYTES, memory_order_relaxed);
}

/* Asking can be a trip to a file server, so it happens the more rarely the more room there is. */
static bool disk_can_hold(struct ppaml_budget *budget, uint64_t total)
{
    if (total < atomic_load_explicit(&budget->next_look, memory_order_relaxed))
        return true;
    struct statvfs disk;
    if (statvfs(budget->folder, &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize, needed = total + DISK_MARGIN;
    if (available < needed)
        return false;
    atomic_store_explicit(&budget->next_look,
                          total + MIN((available - needed) / 16, LOOK_INTERVAL_MAX),
                          memory_order_relaxed);
    return true;
}

int ppaml_budget_promise(struct ppaml_budget *budget, struct ppaml_allowance *allowance,
                         uint64_t bytes)
{
    uint64_t wanted = allowance->spent + bytes;
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 &&
        wanted - allowance->spent_by_earlier_threads > file_size.rlim_cur)
        return EFBIG;

    /* Add only once the checks have passed: a total that is briefly too high could make another
     * lane fail them. */
    _Atomic uint64_t *promised = budget->promised.address;
    uint64_t more = wanted - allowance->promised; /* may wrap, which gives some back */
    uint64_t total = atomic_load_explicit(promised, memory_order_relaxed);
    do {
        if (bytes && budget->max_size && total + more + DEFINITIONS_BYTES > budget->max_size)
            return PPAML_DROPPED_AT_MAX_SIZE;
        if (bytes && !disk_can_hold(budget, total + more))
            return ENOSPC;
    } while (!atomic_compare_exchange_weak(promised, &total, total + more));
    allowance->promised = wanted;
    return 0;
}
