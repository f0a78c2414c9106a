/* elfutils and the demangler need far more stack than a program's thread may have. */
#ifndef PPAML_AUTOMATIC_SPARE_STACK_H
#define PPAML_AUTOMATIC_SPARE_STACK_H

/* There is one such stack, so callers must take turns. Without memory it does nothing. */
void ppaml_spare_stack_run(void (*work)(void *context), void *context);

#endif
