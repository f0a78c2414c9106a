#include "analysis/otf2/markers.h"

#include "analysis/otf2/reader.h"
#include "base/error.h"

/* Vampir's users may add markers of any scope, which are then the first process's. */
static OTF2_CallbackCode on_marker(void *data, OTF2_TimeStamp tick, OTF2_TimeStamp length,
                                   OTF2_MarkerRef kind, OTF2_MarkerScope scope, uint64_t reference,
                                   const char *text)
{
    struct ppaml_trace *trace = data;
    uint32_t process = scope == OTF2_MARKER_SCOPE_LOCATION_GROUP
                           ? ppaml_resolve(trace, PPAML_REF_GROUP, reference)
                           : PPAML_NONE;
    trace->definitions->status =
        ppaml_trace_add_mark(trace, (int64_t)(tick - trace->definitions->first_tick),
                             process == PPAML_NONE ? 0 : process, text);
    return trace->definitions->status ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

int ppaml_markers_read(struct ppaml_trace *trace, OTF2_Reader *reader)
{
    struct ppaml_part part;
    int status = trace->ours && trace->processes.count
                     ? ppaml_part_find(&part, trace->path, OTF2_UNDEFINED_LOCATION, "marker")
                     : -ENOENT;
    if (status)
        return status == -ENOENT ? 0 : status;
    OTF2_MarkerReader *markers = OTF2_Reader_GetMarkerReader(reader);
    if (!markers)
        return ppaml_fail_damaged(part.path, "cannot be read");
    OTF2_MarkerReaderCallbacks *callbacks = OTF2_MarkerReaderCallbacks_New();
    if (!callbacks)
        return ppaml_fail_memory();
    OTF2_MarkerReaderCallbacks_SetMarkerCallback(callbacks, on_marker);
    OTF2_MarkerReader_SetCallbacks(markers, callbacks, trace);
    OTF2_MarkerReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    OTF2_ErrorCode code = OTF2_MarkerReader_ReadMarkers(markers, part.bytes, &count);
    OTF2_Reader_CloseMarkerReader(reader, markers);
    return trace->definitions->status ?: ppaml_part_check(&part, code, count);
}
