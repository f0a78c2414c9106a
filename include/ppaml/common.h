/* What all ppamltracer headers share. Include tracer.h, counters.h or stats.h instead. */
#ifndef PPAML_COMMON_H
#define PPAML_COMMON_H

#include <stddef.h>
#include <stdint.h>

/* PPAML_DISABLE turns every call into nothing, unless it is defined as 0. The second test tells
 * an empty definition from 0. */
#if defined(PPAML_DISABLE) && (PPAML_DISABLE + 0 != 0 || 0 - PPAML_DISABLE - 1 == 1)
#define PPAML_ENABLED 0
#else
#define PPAML_ENABLED 1
#endif

/* noplt: a call costs one jump less, and no lazy binding happens inside a measured phase. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__)
#define PPAML_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define PPAML_API __attribute__((visibility("default")))
#else
#define PPAML_API
#endif

/* For inline code that starts or stops a phase: as a traced function, it would overlap that. */
#ifdef __GNUC__
#define PPAML_UNTRACED_ __attribute__((no_instrument_function))
#else
#define PPAML_UNTRACED_
#endif

#define PPAML_JOIN_(a, b) a##b
#define PPAML_JOIN(a, b) PPAML_JOIN_(a, b)

#ifdef __cplusplus
extern "C" {
#endif

#if PPAML_ENABLED
/* The calling thread's latest failure, with its cause and cure; "" if there was none. The text is
 * the library's, and lasts until this thread's next failure. Since 1.0. */
PPAML_API const char *ppaml_last_error(void);
#else
static inline const char *ppaml_last_error(void)
{
    return "";
}
#endif

#ifdef __cplusplus
}
#endif

#endif
