"""Measures what this package adds to a call of a phase, so that reports count it as overhead.

The phases here belong to a tracer that is never opened. They take the same path through Python as
any other, and the library returns from their starts and stops at once.
"""

import functools
import time
from collections.abc import Callable

from . import _decorator, _native

_CALLS, _ROUNDS, _COLD_ROUNDS = range(50), 8, 1


def _loops() -> dict[tuple[str, bool], Callable[[], None]]:
    """By way of calling and by whether there is a size, a loop of calls of one function."""
    tracer = _native.Tracer()
    phase = _native.Phase(tracer._scope("phase"))

    def work(n: int) -> int:
        return n

    def loop_of(function: Callable[[int], int]) -> Callable[[], None]:
        def loop() -> None:
            for n in _CALLS:
                function(n)
        return loop

    def bare() -> None:
        for n in _CALLS:
            work(n)

    def start() -> None:
        for n in _CALLS:
            phase.start()
            work(n)
            phase.stop()

    def start_sized() -> None:
        for n in _CALLS:
            phase.start(size=n)
            work(n)
            phase.stop()

    def running() -> None:
        for n in _CALLS:
            with phase.running():
                work(n)

    def running_sized() -> None:
        for n in _CALLS:
            with phase.running(size=n):
                work(n)

    def named() -> None:
        for n in _CALLS:
            with tracer.phase("phase"):
                work(n)

    def named_sized() -> None:
        for n in _CALLS:
            with tracer.phase("phase", size=n):
                work(n)

    return {("bare", False): bare, ("start", False): start, ("start", True): start_sized,
            ("running", False): running, ("running", True): running_sized,
            ("named", False): named, ("named", True): named_sized,
            ("decorated", False): loop_of(_decorator.wrap(work, phase, None)),
            ("decorated", True): loop_of(_decorator.wrap(work, phase, work))}


def _time_ns(loop: Callable[[], None]) -> int:
    began = time.perf_counter_ns()
    loop()
    return time.perf_counter_ns() - began


@functools.cache
def measure_once() -> None:
    """Takes about a millisecond. The loops take turns, so that a slow spell touches all alike. The
    median round counts, as the best one is faster than a run on a shared core can stay."""
    loops = _loops()
    rounds = [{use: _time_ns(loop) for use, loop in loops.items()} for _ in range(_ROUNDS)]
    bare = ("bare", False)
    for use in loops.keys() - {bare}:
        added = sorted(times[use] - times[bare] for times in rounds[_COLD_ROUNDS:])
        _native.set_cost(*use, added[len(added) // 2] / len(_CALLS))
