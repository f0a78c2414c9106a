/* The least that a call into a shared library can cost. */
#include <ppaml/tracer.h>

PPAML_API int empty_call(ppaml_phase_t *phase);
