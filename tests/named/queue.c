/* queue SPANS [kill]: begins so many spans, and then two other threads end them in a shuffled
 * order. With `kill` they leave every tenth open. It prints the least and the most that each can
 * have taken. */
#include <ppaml/tracer.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct item {
    ppaml_span_t span;
    long long before, after, least, most;
};

static struct item *items;
static size_t *order, count, spared;

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void *consume(void *first)
{
    for (size_t i = (size_t)first; i < count; i += 2) {
        PPAML_REGION("consume");
        struct item *item = &items[order[i]];
        if (spared && order[i] % spared == 0)
            continue;
        item->least = now() - item->after;
        ppaml_span_end(&item->span);
        item->most = now() - item->before;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    spared = argc > 2 ? 10 : 0;
    items = calloc(count + 1, sizeof *items);
    order = calloc(count + 1, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        size_t other = i * 7919 % 10007 % (i + 1);
        order[i] = order[other];
        order[other] = i;
        ppaml_phase_t *queued = PPAML_PHASE("queued");
        items[i].before = now();
        ppaml_span_begin(&items[i].span, queued);
        items[i].after = now();
    }
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, consume, (void *)i);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < count; i++)
        printf("%lld %lld\n", items[i].least, items[i].most);
    fflush(stdout);
    return spared ? raise(SIGKILL) : 0;
}
