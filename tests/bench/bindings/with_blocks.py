"""Prints the nanoseconds of each kind of `with` block, and of the bare loop, 60 times over."""

import timeit

import ppamltracer

BLOCKS = 10_000
STATEMENTS = {
    "loop": "pass",
    "empty": "with empty: pass",
    "running": "with phase.running(): pass",
    "named": "with tracer.phase('step'): pass",
    "sized": "with tracer.phase('step', size=1000): pass",
}


class Empty:
    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, value: object, traceback: object) -> None:
        pass


with ppamltracer.Tracer() as tracer:
    names = {"empty": Empty(), "tracer": tracer, "phase": tracer.create_phase("step")}
    for repeat in range(60):
        for case, statement in STATEMENTS.items():
            seconds = timeit.timeit(statement, number=BLOCKS, globals=names)
            print(f"{case}:{repeat}={seconds * 1e9 / BLOCKS}")
