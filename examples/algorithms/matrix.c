/* A matrix multiply whose inner loop walks down columns or, given "rows", along rows. The same
 * arithmetic in a kinder order for the cache is a change for `diff` to judge:
 *
 *     ppaml-trace record -o before --repeat 5 -- ./matrix
 *     ppaml-trace record -o after --repeat 5 -- ./matrix matrix-trace rows
 *     ppaml-trace diff before after
 *     ppaml-trace scaling after/run-1
 */
#include <ppaml/tracer.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST = 256,
    ROUNDS = 5
};

static double a[LARGEST * LARGEST], b[LARGEST * LARGEST], product[LARGEST * LARGEST];

static void fill(size_t n)
{
    for (size_t i = 0; i < n * n; i++) {
        a[i] = 2;
        b[i] = (double)(i % n);
        product[i] = 0;
    }
}

static void multiply_down_columns(size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < n; k++)
                product[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void multiply_along_rows(size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                product[i * n + j] += a[i * n + k] * b[k * n + j];
}

static int fail(const char *message)
{
    fprintf(stderr, "matrix: %s\n", message);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const size_t sizes[] = {16, 24, 32, 48, 64, 96, 128, 192, LARGEST};
    if (argc > 3 || (argc == 3 && strcmp(argv[2], "rows") != 0))
        return fail("usage: matrix [TRACE [rows]]");
    void (*multiply)(size_t) = argc == 3 ? multiply_along_rows : multiply_down_columns;

    ppaml_tracer_t tracer;
    ppaml_phase_t fill_phase, multiply_phase;
    if (ppaml_tracer_init(&tracer, argc > 1 ? argv[1] : "matrix-trace") ||
        ppaml_phase_init(&tracer, &fill_phase, "fill") ||
        ppaml_phase_init(&tracer, &multiply_phase, "multiply"))
        return fail(ppaml_last_error());

    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            size_t n = sizes[i];
            ppaml_phase_start_sized(&fill_phase, n);
            fill(n);
            ppaml_phase_stop(&fill_phase);

            ppaml_phase_start_sized(&multiply_phase, n);
            multiply(n);
            ppaml_phase_stop(&multiply_phase);
            if (product[n * n - 1] != (double)(2 * n * (n - 1)))
                return fail("the product is wrong");
        }
    }
    return ppaml_tracer_done(&tracer) ? fail(ppaml_last_error()) : EXIT_SUCCESS;
}
