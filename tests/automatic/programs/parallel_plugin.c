/* For loader.c. Its first region runs while the loader holds its lock. */
#include <unistd.h>

void add_up(long last, long *total); /* in orphan.c */

static long at_loading;

static long sum(void)
{
    long total = 0, last = 0;
#pragma omp parallel firstprivate(last)
    {
#pragma omp barrier
#pragma omp single copyprivate(last)
        {
            usleep(50000);
            last = 99;
        }
        add_up(last, &total);
    }
    return total;
}

__attribute__((constructor)) static void set_up(void)
{
    at_loading = sum();
}

long work(void)
{
    return at_loading + sum();
}
