"""Prints the nanoseconds of each kind of `with` block, best of 60, with the bare loop taken off."""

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
    rounds = [{case: timeit.timeit(statement, number=BLOCKS, globals=names) * 1e9 / BLOCKS
               for case, statement in STATEMENTS.items()} for _ in range(60)]
best = {case: min(times[case] for times in rounds) for case in STATEMENTS}
print(*(f"{case}={ns - best['loop']}" for case, ns in best.items()))
