/* Phase tracing into OTF2. See ppaml-tracer(3) and, for the settings, ppamltracer(7).
 *
 * Every function gives 0 on success and leaves errno alone; ppaml_last_error() explains a failure.
 * The functions of version 0.2 fail with its positive codes, the newer ones with a negative errno.
 * All are thread-safe and work in a forked child. Only start, stop, unwind, pause, resume, and a
 * span's begin and end may be called from a signal handler. */
#ifndef PPAML_TRACER_H
#define PPAML_TRACER_H

#include <ppaml/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The caller allocates both, and may move them between calls. Only the first word is used. One
 * that is all zeros, or whose init failed, is inert: calls on it succeed and record nothing. */
typedef struct ppaml_tracer_t {
    void *private_state;
    void *private_unused;
} ppaml_tracer_t;

typedef struct ppaml_phase_t {
    void *private_state;
    uint32_t private_unused;
} ppaml_phase_t;

/* A call that may end on another thread, in any order. The caller owns it, and may move it. */
typedef struct ppaml_span_t {
    uint64_t private_words[4];
} ppaml_span_t;

#if PPAML_ENABLED

/* The sizes of the two structs, for foreign-function interfaces. Since 0.2. */
extern __attribute__((visibility("default"))) const size_t ppaml_tracer_t_size;
extern __attribute__((visibility("default"))) const size_t ppaml_phase_t_size;

/* Starts a trace in the folder `base`; an earlier trace there becomes `base`.old. Fails with 1 for
 * a bad setting, a refused event under `strict` or no memory, and with 2 if the folder cannot be
 * written. Since 0.2. */
PPAML_API int ppaml_tracer_init(ppaml_tracer_t *tracer, const char *base);

/* The same, with the base from PPAMLTRACER_TRACE_BASE. Fails with 5 if neither that nor the
 * `output` setting names one. Since 0.2. */
PPAML_API int ppaml_tracer_init_from_env(ppaml_tracer_t *tracer);

/* The same, with `settings` as lines of "key = value", or NULL. The config file and the
 * environment override them. Fails with -EINVAL for a bad setting, or with the errno of the event
 * or the file that failed. Since 1.0. */
PPAML_API int ppaml_tracer_init_with(ppaml_tracer_t *tracer, const char *base,
                                     const char *settings);

/* Ends recording and writes the OTF2 archive; exit does the same for a tracer left open. Other
 * threads may still be tracing. Fails with 1 if the disk stopped the recording or the archive could
 * not be written; what was recorded is kept. The tracer is inert afterwards. Since 0.2. */
PPAML_API int ppaml_tracer_done(ppaml_tracer_t *tracer);

/* The trace's folder, absolute; "" if init failed or tracing is off. It can still be asked after
 * ppaml_tracer_done, and the text is the library's. Since 1.0. */
PPAML_API const char *ppaml_tracer_path(const ppaml_tracer_t *tracer);

/* Between pause and resume, no thread's new calls are recorded; calls that were already open end as
 * usual. Pauses do not nest. Since 1.0. */
PPAML_API int ppaml_tracer_pause(ppaml_tracer_t *tracer);
PPAML_API int ppaml_tracer_resume(ppaml_tracer_t *tracer);

/* Names the calling thread in the trace; the name is copied. Fails with -EINVAL for NULL,
 * -ENAMETOOLONG past 16,384 bytes, and -EIO if recording has stopped. Since 1.0. */
PPAML_API int ppaml_tracer_name_thread(ppaml_tracer_t *tracer, const char *name);

/* Registers a phase. The name is copied, and phases of one name are one phase. Fails with 1 if the
 * name is NULL, is longer than 16,384 bytes or cannot be stored. Since 0.2. */
PPAML_API int ppaml_phase_init(ppaml_tracer_t *tracer, ppaml_phase_t *phase, const char *name);

/* Makes the phase inert; its calls stay in the trace. Safe after ppaml_tracer_done. Never fails.
 * Since 0.2. */
