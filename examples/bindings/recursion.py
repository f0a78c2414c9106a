"""Traces two recursive functions into the folder that the first argument names."""

import sys

import ppamltracer

tracer = ppamltracer.Tracer(sys.argv[1] if len(sys.argv) > 1 else "recursion-trace")


@tracer.traced
def factorial(n: int) -> int:
    return 1 if n == 0 else n * factorial(n - 1)


def fibonacci(n: int) -> int:
    with tracer.phase("fibonacci", size=n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


if __name__ == "__main__":
    with tracer:
        print(factorial(20))
        print(fibonacci(15))
