/* Measures a matrix product: its MFLOPS, its instructions a cycle and its page faults a second. */
#include <inttypes.h>
#include <ppaml/counters.h>

enum {
    N = 200
};

static double a[N][N], b[N][N], product[N][N];

static void multiply(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = b[j][i] = i + j;
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++)
                product[i][j] += a[i][k] * b[k][j];
}

static void show(int status, const ppaml_rate_t *rate, const char *counted, const char *unit)
{
    if (status != 0)
        printf("%s\n", ppaml_last_error());
    else
        printf("%" PRIu64 " %s in %.4f CPU seconds: %.2f %s\n", rate->count, counted,
               rate->cpu_seconds, rate->rate, unit);
}

int main(void)
{
    /* In each pair the first call starts counting, and the second reports. */
    ppaml_rate_t rate;
    ppaml_event_rate("page-faults", &rate);
    multiply();
    show(ppaml_event_rate("page-faults", &rate), &rate, "page faults", "a second");

    ppaml_flops_rate(PPAML_PRECISION_ALL, &rate);
    multiply();
    show(ppaml_flops_rate(PPAML_PRECISION_ALL, &rate), &rate, "operations", "MFLOPS");

    ppaml_ipc_rate(&rate);
    multiply();
    show(ppaml_ipc_rate(&rate), &rate, "instructions", "a cycle");

    printf("The corner of the summed products is %.0f\n", product[0][0]);
    return ppaml_rate_stop();
}
