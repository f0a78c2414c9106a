/* Follows a script, one word an argument: `driver init=trace repeat=9 +solve -solve end done`.
 *
 * +NAME starts a phase and -NAME stops it; `init` registers them all. The other words are in the
 * table below, as VERB or VERB=ARGUMENT. Those that open a block run the words up to their `end`.
 */
#include "expect.h"

#include <fcntl.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

enum {
    THREADS_MAX = 1000,
    STACK_BYTES = 256 * 1024,
    DESCRIPTORS_TAKEN = 64,
    PAGE_BYTES = 4096,
};

struct step {
    void (*act)(struct step *);
    const char *text;
    long number;
    ppaml_phase_t phase;
    struct step *next; /* past its block, if it opens one */
};

static struct step *script;
static ppaml_tracer_t tracer;
static pthread_t threads[THREADS_MAX];
static size_t thread_count;
static atomic_long arrivals;
static __thread volatile uint64_t *tally;
static __thread uint64_t call_size;
static __thread jmp_buf catcher;

static void run(struct step *step)
{
    for (; step->act; step = step->next)
        step->act(step);
}

/* ---- The tracer ---- */

static void acknowledge(int status)
{
    EXPECT(status == 0);
    if (tally)
        ++*tally;
}

static void start(struct step *step)
{
    acknowledge(call_size ? ppaml_phase_start_sized(&step->phase, call_size)
                          : ppaml_phase_start(&step->phase));
}

static void stop(struct step *step)
{
    acknowledge(ppaml_phase_stop(&step->phase));
}

static void tell_failure(const char *call, int status)
{
    if (status)
        printf("%s gave %d: %s\n", call, status, ppaml_last_error());
}

static void init(struct step *step)
{
    tell_failure("init", ppaml_tracer_init(&tracer, step->text));
    for (step = script; step->text; step++)
        if (step->act == start || step->act == stop)
            tell_failure("phase_init", ppaml_phase_init(&tracer, &step->phase, step->text));
}

static void done(struct step *step)
{
    tell_failure("done", ppaml_tracer_done(&tracer));
}

static void pause_tracer(struct step *step)
{
    EXPECT(ppaml_tracer_pause(&tracer) == 0);
}

static void resume_tracer(struct step *step)
{
    EXPECT(ppaml_tracer_resume(&tracer) == 0);
}

static void name_thread(struct step *step)
{
    tell_failure("name_thread", ppaml_tracer_name_thread(&tracer, step->text));
}

/* Of this thread's calls from here on. */
static void set_size(struct step *step)
{
    call_size = (uint64_t)step->number;
}

/* From here on, the file holds the number of this thread's starts and stops that have returned. */
static void keep_tally(struct step *step)
{
    int fd = open(step->text, O_RDWR);
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    EXPECT(tally != MAP_FAILED && close(fd) == 0);
}

/* ---- Control ---- */

/* With no number, for ever. */
static void repeat(struct step *step)
{
    for (long round = 0; !*step->text || round < step->number; round++)
        run(step + 1);
}

static void try_block(struct step *step)
{
    if (setjmp(catcher) == 0)
        run(step + 1);
}

static void throw_out(struct step *step)
{
    longjmp(catcher, 1);
}

static void *run_thread(void *block)
{
    run(block);
    return NULL;
}

static void start_thread(struct step *step)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    EXPECT(thread_count < THREADS_MAX);
    EXPECT(pthread_create(&threads[thread_count++], &small, run_thread, step + 1) == 0);
    pthread_attr_destroy(&small);
}

static void join_threads(struct step *step)
{
    while (thread_count)
        EXPECT(pthread_join(threads[--thread_count], NULL) == 0);
}

static void arrive(struct step *step)
{
    arrivals++;
}

static void await_arrivals(struct step *step)
{
    while (arrivals < step->number)
        usleep(50);
}

static void hang(struct step *step)
{
    for (;;)
        pause();
}

static void fork_child(struct step *step)
{
    pid_t child = fork();
    EXPECT(child >= 0);
    if (child)
        return;
    thread_count = 0;
    run(step + 1);
    exit(0);
}

static void reap_children(struct step *step)
{
    for (int status; wait(&status) > 0;)
        EXPECT(status == 0);
}

/* ---- Endings ---- */

static void call_exit(struct step *step)
{
    exit((int)step->number);
}

static void call_raw_exit(struct step *step)
{
    _exit((int)step->number);
}

static void call_abort(struct step *step)
{
    abort();
}

static void fault(struct step *step)
{
    signal(SIGSEGV, SIG_DFL); /* a sanitizer's handler would choose the exit status */
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void kill_self(struct step *step)
{
    raise(SIGKILL);
}

static void kill_after_microseconds(struct step *step)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec delay = {.it_value.tv_nsec = 1000 * step->number};
    EXPECT(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    EXPECT(timer_settime(timer, 0, &delay, NULL) == 0);
}

static void exec_shell(struct step *step)
{
    EXPECT(execl("/bin/sh", "sh", "-c", step->text, NULL) == 0);
}

/* ---- The outside world ---- */

static void say(struct step *step)
{
    puts(step->text);
}

static void say_time(struct step *step)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%lld\n", now.tv_sec * 1000000000LL + now.tv_nsec);
}

