#include "read_back.h"

#include "analysis/pass.h"

int read_back(const char *archive)
{
    struct ppaml_trace trace;
    int status = ppaml_trace_open(&trace, archive);
    if (status)
        return status;
    status = ppaml_pass_run(&(struct ppaml_pass){.in_order = true}, &trace);
    ppaml_trace_close(&trace);
    return status;
}
