// fib.c, with scope guards.
#include <ppaml/tracer.hpp>

#include <chrono>
#include <cstdio>

static ppaml::phase phase;

static __attribute__((noinline)) long fib(int n)
{
    ppaml::scope call(phase);
    return n < 2 ? 1 : 1 + fib(n - 1) + fib(n - 2);
}

int main()
{
    try {
        auto tracer = ppaml::tracer::from_env();
        phase = ppaml::phase(tracer, "fib");
        for (int round = 0; round < 60; round++) {
            auto began = std::chrono::steady_clock::now();
            long calls = fib(22);
            std::chrono::duration<double, std::nano> ns = std::chrono::steady_clock::now() - began;
            std::printf("fib:%d=%f\n", round, ns.count() / (2.0 * calls));
        }
        tracer.close();
    } catch (const ppaml::error &) {
        return 1;
    }
}