PPAML_API int ppaml_phase_done(ppaml_phase_t *phase);

/* Start and stop one call of the phase on the calling thread. Calls may nest, recurse and overlap:
 * a stop ends its phase's latest open start on this thread. They never fail: a call that cannot be
 * recorded is counted in the trace, and ppaml_tracer_done reports why. Since 0.2. */
PPAML_API int ppaml_phase_start(ppaml_phase_t *phase);
PPAML_API int ppaml_phase_stop(ppaml_phase_t *phase);

/* A start that also records this call's problem size, for `ppaml-trace scaling`. Since 1.0. */
PPAML_API int ppaml_phase_start_sized(ppaml_phase_t *phase, uint64_t size);

/* For authors of bindings and wrappers: the nanoseconds that their own code adds to each call of
 * the phase, start and stop together. Reports count it as the tracer's overhead. The latest value
 * holds for the whole run. Fails with -EINVAL unless it is from 0 to 1e9. Since 1.1. */
PPAML_API int ppaml_phase_set_binding_cost(ppaml_phase_t *phase, double nanoseconds);

/* A stop that also ends the calls started since, as after longjmp. Never fails. Since 1.1. */
PPAML_API int ppaml_phase_unwind(ppaml_phase_t *phase);

/* Begin a span of the phase, and end it on any thread of the process. An end zeroes the span. It
 * does nothing to one that is zero, is from before a fork, or is of a closed tracer. A begin fails
 * with -EINVAL if `span` is NULL. Since 1.1. */
PPAML_API int ppaml_span_begin(ppaml_span_t *span, ppaml_phase_t *phase);
PPAML_API int ppaml_span_end(ppaml_span_t *span);

/* The functions from here on use the default tracer, and do nothing while there is none. Texts are
 * copied. They fail with -EINVAL for NULL, and with -ENAMETOOLONG or -ENOSPC past the limits in
 * ppaml-tracer(3); the trace counts such calls. Since 1.1. */

/* Never NULL. The handle is the library's, and follows whichever tracer is the default: the
 * earliest that the program has open, or else one that the first use opens if the environment names
 * a base. */
PPAML_API ppaml_tracer_t *ppaml_default_tracer(void);

/* Never NULL. The phase is the library's, is not for ppaml_phase_done, and follows the default
 * tracer. */
PPAML_API ppaml_phase_t *ppaml_phase_named(const char *name);

/* The same for a tool that traces functions: the phase has a place in the source, and is not the
 * one that ppaml_phase_named gives for the name. `file` may be NULL. Since 1.1. */
PPAML_API ppaml_phase_t *ppaml_phase_named_at(const char *name, const char *file, unsigned line);

/* For <ppaml/tracer.hpp>: the named phase that has this number in its spare field. */
PPAML_API ppaml_phase_t *ppaml_phase_numbered_(uint32_t number);

/* Start and stop the phase of this name. */
PPAML_API int ppaml_begin(const char *name);
PPAML_API int ppaml_end(const char *name);

/* Work done, such as bytes: a counter of the calling thread. Fails with -EINVAL for the name of an
 * event or of a CSV column. */
PPAML_API int ppaml_add(const char *name, uint64_t amount);

/* A reading at this moment, such as a residual. */
PPAML_API int ppaml_value(const char *name, double value);

/* A moment. */
PPAML_API int ppaml_mark(const char *text);

/* A fact about the run. A key's latest value holds. */
PPAML_API int ppaml_tag(const char *key, const char *value);

PPAML_UNTRACED_ static inline ppaml_phase_t *ppaml_phase_cached_(ppaml_phase_t **cache,
                                                                 const char *name)
{
    ppaml_phase_t *phase = __atomic_load_n(cache, __ATOMIC_ACQUIRE);
    if (__builtin_expect(!phase, 0))
        __atomic_store_n(cache, phase = ppaml_phase_named(name), __ATOMIC_RELEASE);
    return phase;
}

