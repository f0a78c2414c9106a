/* traced BASE PHASE [COMMAND]: makes 1,000 calls of PHASE, and runs COMMAND before it closes the
 * tracer. Built with TRACED_WITH_MPI, it opens the tracer with ppaml_tracer_init_mpi. */
#include <ppaml/tracer.h>
#include <stdlib.h>
#ifdef TRACED_WITH_MPI
#include <ppaml/mpi.h>
#endif

static int trace(ppaml_tracer_t *tracer, const char *name, const char *command)
{
    ppaml_phase_t phase;
    if (ppaml_phase_init(tracer, &phase, name))
        return 1;
    for (int call = 0; call < 1000; call++) {
        ppaml_phase_start(&phase);
        ppaml_phase_stop(&phase);
    }
    int failed = command && system(command);
    return ppaml_tracer_done(tracer) || failed;
}

int main(int argc, char **argv)
{
    ppaml_tracer_t tracer;
    if (argc < 3)
        return 2;
#ifdef TRACED_WITH_MPI
    MPI_Init(&argc, &argv);
    int failed =
        ppaml_tracer_init_mpi(&tracer, argv[1], MPI_COMM_WORLD) || trace(&tracer, argv[2], argv[3]);
    MPI_Finalize();
    return failed;
#else
    return ppaml_tracer_init(&tracer, argv[1]) || trace(&tracer, argv[2], argv[3]);
#endif
}
