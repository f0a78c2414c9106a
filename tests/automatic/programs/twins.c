/* Functions with the names of marked phases: one is met before its phase, and one after. */
#include <ppaml/tracer.h>

static volatile long sink;

static void marks_itself(void)
{
    PPAML_FUNCTION();
    sink++;
}

static void solve(void)
{
    sink++;
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        marks_itself();
    PPAML_REGION("solve");
    solve();
    solve();
    return 0;
}
