"""pool.py TRACE START_METHOD ROUTE: three workers each run one task, which the route names."""

import concurrent.futures
import multiprocessing
import sys

import ppamltracer

base, method, route = sys.argv[1:]
tracer = ppamltracer.Tracer(base)
WORKERS = 3


def keep(given):
    global barrier
    barrier = given


@tracer.traced("task", size=lambda n: n)
def decorated(n):
    barrier.wait(60)


def passed(phase, n):
    with phase.running(n):
        barrier.wait(60)


if __name__ == "__main__":
    context = multiprocessing.get_context(method)
    options = {"initializer": keep, "initargs": [context.Barrier(WORKERS)]}
    if route == "passed":
        # Unlike the module's, this tracer has no twin in a worker.
        tracer = ppamltracer.Tracer(base, events="none")
    with tracer, tracer.phase("parent"):
        if route == "passed":
            with concurrent.futures.ProcessPoolExecutor(WORKERS, context, **options) as pool:
                list(pool.map(passed, [tracer.create_phase("task")] * WORKERS, range(WORKERS)))
        else:
            with context.Pool(WORKERS, **options) as pool:
                pool.map(decorated, range(WORKERS), chunksize=1)
                if route == "joined":
                    pool.close()
                    pool.join()
