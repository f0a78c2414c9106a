"""What the Python package adds to a call is in the report's overhead.

The package measures that with time.perf_counter_ns. Here that clock counts the functions that the
interpreter calls, so nothing depends on the machine's speed.
"""

import sys

import pytest

import product

CALLS = 10
# Both are so large that the library's own time cannot be seen beside them.
PYTHON_CALL_NS, C_CALL_NS = 10**8, 10**6
PROGRAM = f"""
import sys, time
import extension, ppamltracer

now = 0
def count(frame, event, argument):
    global now
    now += {{"call": {PYTHON_CALL_NS}, "c_call": {C_CALL_NS}}}.get(event, 0)

def nothing(*arguments):
    pass

tracer = ppamltracer.Tracer(sys.argv[1])
phase = tracer.create_phase("phase")
early = tracer.traced("early")(nothing)
time.perf_counter_ns = lambda: now
sys.setprofile(count)
tracer.open()
sys.setprofile(None)
if sys.argv[3] == "reopened":
    exec(sys.argv[2])
    tracer.close()
    tracer.open()
with tracer.phase("loop"):
    for _ in range({CALLS}):
        exec(sys.argv[2])
tracer.close()
"""


def overhead_of_a_call(folder, statement, history="fresh"):
    product.run(sys.executable, "-c", PROGRAM, folder / "trace", statement, history,
                env=product.environment() | {"PYTHONPATH": ":".join(sys.path)})
    return product.rows_by_phase(folder / "trace")["loop"]["overhead_ns"] / CALLS


@pytest.mark.parametrize("history", ["fresh", "reopened"])
@pytest.mark.parametrize("statement", ["early()", "tracer.traced('late')(nothing)()"])
def test_a_decorator_costs_its_wrapper(tmp_path, statement, history):
    assert overhead_of_a_call(tmp_path, statement, history) == pytest.approx(PYTHON_CALL_NS, 0.1)


def test_a_decorators_size_costs_more(tmp_path):
    statement = "tracer.traced('sized', size=len)(nothing)('abc')"
    assert overhead_of_a_call(tmp_path, statement) >= 2 * PYTHON_CALL_NS


@pytest.mark.parametrize("size", ["", "size=3"])
@pytest.mark.parametrize("statement", ["phase.start({}); phase.stop()",
                                       "with phase.running({}): pass",
                                       "with tracer.phase('named', {}): pass"])
def test_other_ways_cost_only_calls_of_c(tmp_path, statement, size):
    assert C_CALL_NS <= overhead_of_a_call(tmp_path, statement.format(size)) < 4 * C_CALL_NS


def test_a_phase_of_a_c_extension_has_no_such_cost(tmp_path):
    statement = "extension.call_back(tracer.capsule, nothing)"
    assert overhead_of_a_call(tmp_path, statement) < C_CALL_NS / 2
