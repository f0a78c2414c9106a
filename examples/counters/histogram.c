/* How many steps the numbers up to 100,000 take to reach 1 by Collatz's rule, and how long. */
#include <ppaml/stats.h>

PPAML_STATS_DECLARE(steps, 10, 25);
PPAML_STATS_DECLARE(ticks, 10, 200);

static uint64_t count_steps(uint64_t number)
{
    uint64_t steps = 0;
    for (; number != 1; steps++)
        number = number % 2 ? 3 * number + 1 : number / 2;
    return steps;
}

int main(void)
{
    for (uint64_t number = 1; number <= 100000; number++) {
        uint64_t start = ppaml_ticks();
        uint64_t steps = count_steps(number);
        PPAML_STATS_COUNT(ticks, ppaml_ticks() - start);
        PPAML_STATS_COUNT(steps, steps);
    }
    PPAML_STATS_PRINT(steps, stdout);
    PPAML_STATS_PRINT(ticks, stdout);
    printf("A second is %.3g ticks.\n", (double)ppaml_ticks_per_second());
    return 0;
}
