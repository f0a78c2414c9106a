/* A reader hands blocks to two workers. How long does a block wait in the queue?
 *
 *     ppaml-trace record -- examples/queue/work_queue
 *     ppaml-trace report trace
 *
 * The wait begins on one thread and ends on another, so it is a span. */
#include <ppaml/tracer.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    BLOCKS = 400,
    BLOCK_BYTES = 64 * 1024,
    QUEUE_LENGTH = 16,
    WORKERS = 2
};

struct block {
    ppaml_span_t waiting;
    unsigned char bytes[BLOCK_BYTES];
};

static struct block queue[QUEUE_LENGTH];
static unsigned put_in, taken_out;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void read_block(struct block *block, unsigned number)
{
    PPAML_FUNCTION();
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        block->bytes[i] = (unsigned char)(number + i);
    ppaml_add("bytes", BLOCK_BYTES);
}

static uint32_t hash_block(const struct block *block)
{
    PPAML_FUNCTION();
    uint32_t hash = 0;
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        hash = (hash ^ block->bytes[i]) * 16777619;
    ppaml_add("bytes", BLOCK_BYTES);
    return hash;
}

static void put(const struct block *block)
{
    pthread_mutex_lock(&mutex);
    while (put_in - taken_out == QUEUE_LENGTH)
        pthread_cond_wait(&changed, &mutex);
    struct block *place = &queue[put_in++ % QUEUE_LENGTH];
    *place = *block;
    ppaml_span_begin(&place->waiting, PPAML_PHASE("in the queue"));
    ppaml_value("queue length", put_in - taken_out);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
}

/* False once all the blocks are taken. */
static bool take(struct block *block)
{
    pthread_mutex_lock(&mutex);
    while (taken_out == put_in && taken_out < BLOCKS)
        pthread_cond_wait(&changed, &mutex);
    bool has_one = taken_out < BLOCKS;
    if (has_one) {
        *block = queue[taken_out++ % QUEUE_LENGTH];
        ppaml_span_end(&block->waiting);
    }
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
    return has_one;
}

static void *work(void *sum)
{
    for (struct block block; take(&block);)
        *(uint32_t *)sum += hash_block(&block);
    return NULL;
}

int main(void)
{
    ppaml_tag("hash", "FNV-1a");
    pthread_t workers[WORKERS];
    uint32_t sums[WORKERS] = {0}, sum = 0;
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i], NULL, work, &sums[i]) != 0)
            return 1;
    static struct block block;
    for (unsigned number = 0; number < BLOCKS; number++) {
        read_block(&block, number);
        put(&block);
    }
    ppaml_mark("all read");
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(workers[i], NULL);
        sum += sums[i];
    }
    printf("%d blocks, sum of hashes %08x\n", BLOCKS, (unsigned)sum);
    return 0;
}
