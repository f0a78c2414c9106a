/* spin STEPS: three phases of arithmetic, each of that many steps. */
#include <ppaml/tracer.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const char *const names[] = {"first", "second", "third"};
    unsigned long steps = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    for (size_t i = 0; i < 3; i++) {
        ppaml_begin(names[i]);
        for (unsigned long step = 0, value = 1; step < steps; step++) {
            value = value * 3 + 1;
            __asm__ volatile("" : "+r"(value));
        }
        ppaml_end(names[i]);
    }
    return 0;
}
