/* Parallel regions. The first argument chooses what is done. */
#include <omp.h>
#include <ppaml/tracer.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    PAGES = 8000
};

static void faults(void)
{
    long page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    PPAML_REGION("outer");
    {
        PPAML_REGION("kernel");
#pragma omp parallel for
        for (long i = 0; i < PAGES; i++) {
            memory[i * page] = 1;
            ppaml_add(i < 10 ? "first" : "later", 1);
        }
    }
}

static void regions(void)
{
    PPAML_REGION("outer");
    for (int i = 0; i < 3000; i++) {
#pragma omp parallel num_threads(2)
        ppaml_add("work", 1);
    }
}

/* Prints how long thread 2 kept the others waiting. */
static void late(void)
{
    double arrivals[4];
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == 2)
            usleep(400000);
        arrivals[omp_get_thread_num()] = omp_get_wtime();
    }
    printf("%.0f\n", 1e9 * (3 * arrivals[2] - arrivals[0] - arrivals[1] - arrivals[3]));
}

/* Each construct has a function of its own in GCC's library. Prints sums that show them at work. */
static void constructs(void)
{
    long sums[7] = {0}, a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, reduced = 0;
#pragma omp parallel for schedule(dynamic, 3)
    for (long i = 0; i < 100; i++)
        __atomic_fetch_add(&sums[0], i, __ATOMIC_RELAXED);
#pragma omp parallel for schedule(guided)
    for (long i = 0; i < 100; i++)
        __atomic_fetch_add(&sums[1], i, __ATOMIC_RELAXED);
#pragma omp parallel for schedule(runtime)
    for (long i = 0; i < 100; i++)
        __atomic_fetch_add(&sums[2], i, __ATOMIC_RELAXED);
#pragma omp parallel for reduction(+ : reduced)
    for (long i = 0; i < 100; i++)
        reduced += i * (a + b + c + d + e + f + g + h);
#pragma omp parallel sections
    {
#pragma omp section
        sums[3] = 1;
#pragma omp section
        sums[4] = 2;
    }
#pragma omp parallel
#pragma omp single
    for (long i = 0; i < 100; i++) {
#pragma omp task
        __atomic_fetch_add(&sums[5], i, __ATOMIC_RELAXED);
    }
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
    __atomic_fetch_add(&sums[6], 1, __ATOMIC_RELAXED);
    for (int i = 0; i < 7; i++)
        printf("%ld ", sums[i]);
    printf("%ld\n", reduced);
}

static void barriers(void)
{
    for (int i = 0; i < 3; i++) {
#pragma omp parallel
        {
#pragma omp barrier
            PPAML_REGION("between");
        }
    }
}

int main(int argc, char **argv)
{
    const char *mode = argv[argc - 1];
    if (strcmp(mode, "faults") == 0)
        faults();
    if (strcmp(mode, "regions") == 0)
        regions();
    if (strcmp(mode, "late") == 0)
        late();
    if (strcmp(mode, "constructs") == 0)
        constructs();
    if (strcmp(mode, "barriers") == 0)
        barriers();
    return 0;
}
