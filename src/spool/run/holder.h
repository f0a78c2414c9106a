/* Where a file system refuses locks, a file names the process that holds it, so that another
 * process of the same host can tell whether that one still lives. */
#ifndef PPAML_SPOOL_HOLDER_H
#define PPAML_SPOOL_HOLDER_H

/* From the least alive to the most. */
enum ppaml_liveness {
    PPAML_OVER,    /* all have left or died */
    PPAML_UNKNOWN, /* some rank has not joined, or another host has not left: locks may not reach */
    PPAML_ALIVE,
};

enum {
    PPAML_HOLDER_MAX = 224
};

/* This process's name: its host's, a newline, and what tells it from all others there. */
void ppaml_holder_name(char name[PPAML_HOLDER_MAX]);

enum ppaml_liveness ppaml_holder_liveness(const char *name);

#endif
