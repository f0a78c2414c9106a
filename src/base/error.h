/* The calling thread's latest failure, which ppaml_last_error gives out. */
#ifndef PPAML_BASE_ERROR_H
#define PPAML_BASE_ERROR_H

#include "base/compiler.h"

#include <errno.h>
#include <ppaml/common.h>

enum {
    PPAML_MESSAGE_MAX = 2048
};

/* An argument may be ppaml_last_error() itself. Not async-signal-safe. */
void ppaml_error_set(const char *format, ...) PPAML_PRINTF(1);

/* Sets the message (the cause, then the cure) and gives -errnum. */
#define ppaml_fail(errnum, ...)          \
    __extension__({                      \
        int failure_ = (errnum);         \
        ppaml_error_set(__VA_ARGS__);    \
        failure_ > 0 ? -failure_ : -EIO; \
    })

#define ppaml_fail_memory() ppaml_fail(ENOMEM, "out of memory; free some, or raise `ulimit -v`")

/* "cannot ACTION PATH: reason; cure" for a failed file operation. */
#define ppaml_fail_path(errnum, action, path)                                            \
    __extension__({                                                                      \
        int cause_ = (errnum);                                                           \
        ppaml_fail(cause_, "cannot %s %s: %s", action, path, ppaml_file_advice(cause_)); \
    })

/* The reason for a file error, and its cure where there is a usual one. */
const char *ppaml_file_advice(int errnum);

static inline void ppaml_restore_errno(const int *saved)
{
    errno = *saved;
}

/* Opens a public function: errno is as it was when the block is left. */
#define PPAML_KEEP_ERRNO() \
    const int saved_errno_ __attribute__((cleanup(ppaml_restore_errno), unused)) = errno

#endif