#define PPAML_PHASE_IN_BLOCK_(name)               \
    __extension__({                               \
        static ppaml_phase_t *ppaml_cache_;       \
        ppaml_phase_cached_(&ppaml_cache_, name); \
    })

/* ppaml_phase_named, looked up once for each place in the source. Since 1.1. */
#ifdef __cplusplus
#define PPAML_PHASE(name)        \
    ([](const char *ppaml_name_) \
         PPAML_UNTRACED_ -> ppaml_phase_t * { return PPAML_PHASE_IN_BLOCK_(ppaml_name_); }(name))
#else
#define PPAML_PHASE(name) PPAML_PHASE_IN_BLOCK_(name)
#endif

PPAML_UNTRACED_ static inline void ppaml_scope_leave_(ppaml_phase_t *const *phase)
{
    (void)ppaml_phase_stop(*phase);
}

PPAML_UNTRACED_ static inline ppaml_phase_t *ppaml_scope_enter_(ppaml_phase_t *phase)
{
    (void)ppaml_phase_start(phase);
    return phase;
}

PPAML_UNTRACED_ static inline ppaml_phase_t *ppaml_scope_enter_sized_(ppaml_phase_t *phase,
                                                                      uint64_t size)
{
    (void)ppaml_phase_start_sized(phase, size);
    return phase;
}

#define PPAML_SCOPE_GUARD_                                     \
    ppaml_phase_t *const PPAML_JOIN(ppaml_scope_, __COUNTER__) \
        __attribute__((cleanup(ppaml_scope_leave_), unused))

/* Start the phase now and stop it when the block is left, other than by longjmp. Since 1.0. */
#define PPAML_SCOPE(phase) PPAML_SCOPE_GUARD_ = ppaml_scope_enter_(phase)
#define PPAML_SCOPE_SIZED(phase, size) PPAML_SCOPE_GUARD_ = ppaml_scope_enter_sized_(phase, size)

/* A region that began with no tracer has nothing to stop, even if one has opened since. */
PPAML_UNTRACED_ static inline ppaml_phase_t *ppaml_region_enter_(ppaml_phase_t *phase)
{
    return __atomic_load_n(&phase->private_state, __ATOMIC_RELAXED) ? ppaml_scope_enter_(phase)
                                                                    : NULL;
}

PPAML_UNTRACED_ static inline ppaml_phase_t *ppaml_region_enter_sized_(ppaml_phase_t *phase,
                                                                       uint64_t size)
{
    return __atomic_load_n(&phase->private_state, __ATOMIC_RELAXED)
               ? ppaml_scope_enter_sized_(phase, size)
               : NULL;
}

PPAML_UNTRACED_ static inline void ppaml_region_leave_(ppaml_phase_t *const *phase)
{
    if (*phase)
        ppaml_scope_leave_(phase);
}

#define PPAML_REGION_GUARD_                                     \
    ppaml_phase_t *const PPAML_JOIN(ppaml_region_, __COUNTER__) \
        __attribute__((cleanup(ppaml_region_leave_), unused))

/* The same for the phase of this name, or of the function's. Since 1.1. */
#define PPAML_REGION(name) PPAML_REGION_GUARD_ = ppaml_region_enter_(PPAML_PHASE_IN_BLOCK_(name))
#define PPAML_REGION_SIZED(name, size) \
    PPAML_REGION_GUARD_ = ppaml_region_enter_sized_(PPAML_PHASE_IN_BLOCK_(name), size)
#define PPAML_FUNCTION() PPAML_REGION(__func__)

#else /* PPAML_DISABLE */

static const size_t ppaml_tracer_t_size __attribute__((unused)) = sizeof(ppaml_tracer_t);
static const size_t ppaml_phase_t_size __attribute__((unused)) = sizeof(ppaml_phase_t);

static inline int ppaml_tracer_init_from_env(ppaml_tracer_t *tracer)
{
    tracer->private_state = NULL;
    return 0;
}

