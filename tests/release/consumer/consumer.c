/* A user's program: it traces the 177 calls of fib(10) into the folder that it is given. */
#include <ppaml/tracer.h>

#include <stdio.h>

static ppaml_phase_t fib_phase;

static int fib(int n)
{
    PPAML_SCOPE(&fib_phase);
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(int argc, char **argv)
{
    ppaml_tracer_t tracer;
    if (argc != 2 || ppaml_tracer_init(&tracer, argv[1]) ||
        ppaml_phase_init(&tracer, &fib_phase, "fib") || fib(10) != 55 ||
        ppaml_tracer_done(&tracer)) {
        fprintf(stderr, "consumer: %s\n", ppaml_last_error());
        return 1;
    }
    return 0;
}
