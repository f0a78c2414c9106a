/* rank BASE CALLS [die]: a program that knows nothing of MPI. */
#include <ppaml/tracer.h>
#include <signal.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    ppaml_tracer_t tracer;
    ppaml_phase_t work;
    if (argc < 3 || ppaml_tracer_init(&tracer, argv[1]) || ppaml_phase_init(&tracer, &work, "work"))
        return 1;
    for (long calls = strtol(argv[2], NULL, 10); calls; calls--) {
        ppaml_phase_start(&work);
        ppaml_phase_stop(&work);
    }
    if (argc > 3)
        raise(SIGKILL);
    return ppaml_tracer_done(&tracer);
}
