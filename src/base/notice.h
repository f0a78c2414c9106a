/* One-line messages on stderr. The caller honours the `quiet` setting. */
#ifndef PPAML_BASE_NOTICE_H
#define PPAML_BASE_NOTICE_H

#include "base/compiler.h"

/* Writes "ppamltracer: TEXT\n" in one write, with control characters made harmless. */
void ppaml_notice(const char *format, ...) PPAML_PRINTF(1);

/* The same for ready-made pieces, ended by NULL. Async-signal-safe. */
void ppaml_notice_pieces(const char *first, ...) __attribute__((sentinel));

/* Remembers what stderr is now. Should the program close it and a file of its own take the number,
 * notices stop. */
void ppaml_notice_remember_stderr(void);

#endif