/* Until a byte comes on stdin, or its end. */
static void listen_once(struct step *step)
{
    char byte;
    EXPECT(read(STDIN_FILENO, &byte, 1) >= 0);
}

static void sleep_milliseconds(struct step *step)
{
    usleep(1000 * (useconds_t)step->number);
}

static void touch_pages(struct step *step)
{
    size_t size = PAGE_BYTES * (size_t)step->number;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(pages != MAP_FAILED);
    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += PAGE_BYTES)
        ((volatile char *)pages)[at] = 1;
    munmap(pages, size);
}

static void change_directory(struct step *step)
{
    EXPECT(chdir(step->text) == 0);
}

static void become_daemon(struct step *step)
{
    EXPECT(daemon(1, 1) == 0);
}

static void change_user(struct step *step)
{
    EXPECT(setuid((uid_t)step->number) == 0);
}

static void change_root(struct step *step)
{
    EXPECT(chroot(step->text) == 0);
}

static void forbid_writes(struct step *step)
{
    EXPECT(chmod(step->text, 0555) == 0);
}

static void fill_disk(struct step *step)
{
    static const char page[PAGE_BYTES];
    int fd = open(step->text, O_WRONLY | O_CREAT, 0666);
    while (write(fd, page, sizeof page) > 0)
        continue;
    EXPECT(errno == ENOSPC && close(fd) == 0);
}

static void open_files(struct step *step)
{
    for (long i = 0; i < step->number; i++)
        EXPECT(open("/dev/null", O_RDONLY) >= 0);
}

static void close_descriptors(struct step *step)
{
    closefrom(STDERR_FILENO + 1);
}

/* Closes every descriptor above stderr, and opens the file under the lowest numbers. */
static void take_descriptors(struct step *step)
{
    close_descriptors(step);
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS_TAKEN; fd++)
        EXPECT(open(step->text, O_RDWR) == fd);
}

/* Each is still the file's, and has been neither read nor written. */
static void check_descriptors(struct step *step)
{
    struct stat file, opened;
    EXPECT(stat(step->text, &file) == 0);
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS_TAKEN; fd++)
        EXPECT(fstat(fd, &opened) == 0 && opened.st_ino == file.st_ino &&
               lseek(fd, 0, SEEK_CUR) == 0);
}

/* ---- Reading the script ---- */

static const struct verb {
    const char *word;
    void (*act)(struct step *);
    bool opens_block;
} verbs[] = {
    {"init", init, false},
    {"done", done, false},
    {"pause", pause_tracer, false},
    {"resume", resume_tracer, false},
    {"name", name_thread, false},
    {"size", set_size, false},
    {"tally", keep_tally, false},
    {"repeat", repeat, true},
    {"try", try_block, true},
    {"throw", throw_out, false},
    {"thread", start_thread, true},
    {"join", join_threads, false},
    {"arrive", arrive, false},
    {"await", await_arrivals, false},
    {"hang", hang, false},
    {"fork", fork_child, true},
    {"reap", reap_children, false},
    {"exit", call_exit, false},
    {"_exit", call_raw_exit, false},
    {"abort", call_abort, false},
    {"fault", fault, false},
    {"kill", kill_self, false},
    {"kill_after", kill_after_microseconds, false},
    {"exec", exec_shell, false},
    {"say", say, false},
    {"time", say_time, false},
    {"listen", listen_once, false},
    {"sleep", sleep_milliseconds, false},
    {"touch", touch_pages, false},
    {"chdir", change_directory, false},
    {"daemon", become_daemon, false},
    {"setuid", change_user, false},
    {"chroot", change_root, false},
    {"chmod", forbid_writes, false},
    {"fill", fill_disk, false},
    {"open", open_files, false},
    {"close_descriptors", close_descriptors, false},
    {"take_descriptors", take_descriptors, false},
    {"check_descriptors", check_descriptors, false},
    {"end", NULL, false},
};

static const struct verb *find_verb(const char *word, size_t length)
{
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        if (strlen(verbs[i].word) == length && strncmp(verbs[i].word, word, length) == 0)
            return &verbs[i];
    fprintf(stderr, "unknown word: %s\n", word);
    exit(EXIT_FAILURE);
}

/* Gives the step after the block's end. */
static struct step *parse_block(struct step *step, char **words)
{
    for (const char *word; (word = words[step - script]); step = step->next) {
        if (*word == '+' || *word == '-') {
            *step = (struct step){*word == '+' ? start : stop, word + 1, .next = step + 1};
            continue;
        }
        size_t length = strcspn(word, "=");
        const struct verb *verb = find_verb(word, length);
        const char *text = word + length + (word[length] == '=');
        *step = (struct step){verb->act, text, .number = strtol(text, NULL, 10)};
        if (!verb->act)
            return step + 1;
        step->next = verb->opens_block ? parse_block(step + 1, words) : step + 1;
    }
    return step;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    script = calloc((size_t)argc, sizeof *script);
    EXPECT(script && parse_block(script, argv + 1) == script + argc - 1);
    run(script);
    return 0;
}
