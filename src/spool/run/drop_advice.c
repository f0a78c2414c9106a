#include "spool/run/drop_advice.h"

#include "base/error.h"
#include "spool/format/files.h"

const char *ppaml_drop_advice(int cause)
{
    switch (cause) {
    case PPAML_DROPPED_AT_MAX_SIZE:
        return "the trace reached max_size; raise it, or set keep to a size well below it for a "
               "timeline of the latest and slowest calls";
    case ENOSPC:
        return "the disk is too full for more of the trace; free some space, use another disk, or "
               "set keep to a size";
    case ENOENT:
        return "the trace's folder was moved, or is outside a chroot; leave it in place while the "
               "program runs, and call chroot before ppaml_tracer_init";
    case EACCES:
        return "permission to write the trace is gone; if the program changes its user, call "
               "setuid before ppaml_tracer_init";
    default:
        return ppaml_file_advice(cause);
    }
}
