/* cramped CASE [NUMBER]: programs that leave the tracer little room. */
#include "../survival/expect.h"

#include <fcntl.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    STACK_BYTES = 2048 * 1024, /* TSan keeps nearly half of it */
    PAINT = 0xA5,
    CALLS = 100000,
};

static ppaml_tracer_t tracer;
static ppaml_phase_t work;
static struct rlimit descriptors;

static void make_calls(ppaml_phase_t *phase, long calls)
{
    for (long i = 0; i < calls; i++) {
        PPAML_SCOPE(phase);
    }
}

static void init(void)
{
    EXPECT(ppaml_tracer_init(&tracer, "trace") == 0);
    EXPECT(ppaml_phase_init(&tracer, &work, "work") == 0);
}

static void record(void)
{
    make_calls(&work, CALLS);
}

static void done(void)
{
    EXPECT(ppaml_tracer_done(&tracer) == 0);
}

struct errand {
    void (*function)(void);
    uintptr_t stack_at_call;
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    errand->stack_at_call = (uintptr_t)__builtin_frame_address(0);
    errand->function();
    return NULL;
}

/* Runs it in a new thread, and gives the bytes of stack that it took. */
static size_t in_thread(void (*function)(void))
{
    static _Alignas(4096) uint8_t stack[STACK_BYTES];
    struct errand errand = {function, 0};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, memset(stack, PAINT, sizeof stack), sizeof stack);
    EXPECT(!pthread_create(&thread, &attributes, run_errand, &errand) &&
           !pthread_join(thread, NULL));
    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    return errand.stack_at_call - (uintptr_t)&stack[untouched];
}

static void limit_descriptors(rlim_t limit)
{
    EXPECT(setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, descriptors.rlim_max}) == 0);
}

/* The main thread has taken the tracer's first buffer, so this one needs a file of its own. */
static void fail_to_attach(void)
{
    limit_descriptors(0);
    make_calls(&work, 1);
    limit_descriptors(descriptors.rlim_cur);
}

static void use_another_tracer(void)
{
    fail_to_attach();
    ppaml_tracer_t other;
    ppaml_phase_t phase;
    EXPECT(!ppaml_tracer_init(&other, "other") && !ppaml_phase_init(&other, &phase, "work"));
    make_calls(&phase, 10);
    EXPECT(ppaml_tracer_done(&other) == 0);
}

static void *process_header;

static void exit_from_handler(int number)
{
    mprotect(process_header, 1, PROT_READ | PROT_WRITE); /* NOLINT(bugprone-signal-handler) */
    exit(number == SIGSEGV ? 0 : 1); /* NOLINT(bugprone-signal-handler): as real programs do */
}

/* A lost call is counted in the process file, so a fault there lands in the middle of counting. */
static void exit_while_counting(void)
{
    fail_to_attach();
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps))
        if (strstr(line, ".process\n"))
            EXPECT(sscanf(line, "%p", &process_header) == 1);
    EXPECT(process_header && fclose(maps) == 0 && mprotect(process_header, 1, PROT_READ) == 0);
    signal(SIGSEGV, exit_from_handler);
    ppaml_phase_start(&work);
    EXPECT(!"it goes on");
}

static void close_with_spare_descriptors(int spare)
{
    limit_descriptors(64);
    int last = -1;
    for (int fd; (fd = open("/dev/null", O_RDONLY)) >= 0;)
        last = fd;
    while (spare--)
        close(last--);
    int status = ppaml_tracer_done(&tracer);
    limit_descriptors(descriptors.rlim_cur);
    printf("%d %s\n", status, status ? ppaml_last_error() : "");
}

int main(int argc, char **argv)
{
    EXPECT(argc > 1 && getrlimit(RLIMIT_NOFILE, &descriptors) == 0);
    if (strcmp(argv[1], "stack") == 0) {
        printf("%zu\n", in_thread(init));
        printf("%zu\n", in_thread(record));
        printf("%zu\n", in_thread(done));
        return 0;
    }
    init();
    make_calls(&work, 5);
    if (strcmp(argv[1], "descriptors") == 0)
        close_with_spare_descriptors(argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0);
    else
        in_thread(strcmp(argv[1], "retry") == 0 ? use_another_tracer : exit_while_counting);
    return 0;
}
