#include "analysis/otf2/sensor.h"

#include "analysis/otf2/event_file.h"

#include <errno.h>

/* The file is read, because the number of events that a writer declares is often wrong. */
int ppaml_sensor_count_readings(const struct ppaml_sensor *sensor, const char *anchor,
                                uint64_t *total)
{
    struct ppaml_event_file file;
    int status = ppaml_part_find(&file.part, anchor, sensor->location, "evt");
    if (status == -ENOENT)
        return sensor->declared_events ? ppaml_fail_damaged(file.part.path, "is missing") : 0;
    if (status == 0)
        status = ppaml_event_file_open(&file, anchor, sensor->location);
    if (status)
        return status;

    uint64_t count = 0;
    OTF2_ErrorCode code = OTF2_EvtReader_ReadEvents(file.records, file.part.bytes, &count);
    status = ppaml_part_check(&file.part, code, count);
    ppaml_event_file_close(&file);
    *total += count;
    return status;
}
