/* Traces two recursive functions into the folder that the first argument names. The programs
 * beside this one do the same in the other languages. */
#include <ppaml/tracer.h>
#include <stdio.h>

static ppaml_phase_t factorial_phase, fibonacci_phase;

static long long factorial(int n)
{
    PPAML_SCOPE(&factorial_phase);
    return n == 0 ? 1 : n * factorial(n - 1);
}

static long long fibonacci(int n)
{
    ppaml_phase_start_sized(&fibonacci_phase, n);
    long long result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    ppaml_phase_stop(&fibonacci_phase);
    return result;
}

int main(int argc, char **argv)
{
    ppaml_tracer_t tracer;
    if (ppaml_tracer_init(&tracer, argc > 1 ? argv[1] : "recursion-trace") != 0 ||
        ppaml_phase_init(&tracer, &factorial_phase, "factorial") != 0 ||
        ppaml_phase_init(&tracer, &fibonacci_phase, "fibonacci") != 0) {
        fprintf(stderr, "%s\n", ppaml_last_error());
        return 1;
    }
    printf("%lld\n", factorial(20));
    printf("%lld\n", fibonacci(15));
    return ppaml_tracer_done(&tracer);
}
