/* A recursive merge sort beside an insertion sort. Each call gives its size, so the trace shows how
 * the two grow:
 *
 *     ./sorting sorting-trace
 *     ppaml-trace report sorting-trace --by path
 *     ppaml-trace scaling sorting-trace
 */
#include <ppaml/tracer.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST = 1 << 6, /* a smaller call would be over too soon to be worth a phase */
    LARGEST_MERGED = 1 << 18,
    LARGEST_INSERTED = 1 << 15,
    ROUNDS = 5
};

static ppaml_phase_t merge_sort_phase, merge_phase, insertion_sort_phase, fill_phase;
static int values[LARGEST_MERGED], spare[LARGEST_MERGED];

static void merge(int *items, size_t half, size_t count)
{
    size_t left = 0, right = half, out = 0;
    memcpy(spare, items, half * sizeof *items);
    while (left < half) {
        if (right < count && items[right] < spare[left])
            items[out++] = items[right++];
        else
            items[out++] = spare[left++];
    }
}

static void sort_untraced(int *items, size_t count)
{
    if (count < 2)
        return;
    sort_untraced(items, count / 2);
    sort_untraced(items + count / 2, count - count / 2);
    merge(items, count / 2, count);
}

static void merge_sort(int *items, size_t count)
{
    size_t half = count / 2;
    void (*sort_half)(int *, size_t) = half < SMALLEST ? sort_untraced : merge_sort;
    ppaml_phase_start_sized(&merge_sort_phase, count);
    sort_half(items, half);
    sort_half(items + half, count - half);

    ppaml_phase_start_sized(&merge_phase, count);
    merge(items, half, count);
    ppaml_phase_stop(&merge_phase);
    ppaml_phase_stop(&merge_sort_phase);
}

static void insertion_sort(int *items, size_t count)
{
    ppaml_phase_start_sized(&insertion_sort_phase, count);
    for (size_t sorted = 1; sorted < count; sorted++) {
        int item = items[sorted];
        size_t at = sorted;
        for (; at > 0 && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
    ppaml_phase_stop(&insertion_sort_phase);
}

static void fill_at_random(int *items, size_t count)
{
    PPAML_SCOPE(&fill_phase);
    for (size_t i = 0; i < count; i++)
        items[i] = rand();
}

/* Gives 0 if the sort is right at every size. */
static int try_sizes(void (*sort)(int *, size_t), size_t largest)
{
    for (size_t count = SMALLEST; count <= largest; count *= 2) {
        fill_at_random(values, count);
        sort(values, count);
        for (size_t i = 1; i < count; i++) {
            if (values[i - 1] > values[i])
                return 1;
        }
    }
    return 0;
}

static int fail(const char *message)
{
    fprintf(stderr, "sorting: %s\n", message);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    ppaml_tracer_t tracer;
    if (ppaml_tracer_init(&tracer, argc > 1 ? argv[1] : "sorting-trace") ||
        ppaml_phase_init(&tracer, &merge_sort_phase, "merge_sort") ||
        ppaml_phase_init(&tracer, &merge_phase, "merge") ||
        ppaml_phase_init(&tracer, &insertion_sort_phase, "insertion_sort") ||
        ppaml_phase_init(&tracer, &fill_phase, "fill"))
        return fail(ppaml_last_error());

    for (int round = 0; round < ROUNDS; round++) {
        if (try_sizes(merge_sort, LARGEST_MERGED) || try_sizes(insertion_sort, LARGEST_INSERTED))
            return fail("the result is not sorted");
    }
    return ppaml_tracer_done(&tracer) ? fail(ppaml_last_error()) : EXIT_SUCCESS;
}
