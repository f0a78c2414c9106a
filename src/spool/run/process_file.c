#include "spool/run/process_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int ppaml_process_file_create(struct ppaml_process_file *file, const char *folder, int rank,
                              const struct ppaml_journal *journal)
{
    file->mapping.address = NULL;
    int status = ppaml_presence_announce(&file->presence, folder, rank);
    if (status)
        return status;
    int length =
        snprintf(file->path, sizeof file->path, "%s/" PPAML_SPOOL "/%s" PPAML_PROCESS_SUFFIX,
                 folder, file->presence.name);
    file->stem_length = (size_t)length - strlen(PPAML_PROCESS_SUFFIX);

    /* Until it is adopted it passes for a forked child that did nothing, which readers ignore. */
    struct ppaml_process_header header = {.stamp = PPAML_STAMP(PPAML_PROCESS_MAGIC, header),
                                          .started_ns = ppaml_clock_ns(CLOCK_REALTIME),
                                          .birth = PPAML_BORN_BY_FORK,
                                          .journal_bytes = journal->bytes.count};
    struct iovec parts[] = {{&header, sizeof header}, {journal->bytes.items, journal->bytes.count}};
    status = ppaml_write_at(file->path, O_CREAT | O_EXCL, 0, parts, PPAML_LENGTH(parts));
    if (!status)
        status = ppaml_mapping_open(&file->mapping, file->path, sizeof header);
    if (status) {
        unlink(file->path);
        ppaml_process_file_close(file, folder);
        return status;
    }
    file->header = memcpy(file->mapping.address, &header, sizeof header);
    return 0;
}

void ppaml_process_file_adopt(struct ppaml_process_file *file, enum ppaml_birth birth)
{
    ppaml_presence_hold(&file->presence);
    file->header->pid = (uint32_t)getpid();
    file->header->birth = birth;
    ppaml_process_file_save(file);
}

int ppaml_process_file_catch_up(struct ppaml_process_file *file, struct ppaml_journal *journal)
{
    size_t written = atomic_load_explicit(&file->header->journal_bytes, memory_order_relaxed);
    struct iovec rest = {journal->bytes.items + written, journal->bytes.count - written};
    int status =
        journal->out_of_memory
            ? -ENOMEM
            : ppaml_write_at(file->path, 0, (off_t)(sizeof *file->header + written), &rest, 1);
    if (status) {
        journal->bytes.count = written;
        journal->out_of_memory = false;
        return status;
    }
    atomic_store_explicit(&file->header->journal_bytes, journal->bytes.count, memory_order_relaxed);
    ppaml_process_file_save(file);
    return 0;
}

bool ppaml_process_file_is_gone(const struct ppaml_process_file *file)
{
    return access(file->path, F_OK) != 0 && errno == ENOENT;
}

int ppaml_process_file_restore(struct ppaml_process_file *file, const char *folder,
                               const struct ppaml_journal *journal)
{
    /* The presence comes first, or a reader would take the process for dead. */
    int status = ppaml_presence_restore(&file->presence, folder);
    if (status || !ppaml_process_file_is_gone(file))
        return status;
    struct iovec entries = {journal->bytes.items, file->header->journal_bytes};
    return ppaml_mapping_restore_copy(&file->mapping, file->path)
               ?: ppaml_write_at(file->path, 0, sizeof *file->header, &entries, 1);
}

int ppaml_process_file_save(const struct ppaml_process_file *file)
{
    return ppaml_mapping_save(&file->mapping, file->path, false);
}

int ppaml_process_file_seal(struct ppaml_process_file *file, bool for_other_hosts)
{
    file->header->sealed_at = ppaml_clock_read_all(ppaml_clock_get());
    atomic_store(&file->header->sealed, true);
    return ppaml_mapping_save(&file->mapping, file->path, for_other_hosts);
}

void ppaml_process_file_close(struct ppaml_process_file *file, const char *folder)
{
    ppaml_mapping_close(&file->mapping);
    ppaml_presence_end(&file->presence, folder);
}
