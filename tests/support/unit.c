#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

void unit_skip(const char *reason)
{
    printf("SKIPPED: %s\n", reason);
    exit(77);
}

int main(void)
{
    SRunner *runner = srunner_create(unit_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
