#include "empty.h"

int empty_call(ppaml_phase_t *phase)
{
    return (void)phase, 0;
}
