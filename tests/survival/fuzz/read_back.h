#ifndef FUZZ_READ_BACK_H
#define FUZZ_READ_BACK_H

/* Reads every event of an archive. Gives 0, or a negative errno with a message. */
int read_back(const char *archive);

#endif