static inline int ppaml_tracer_init(ppaml_tracer_t *tracer, const char *base)
{
    return (void)base, ppaml_tracer_init_from_env(tracer);
}

static inline int ppaml_tracer_init_with(ppaml_tracer_t *tracer, const char *base,
                                         const char *settings)
{
    return (void)settings, ppaml_tracer_init(tracer, base);
}

static inline int ppaml_tracer_done(ppaml_tracer_t *tracer)
{
    return (void)tracer, 0;
}

static inline const char *ppaml_tracer_path(const ppaml_tracer_t *tracer)
{
    return (void)tracer, "";
}

static inline int ppaml_tracer_pause(ppaml_tracer_t *tracer)
{
    return (void)tracer, 0;
}

static inline int ppaml_tracer_resume(ppaml_tracer_t *tracer)
{
    return (void)tracer, 0;
}

static inline int ppaml_tracer_name_thread(ppaml_tracer_t *tracer, const char *name)
{
    return (void)tracer, (void)name, 0;
}

static inline int ppaml_phase_init(ppaml_tracer_t *tracer, ppaml_phase_t *phase, const char *name)
{
    phase->private_state = NULL;
    return (void)tracer, (void)name, 0;
}

static inline int ppaml_phase_done(ppaml_phase_t *phase)
{
    return (void)phase, 0;
}

static inline int ppaml_phase_start(ppaml_phase_t *phase)
{
    return (void)phase, 0;
}

static inline int ppaml_phase_stop(ppaml_phase_t *phase)
{
    return (void)phase, 0;
}

static inline int ppaml_phase_start_sized(ppaml_phase_t *phase, uint64_t size)
{
    return (void)phase, (void)size, 0;
}

static inline int ppaml_phase_set_binding_cost(ppaml_phase_t *phase, double nanoseconds)
{
    return (void)phase, (void)nanoseconds, 0;
}

static inline int ppaml_phase_unwind(ppaml_phase_t *phase)
{
    return (void)phase, 0;
}

static inline int ppaml_span_end(ppaml_span_t *span)
{
    const ppaml_span_t zero = {{0}};
    if (span)
        *span = zero;
    return 0;
}

static inline int ppaml_span_begin(ppaml_span_t *span, ppaml_phase_t *phase)
{
    return (void)phase, ppaml_span_end(span);
}

static inline ppaml_tracer_t *ppaml_default_tracer(void)
{
    static ppaml_tracer_t inert;
    return &inert;
}

static inline ppaml_phase_t *ppaml_phase_named(const char *name)
{
    static ppaml_phase_t inert;
    return (void)name, &inert;
}

static inline ppaml_phase_t *ppaml_phase_numbered_(uint32_t number)
{
    return (void)number, ppaml_phase_named("");
}

static inline ppaml_phase_t *ppaml_phase_named_at(const char *name, const char *file, unsigned line)
{
    return (void)file, (void)line, ppaml_phase_named(name);
}

static inline int ppaml_begin(const char *name)
{
    return (void)name, 0;
}

static inline int ppaml_end(const char *name)
{
    return (void)name, 0;
}

static inline int ppaml_add(const char *name, uint64_t amount)
{
    return (void)name, (void)amount, 0;
}

static inline int ppaml_value(const char *name, double value)
{
    return (void)name, (void)value, 0;
}

static inline int ppaml_mark(const char *text)
{
    return (void)text, 0;
}

static inline int ppaml_tag(const char *key, const char *value)
{
    return (void)key, (void)value, 0;
}

#define PPAML_PHASE(name) ppaml_phase_named(name)
#define PPAML_REGION(name) ((void)(name))
#define PPAML_REGION_SIZED(name, size) ((void)(name), (void)(size))
#define PPAML_FUNCTION() ((void)0)
#define PPAML_SCOPE(phase) ((void)(phase))
#define PPAML_SCOPE_SIZED(phase, size) ((void)(phase), (void)(size))

#endif

#ifdef __cplusplus
}
#endif

#endif
