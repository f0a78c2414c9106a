"""python3 -m ppamltracer."""

import signal
import sys

import pytest

import otf2_print
import product
import reading

SITE = {"PYTHONPATH": str(product.BUILD / "bindings/python/site")}


def trace(folder, source, *arguments, status=0, before=(), **settings):
    (folder / "script.py").write_text(source)
    return product.run(*before, sys.executable, "-m", "ppamltracer", *(arguments or ["script.py"]),
                       cwd=folder, status=status, env=product.environment(**settings) | SITE)


def test_each_function_is_a_phase_with_its_place(tmp_path):
    result = trace(tmp_path, """import sys
class Shape:
    def area(self):
        raise KeyError
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
try:
    Shape().area()
except KeyError:
    print(fib(10), __name__, *sys.argv)
sys.exit(3)
""", "-o", "out", "script.py", "-o", "x", status=3)
    assert result.stdout == "55 __main__ script.py -o x\n"
    assert otf2_print.calls(tmp_path / "out") == {
        "<module>": 1, "Shape": 1, "Shape.area": 1, "fib": 2 * 89 - 1}
    row = product.rows_by_phase(tmp_path / "out")["fib"]
    assert (row["file"], row["line"]) == (str(tmp_path / "script.py"), 5)


def test_marked_phases_generators_and_threads(tmp_path):
    trace(tmp_path, """import threading, ppamltracer
@ppamltracer.traced
def decorated():
    pass
def numbers():
    yield 1
def work():
    with ppamltracer.phase("block"):
        decorated()
        list(numbers())
thread = threading.Thread(target=work)
thread.start()
thread.join()
""", include="work,block,decorated,numbers")
    assert [script for script in reading.Trace(tmp_path / "trace").scripts() if script] == [
        "+work +block +decorated -decorated +numbers -numbers +numbers -numbers -block -work"]


@pytest.mark.parametrize("ending, status", [("", 0), ("os.kill(os.getpid(), 9)", -signal.SIGKILL)])
def test_a_tiny_function_is_throttled_and_counted_exactly(tmp_path, ending, status):
    trace(tmp_path, f"import os\ndef tiny(): pass\nfor _ in range(500_000): tiny()\n{ending}\n",
          status=status, before=[product.PPAML_TRACE, "record", "--"])
    row = product.rows_by_phase(tmp_path / "trace")["tiny"]
    assert row["calls"] == 500_000 and row["throttled_calls"] > 0


def test_a_module_of_the_standard_library(tmp_path):
    result = trace(tmp_path, '{"a": [1]}', "-m", "json.tool", "--compact", "script.py")
    assert result.stdout == '{"a":[1]}\n'
    assert otf2_print.calls(tmp_path / "trace")["json.loads"] == 1


def test_a_missing_script_is_named_and_moves_no_trace(tmp_path):
    assert "cannot read absent.py" in trace(tmp_path, "", "absent.py", status=2).stderr
    assert not (tmp_path / "trace").exists()


def test_an_exception_from_a_signal_handler_does_not_end_the_tracing(tmp_path):
    """Most of the loop's time goes to describing new functions."""
    result = trace(tmp_path, """import signal
def interrupt(*ignored):
    raise TimeoutError
def after(): pass
signal.signal(signal.SIGALRM, interrupt)
codes = [compile(f"{number}", "made", "eval") for number in range(20000)]
caught = 0
for _ in range(30):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001)
        while True:
            codes and eval(codes.pop())
    except TimeoutError:
        caught += 1
after()
print(caught)
""")
    assert (result.stdout, result.stderr) == ("30\n", "")
    assert product.rows_by_phase(tmp_path / "trace")["after"]["calls"] == 1


@pytest.mark.parametrize("arguments", [["script.py"], ["-m", "script"]])
def test_the_main_module_is_as_untraced_until_the_exit(tmp_path, arguments):
    result = trace(tmp_path, """import atexit, pickle
class Own: pass
@atexit.register
def leaving():
    print(type(pickle.loads(pickle.dumps(Own()))) is Own, __builtins__.len("ab"), bool(__loader__))
""", *arguments)
    assert result.stdout == "True 2 True\n"
    assert otf2_print.calls(tmp_path / "trace")["leaving"] == 1


def test_a_profile_function_of_the_programs_own_gets_a_message(tmp_path):
    assert "of its own" in trace(tmp_path, "import sys; sys.setprofile(lambda *_: 0)").stderr
