// Every way to mark a block, in a program that needs nothing of libstdc++.
#include <ppaml/tracer.h>
#ifdef WITH_CLASSES
#include <ppaml/tracer.hpp>
#endif

static void load(int)
{
}

int main()
{
    PPAML_REGION("region");
    PPAML_REGION_SIZED("sized", 1);
    PPAML_SCOPE(ppaml_phase_named("scope"));
#ifdef WITH_CLASSES
    ppaml::phase phase("class");
    const ppaml::scope call(phase);
    phase.start(1);
    phase.stop();
#endif
    load(1);
}
