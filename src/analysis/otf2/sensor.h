/* A sensor is an OTF2 location of the type METRIC. It holds only readings, and is no thread. */
#ifndef PPAML_ANALYSIS_OTF2_SENSOR_H
#define PPAML_ANALYSIS_OTF2_SENSOR_H

#include <stdint.h>

struct ppaml_sensor {
    uint64_t location, declared_events;
};

/* Adds the number of its readings to `total`. Gives 0, or a negative errno with a message. */
int ppaml_sensor_count_readings(const struct ppaml_sensor *sensor, const char *anchor,
                                uint64_t *total);

#endif
