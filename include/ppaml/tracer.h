/* Phase tracing into OTF2. See ppaml-tracer(3) and, for the settings, ppamltracer(7).
 *
 * Every function gives 0 on success and leaves errno alone; ppaml_last_error() explains a failure.
 * The functions of version 0.2 fail with its positive codes, the newer ones with a negative errno.
 * All are thread-safe and work in a forked child. Only start, stop, pause and resume may be called
 * from a signal handler. */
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

static inline void ppaml_scope_leave_(ppaml_phase_t *const *phase)
{
    (void)ppaml_phase_stop(*phase);
}

static inline ppaml_phase_t *ppaml_scope_enter_(ppaml_phase_t *phase)
{
    (void)ppaml_phase_start(phase);
    return phase;
}

static inline ppaml_phase_t *ppaml_scope_enter_sized_(ppaml_phase_t *phase, uint64_t size)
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

#define PPAML_SCOPE(phase) ((void)(phase))
#define PPAML_SCOPE_SIZED(phase, size) ((void)(phase), (void)(size))

#endif

#ifdef __cplusplus
}
#endif

#endif
