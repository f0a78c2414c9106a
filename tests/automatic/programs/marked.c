/* Functions, and a phase of the program's own on a tracer of its own. */
#include <ppaml/tracer.h>

static volatile long sink;

static void inside(void)
{
    sink++;
}

int main(void)
{
    ppaml_tracer_t tracer;
    ppaml_phase_t by_hand;
    ppaml_tracer_init(&tracer, "own");
    ppaml_phase_init(&tracer, &by_hand, "by_hand");
    ppaml_phase_start(&by_hand);
    inside();
    ppaml_phase_stop(&by_hand);
    return ppaml_tracer_done(&tracer);
}
