#include "output/file.h"

#include "base/error.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static ssize_t write_to_sink(void *cookie, const char *bytes, size_t size)
{
    struct ppaml_output_file *file = cookie;
    if (!file->error && gzfwrite(bytes, 1, size, file->sink) != size)
        file->error = errno ? errno : EIO;
    return file->error ? 0 : (ssize_t)size;
}

/* Gives a descriptor, or -1 with errno. */
static int open_draft(struct ppaml_output_file *file)
{
    struct stat old;
    bool exists = stat(file->name, &old) == 0;
    if (strcmp(file->name, "-") == 0 || strcmp(file->name, "/dev/stdout") == 0)
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (exists && !S_ISREG(old.st_mode))
        return open(file->name, O_WRONLY | O_CLOEXEC);
    /* A link stays a link, and what it points to is replaced. */
    if (exists && (access(file->name, W_OK) != 0 || !realpath(file->name, file->target)))
        return -1;
    if (!exists)
        snprintf(file->target, PATH_MAX, "%s", file->name);
    if (snprintf(file->draft, PATH_MAX, "%s.%d.tmp", file->target, (int)getpid()) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    mode_t mode = exists ? old.st_mode & 0777 : 0666;
    return open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

int ppaml_output_file_open(struct ppaml_output_file *file, const char *name)
{
    *file = (struct ppaml_output_file){.name = name};
    /* A file-size limit is then an error like any other, and leaves no draft behind. */
    signal(SIGXFSZ, SIG_IGN);
    int descriptor = open_draft(file);
    if (descriptor < 0)
        return ppaml_fail_path(errno, "write", name);
    const char *extension = strrchr(name, '.');
    /* Level 1 is several times faster than the default; T writes the bytes as they are. */
    file->sink = gzdopen(descriptor, extension && strcasecmp(extension, ".gz") == 0 ? "w1" : "wT");
    if (file->sink)
        file->stream = fopencookie(file, "w", (cookie_io_functions_t){.write = write_to_sink});
    else
        close(descriptor);
    if (!file->stream)
        return ppaml_output_file_close(file, ppaml_fail_memory());
    __fsetlocking(file->stream, FSETLOCKING_BYCALLER);
    return 0;
}

int ppaml_output_file_close(struct ppaml_output_file *file, int status)
{
    if (file->stream)
        fclose(file->stream);
    if (gzclose(file->sink) != Z_OK && file->sink && !file->error)
        file->error = errno ? errno : EIO;
    if (status == 0 && !file->error && *file->draft && rename(file->draft, file->target) != 0)
        file->error = errno;
    if (file->error)
        status = ppaml_fail_path(file->error, "write", file->name);
    if (status && *file->draft)
        unlink(file->draft);
    return status;
}
