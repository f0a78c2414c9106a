// Traces two recursive functions into the folder that the first argument names.
#include <ppaml/tracer.hpp>

#include <iostream>

static long long factorial(ppaml::phase &phase, int n)
{
    ppaml::scope call(phase);
    return n == 0 ? 1 : n * factorial(phase, n - 1);
}

static long long fibonacci(ppaml::phase &phase, int n)
{
    ppaml::scope call(phase, n);
    return n < 2 ? n : fibonacci(phase, n - 1) + fibonacci(phase, n - 2);
}

int main(int argc, char **argv)
{
    try {
        ppaml::tracer tracer(argc > 1 ? argv[1] : "recursion-trace");
        ppaml::phase factorial_phase(tracer, "factorial");
        ppaml::phase fibonacci_phase(tracer, "fibonacci");
        std::cout << factorial(factorial_phase, 20) << '\n';
        std::cout << fibonacci(fibonacci_phase, 15) << '\n';
        tracer.close();
    } catch (const ppaml::error &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
