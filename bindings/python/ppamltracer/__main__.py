"""Runs a program with each of its Python functions as a phase of the default tracer."""

import argparse
import atexit
import builtins
import importlib.machinery
import os
import runpy
import sys
import threading
import timeit
import types

from . import _cost, _decorator, _native

_NAME_BYTES_MAX = 16384
_UNTRACED = (os.path.dirname(__file__) + os.sep, runpy.run_module.__code__.co_filename)


def _encoded(text: str) -> bytes:
    return text.replace("\0", "").encode(errors="backslashreplace")[:_NAME_BYTES_MAX]


def _describe(frame: types.FrameType) -> tuple[bytes, bytes, int] | None:
    code = frame.f_code
    if code.co_filename.startswith(_UNTRACED) or code in _decorator.marked_codes:
        return None
    name = getattr(code, "co_qualname", code.co_name)  # since Python 3.11
    if name.endswith(">") and name != "<module>":
        name += f":{code.co_firstlineno}"
    module = frame.f_globals.get("__name__")
    if isinstance(module, str) and module != "__main__":
        name = f"{module}.{name}"
    return _encoded(name), _encoded(code.co_filename), code.co_firstlineno


def _measure_cost_ns() -> float:
    """What the profile function adds to a call, before the library does anything."""
    def work() -> None:
        pass

    def best_ns() -> float:
        return 1e9 * min(timeit.repeat(work, number=100, repeat=7)) / 100

    bare = best_ns()
    sys.setprofile(_native.Profiler(lambda frame: None, 0, True).on_event)
    profiled = best_ns()
    sys.setprofile(None)
    return max(profiled - bare, 0)


def _open_tracer(base: str | None) -> None:
    """The variables are put back, as the program's children may trace in their own way."""
    before = dict(os.environ)
    os.environ["PPAMLTRACER_DEFAULTS"] = "keep = 256M; throttle = on; " + before.get(
        "PPAMLTRACER_DEFAULTS", "")
    os.environ["PPAMLTRACER_TRACE_BASE"] = base or before.get("PPAMLTRACER_TRACE_BASE") or "trace"
    _native.Profiler.open_default()
    for name in ("PPAMLTRACER_DEFAULTS", "PPAMLTRACER_TRACE_BASE"):
        del os.environ[name]
        if name in before:
            os.environ[name] = before[name]


def _trace_other_threads(cost_ns: float) -> None:
    def begin_thread(frame: types.FrameType, event: str, argument: object) -> None:
        on_event = _native.Profiler(_describe, cost_ns, False).on_event
        sys.setprofile(on_event)
        on_event(frame, event, argument)

    threading.setprofile(begin_thread)


def _new_main_module() -> types.ModuleType:
    """It outlasts the program's main code, as threads and pickle need."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(module)["__builtins__"] = builtins
    return module


def _load_script(path: str, module: types.ModuleType) -> types.CodeType:
    with open(path, "rb") as file:
        code: types.CodeType = compile(file.read(), os.path.abspath(path), "exec",
                                       dont_inherit=True)
    module.__file__ = code.co_filename
    module.__loader__ = importlib.machinery.SourceFileLoader("__main__", code.co_filename)
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    return code


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m ppamltracer", description=__doc__)
    parser.add_argument("-o", "--output", metavar="BASE", help="the trace's folder (default: "
                        "PPAMLTRACER_TRACE_BASE, else ./trace); `ppaml-trace record` overrides it")
    parser.add_argument("-m", action="store_true", help="SCRIPT is the name of a module")
    parser.add_argument("command", metavar="SCRIPT ...", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    sys.argv = options.command[options.command[:1] == ["--"]:]
    if not sys.argv:
        parser.error("name the script to run")
    module = _new_main_module()
    try:
        script = None if options.m else _load_script(sys.argv[0], module)
    except OSError as error:
        parser.error(f"cannot read {sys.argv[0]}: {error.strerror}; name a script, or use -m")

    _cost.measure_once()
    cost_ns = _measure_cost_ns()
    _open_tracer(options.output)
    _trace_other_threads(cost_ns)
    on_event = _native.Profiler(_describe, cost_ns, True).on_event
    # The program's exit handlers are traced, and not the interpreter's own ending around them.
    atexit.register(sys.setprofile, None)
    sys.setprofile(on_event)
    try:
        if script:
            exec(script, vars(module))
        else:
            # As `python3 -m` does. The public run_module would take the module away at its end.
            runpy._run_module_as_main(sys.argv[0])  # type: ignore[attr-defined]
    finally:
        if sys.getprofile() == on_event:
            atexit.register(sys.setprofile, on_event)
            sys.setprofile(None)
        else:
            print("ppamltracer: the program set a profile function of its own, so the trace lacks "
                  "its later calls", file=sys.stderr)


if __name__ == "__main__":
    main()
