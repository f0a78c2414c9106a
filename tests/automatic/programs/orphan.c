/* A loop whose region is in another file. */
void add_up(long last, long *total)
{
#pragma omp for
    for (long i = 0; i <= last; i++) {
#pragma omp atomic
        *total += i;
    }
}
