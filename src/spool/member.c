#include "spool/member.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int ppaml_member_create(struct ppaml_member *member, const char *folder, int rank,
                        const struct ppaml_journal *journal)
{
    member->mapping.address = NULL;
    int status = ppaml_presence_announce(&member->presence, folder, rank);
    if (status)
        return status;
    int length =
        snprintf(member->path, sizeof member->path, "%s/" PPAML_SPOOL "/%s" PPAML_PROCESS_SUFFIX,
                 folder, member->presence.name);
    member->stem_length = (size_t)length - strlen(PPAML_PROCESS_SUFFIX);

    /* Until it is adopted it passes for a forked child that did nothing, which readers ignore. */
    struct ppaml_process_header header = {.stamp = PPAML_STAMP(PPAML_PROCESS_MAGIC, header),
                                          .started_ns = ppaml_clock_ns(CLOCK_REALTIME),
                                          .birth = PPAML_BORN_BY_FORK,
                                          .journal_bytes = journal->bytes.count};
    struct iovec parts[] = {{&header, sizeof header}, {journal->bytes.items, journal->bytes.count}};
    status = ppaml_write_at(member->path, O_CREAT | O_EXCL, 0, parts, PPAML_LENGTH(parts));
    if (!status)
        status = ppaml_mapping_open(&member->mapping, member->path, sizeof header);
    if (status) {
        unlink(member->path);
        ppaml_member_close(member, folder);
        return status;
    }
    member->header = memcpy(member->mapping.address, &header, sizeof header);
    return 0;
}

void ppaml_member_adopt(struct ppaml_member *member, enum ppaml_birth birth)
{
    ppaml_presence_hold(&member->presence);
    member->header->pid = (uint32_t)getpid();
    member->header->birth = birth;
    ppaml_member_save(member);
}

int ppaml_member_catch_up(struct ppaml_member *member, struct ppaml_journal *journal)
{
    size_t written = atomic_load_explicit(&member->header->journal_bytes, memory_order_relaxed);
    struct iovec rest = {journal->bytes.items + written, journal->bytes.count - written};
    int status =
        journal->out_of_memory
            ? -ENOMEM
            : ppaml_write_at(member->path, 0, (off_t)(sizeof *member->header + written), &rest, 1);
    if (status) {
        journal->bytes.count = written;
        journal->out_of_memory = false;
        return status;
    }
    atomic_store_explicit(&member->header->journal_bytes, journal->bytes.count,
                          memory_order_relaxed);
    ppaml_member_save(member);
    return 0;
}

int ppaml_member_save(const struct ppaml_member *member)
{
    return ppaml_mapping_save(&member->mapping, member->path, false);
}

int ppaml_member_seal(struct ppaml_member *member, bool for_other_hosts)
{
    member->header->sealed_at = ppaml_clock_read_all(ppaml_clock_get());
    atomic_store(&member->header->sealed, true);
    return ppaml_mapping_save(&member->mapping, member->path, for_other_hosts);
}

void ppaml_member_close(struct ppaml_member *member, const char *folder)
{
    ppaml_mapping_close(&member->mapping);
    ppaml_presence_end(&member->presence, folder);
}
