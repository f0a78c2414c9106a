/* The floor for any analysis: libotf2 hands every event to a callback that only counts it.
 * bare_read ANCHOR LOCATIONS [tuned]: tuned, it skips corrections as `report` does. */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

static OTF2_CallbackCode on_region(OTF2_LocationRef location, OTF2_TimeStamp time,
                                   uint64_t position, void *count, OTF2_AttributeList *attributes,
                                   OTF2_RegionRef region)
{
    ++*(uint64_t *)count;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric(OTF2_LocationRef location, OTF2_TimeStamp time,
                                   uint64_t position, void *count, OTF2_AttributeList *attributes,
                                   OTF2_MetricRef metric, uint8_t members, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    return OTF2_CALLBACK_SUCCESS;
}

int main(int argc, char **argv)
{
    OTF2_Reader *reader = argc >= 3 ? OTF2_Reader_Open(argv[1]) : NULL;
    if (!reader)
        return 2;
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    uint64_t locations = strtoull(argv[2], NULL, 10), transitions = 0, events = 0;
    for (uint64_t location = 0; location < locations; location++)
        OTF2_Reader_SelectLocation(reader, location);
    OTF2_Reader_OpenEvtFiles(reader);

    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_region);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_region);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    for (uint64_t location = 0; location < locations; location++) {
        OTF2_EvtReader *records = OTF2_Reader_GetEvtReader(reader, location);
        OTF2_Reader_RegisterEvtCallbacks(reader, records, callbacks, &transitions);
        OTF2_EvtReader_ApplyMappingTables(records, argc == 3);
        OTF2_EvtReader_ApplyClockOffsets(records, argc == 3);
        if (OTF2_Reader_ReadAllLocalEvents(reader, records, &events) != OTF2_SUCCESS)
            return 1;
        OTF2_Reader_CloseEvtReader(reader, records);
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(reader);
    printf("transitions=%" PRIu64 "\n", transitions);
    return 0;
}
