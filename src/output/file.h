/* The file that -o names. It takes its place only once it is whole, so a failure loses nothing. */
#ifndef PPAML_OUTPUT_FILE_H
#define PPAML_OUTPUT_FILE_H

#include <limits.h>
#include <stdio.h>

struct ppaml_output_file {
    FILE *stream; /* for one thread at a time */
    const char *name;
    char target[PATH_MAX], draft[PATH_MAX]; /* no draft for a device or a pipe */
    struct gzFile_s *sink;
    int error;
};

/* "-" is stdout, and a name that ends in .gz is compressed. The struct must not move. Gives 0, or a
 * negative errno with a message and nothing to close. */
int ppaml_output_file_open(struct ppaml_output_file *file, const char *name);

/* `status` is that of the work; unless it is 0 the draft is removed. Gives the first failure. */
int ppaml_output_file_close(struct ppaml_output_file *file, int status);

#endif
