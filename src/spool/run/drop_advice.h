/* Why recording stopped, in words. */
#ifndef PPAML_SPOOL_DROP_ADVICE_H
#define PPAML_SPOOL_DROP_ADVICE_H

/* Static text with the cause and the cure, for an errno or PPAML_DROPPED_AT_MAX_SIZE.
 * Async-signal-safe. */
const char *ppaml_drop_advice(int cause);

#endif
