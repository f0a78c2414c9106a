/* Heat spreading through a plate: a strip of rows for each MPI rank, shared among OpenMP threads.
 *
 * One rank's strip is four times as tall as the others'. Find it:
 *
 *     OMP_NUM_THREADS=2 mpiexec -n 4 ./stencil heat
 *     ppaml-trace report heat --by process
 *
 * It spends the longest in "relax", while the others wait for it in "exchange" and "reduce". */
#include <ppaml/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 2048,
    ROWS = 128,
    TALL_RANK = 1,
    TALL_FACTOR = 4
};

typedef double row_t[COLUMNS];

/* Rows 0 and `rows` + 1 are copies of the neighbours' edges. */
struct strip {
    row_t *now, *next;
    int rows, above, below;
};

static ppaml_phase_t step_phase, exchange_phase, relax_phase, reduce_phase;

static row_t *make_rows(int rows)
{
    row_t *cells = malloc((size_t)(rows + 2) * sizeof *cells);
    if (!cells) {
        perror("stencil");
        exit(EXIT_FAILURE);
    }
    /* The left edge is kept hot. */
    for (int row = 0; row < rows + 2; row++)
        for (int column = 0; column < COLUMNS; column++)
            cells[row][column] = column == 0 ? 100 : 0;
    return cells;
}

static void exchange(struct strip *strip)
{
    PPAML_SCOPE(&exchange_phase);
    MPI_Sendrecv(strip->now[1], COLUMNS, MPI_DOUBLE, strip->above, 0, strip->now[strip->rows + 1],
                 COLUMNS, MPI_DOUBLE, strip->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(strip->now[strip->rows], COLUMNS, MPI_DOUBLE, strip->below, 0, strip->now[0],
                 COLUMNS, MPI_DOUBLE, strip->above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Gives the heat that the strip then holds. */
static double relax(struct strip *strip)
{
    row_t *now = strip->now, *next = strip->next;
    double heat = 0;
#pragma omp parallel reduction(+ : heat)
    {
        PPAML_SCOPE(&relax_phase);
#pragma omp for nowait
        for (int row = 1; row <= strip->rows; row++) {
            for (int column = 1; column < COLUMNS - 1; column++) {
                next[row][column] = (now[row - 1][column] + now[row + 1][column] +
                                     now[row][column - 1] + now[row][column + 1]) /
                                    4;
                heat += next[row][column];
            }
        }
    }
    strip->now = next;
    strip->next = now;
    return heat;
}

static double step(struct strip *strip)
{
    PPAML_SCOPE(&step_phase);
    exchange(strip);
    double heat = relax(strip), total;
    PPAML_SCOPE(&reduce_phase);
    MPI_Allreduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *base = argc > 1 ? argv[1] : "heat";
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 200;

    ppaml_tracer_t tracer;
    ppaml_tracer_init_mpi(&tracer, base, MPI_COMM_WORLD);
    ppaml_phase_init(&tracer, &step_phase, "step");
    ppaml_phase_init(&tracer, &exchange_phase, "exchange");
    ppaml_phase_init(&tracer, &relax_phase, "relax");
    ppaml_phase_init(&tracer, &reduce_phase, "reduce");

    int rows = rank == TALL_RANK ? TALL_FACTOR * ROWS : ROWS;
    struct strip strip = {.now = make_rows(rows),
                          .next = make_rows(rows),
                          .rows = rows,
                          .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                          .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
    double heat = 0;
    for (long i = 0; i < steps; i++)
        heat = step(&strip);
    if (rank == 0)
        printf("heat after %ld steps: %.0f\n", steps, heat);
    free(strip.now);
    free(strip.next);

    int failed = ppaml_tracer_done(&tracer);
    MPI_Finalize();
    return failed;
}
