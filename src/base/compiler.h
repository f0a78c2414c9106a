/* Hints to the compiler, under short names. */
#ifndef PPAML_BASE_COMPILER_H
#define PPAML_BASE_COMPILER_H

#define PPAML_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PPAML_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PPAML_INLINE static inline __attribute__((always_inline))
#define PPAML_NOINLINE __attribute__((noinline))
#define PPAML_COLD __attribute__((cold, noinline))
#define PPAML_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define PPAML_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Initial-exec storage needs no call and no allocation, so a signal handler may use it. A library
 * loaded by dlopen gets only a little: keep each variable to a few words. */
#define PPAML_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#endif
