#include "analysis/otf2/event_file.h"

#include "base/error.h"

#include <stdbool.h>

static OTF2_CallbackCode on_mapping(void *corrections, OTF2_MappingType type, const OTF2_IdMap *map)
{
    ((struct ppaml_corrections *)corrections)->has_mappings = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock_offset(void *data, OTF2_TimeStamp time, int64_t offset,
                                         double deviation)
{
    struct ppaml_corrections *corrections = data;
    if (corrections->offset_count++ < PPAML_LENGTH(corrections->offsets))
        corrections->offsets[corrections->offset_count - 1] =
            (struct ppaml_time_offset){time, offset};
    return OTF2_CALLBACK_SUCCESS;
}

static int read_part(struct ppaml_corrections *corrections, OTF2_Reader *reader,
                     const struct ppaml_part *part, OTF2_LocationRef location)
{
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_DefReader *records = OTF2_Reader_GetDefReader(reader, location);
    if (!records)
        return ppaml_fail_damaged(part->path, "cannot be read");
    OTF2_DefReaderCallbacks *callbacks = OTF2_DefReaderCallbacks_New();
    if (!callbacks)
        return ppaml_fail_memory();
    OTF2_DefReaderCallbacks_SetMappingTableCallback(callbacks, on_mapping);
    OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, on_clock_offset);
    OTF2_Reader_RegisterDefCallbacks(reader, records, callbacks, corrections);
    OTF2_DefReaderCallbacks_Delete(callbacks);

    uint64_t count = 0;
    OTF2_ErrorCode code = OTF2_Reader_ReadLocalDefinitions(reader, records, part->bytes, &count);
    OTF2_Reader_CloseDefReader(reader, records);
    OTF2_Reader_CloseDefFiles(reader);
    return ppaml_part_check(part, code, count);
}

int ppaml_corrections_read(struct ppaml_corrections *corrections, OTF2_Reader *reader,
                           const char *anchor, OTF2_LocationRef location)
{
    *corrections = (struct ppaml_corrections){0};
    struct ppaml_part part;
    int status = ppaml_part_find(&part, anchor, location, "def");
    if (status || part.bytes <= PPAML_EMPTY_PART_BYTES)
        return status == -ENOENT ? 0 : status;
    if (reader)
        return read_part(corrections, reader, &part, location);
    if ((status = ppaml_reader_open(anchor, &reader)))
        return status;
    OTF2_Reader_SelectLocation(reader, location);
    status = read_part(corrections, reader, &part, location);
    OTF2_Reader_Close(reader);
    return status;
}

static int open_records(struct ppaml_event_file *file, const char *anchor,
                        OTF2_LocationRef location)
{
    OTF2_Reader_SelectLocation(file->reader, location);
    struct ppaml_corrections corrections;
    int status = ppaml_corrections_read(&corrections, file->reader, anchor, location);
    if (status)
        return status;
    OTF2_Reader_OpenEvtFiles(file->reader);
    file->records = OTF2_Reader_GetEvtReader(file->reader, location);
    if (!file->records)
        return ppaml_fail_damaged(file->part.path, "cannot be read");
    /* Looking for corrections that are not there would take a fifth of libotf2's time. */
    OTF2_EvtReader_ApplyMappingTables(file->records, corrections.has_mappings);
    OTF2_EvtReader_ApplyClockOffsets(file->records, corrections.offset_count > 0);
    return 0;
}

int ppaml_event_file_open(struct ppaml_event_file *file, const char *anchor,
                          OTF2_LocationRef location)
{
    int status = ppaml_part_find(&file->part, anchor, location, "evt");
    if (status == 0)
        status = ppaml_reader_open(anchor, &file->reader);
    if (status)
        return status;
    status = open_records(file, anchor, location);
    if (status)
        ppaml_event_file_close(file);
    return status;
}

void ppaml_event_file_close(struct ppaml_event_file *file)
{
    OTF2_Reader_Close(file->reader);
}
