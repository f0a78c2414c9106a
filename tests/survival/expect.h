/* Like assert, but NDEBUG does not remove it, and its exit status is not that of a crash. */
#ifndef SURVIVAL_EXPECT_H
#define SURVIVAL_EXPECT_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPECT(condition)                                                                 \
    ((condition) ? (void)0                                                                \
                 : (fprintf(stderr, "%s:%d: not so: %s (errno %d)\n", __FILE__, __LINE__, \
                            #condition, errno),                                           \
                    _exit(99)))

#endif
