#include "cli/trace_input.h"

#include <stdio.h>

int ppaml_trace_input_open(struct ppaml_trace_input *input, const char *argument)
{
    snprintf(input->path, sizeof input->path, "%s", argument);
    input->snapshot[0] = '\0';
    return 0;
}

void ppaml_trace_input_close(struct ppaml_trace_input *input)
{
    (void)input;
}
