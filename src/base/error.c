#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* It is meant to stay in the kernel, but some file systems let it out. */
    KERNELS_ENOTSUPP = 524
};

static pthread_key_t message_key;
static pthread_once_t message_once = PTHREAD_ONCE_INIT;
static int key_error;

static void make_key(void)
{
    key_error = pthread_key_create(&message_key, free);
}

void ppaml_error_set(const char *format, ...)
{
    PPAML_KEEP_ERRNO();
    char text[PPAML_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    pthread_once(&message_once, make_key);
    if (key_error)
        return;
    char *earlier = pthread_getspecific(message_key);
    char *message = strdup(text);
    free(pthread_setspecific(message_key, message) == 0 ? earlier : message);
}

const char *ppaml_last_error(void)
{
    pthread_once(&message_once, make_key);
    const char *message = key_error ? NULL : pthread_getspecific(message_key);
    return message ? message : "";
}

const char *ppaml_file_advice(int errnum)
{
    switch (errnum) {
    case ENOSPC:
        return "the disk is full; free some space or use another disk";
    case EDQUOT:
        return "the disk quota is used up; free some space or use another disk";
    case EFBIG:
        return "the file-size limit is reached; raise `ulimit -f`";
    case EMFILE:
    case ENFILE:
        return "too many files are open; raise `ulimit -n`";
    case ENOMEM:
        return "out of memory; free some, or raise `ulimit -v`";
    case EACCES:
    case EPERM:
        return "permission denied; change the permissions or use another path";
    case EROFS:
        return "the file system is read-only; use another path";
    case ENOENT:
        return "no such file or folder; check the path";
    case ENOTDIR:
        return "a part of the path is not a folder; check the path";
    case EISDIR:
        return "it is a folder; name a file";
    case ENAMETOOLONG:
        return "the path is too long; use a shorter one";
    case ENOLCK:
        return "the file system has no locks; mount it with flock, or use another disk";
    case ENOSYS:
    case ENOTSUP:
    case KERNELS_ENOTSUPP:
        return "the file system does not support that; use another disk";
    case EBUSY:
        return "another process is using it; if that is stopped, continue or kill it";
    case EIO:
        return "input/output error; check the disk";
    case ESTALE:
        return "the file server no longer knows the file; leave the folder in place, and retry";
    case ELOOP:
        return "symbolic links form a loop; check the path";
    default:
#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 32 /* unlike strerror, it is async-signal-safe */
        return strerrordesc_np(errnum) ?: "unknown error";
#else
        return strerror(errnum);
#endif
    }
}
