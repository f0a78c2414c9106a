"""Tracer and Phase, and how a tracer reaches the workers of multiprocessing.

The library takes a forked child into the trace by itself. A worker that starts afresh (spawn and
forkserver) must open a tracer with the same folder and run_id. Unpickling an open tracer does
that, and multiprocessing is made to send each new worker the open ones.
"""

import functools
import multiprocessing.util
import os
import warnings
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, overload

from . import _cost, _decorator, _native, _settings
from ._decorator import Function, SizeFunction
from ._errors import OTFManagerInitializationError, TracerError, UndefinedTracerBasePathError

AnyTracer = TypeVar("AnyTracer", bound="Tracer")
AnyPhase = TypeVar("AnyPhase", bound="Phase")


class _Config(NamedTuple):
    """A Tracer's arguments. A worker that imports a module again makes a twin with the same."""
    base: bytes | None
    settings: bytes


class _Run(NamedTuple):
    """What another process needs to join an open tracer."""
    path: bytes
    settings: bytes


_JOB_SIZE_VARIABLES = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"]

_tracers: "weakref.WeakSet[Tracer]" = weakref.WeakSet()
_open_tracers: "list[Tracer]" = []
_joined_runs: dict[_Config, _Run] = {}
# Each new Process gets a copy of this dict, as the way to hand down the authentication key.
vars(multiprocessing.current_process()).get("_config", {})["ppamltracer"] = _open_tracers


class Tracer(_native.Tracer):
    """One trace, which a `with` block opens and closes. While it is closed, phases record nothing.

    The folder is `report_name_base`, or else PPAMLTRACER_TRACE_BASE. Keyword arguments are the
    settings of ppamltracer(7), such as events="cycles" or max_depth=8.
    """

    def __init__(self, report_name_base: str | bytes | os.PathLike[str] | None = None,
                 **settings: _settings.Setting) -> None:
        base = None if report_name_base is None else os.fsencode(report_name_base)
        self._set_up(_Config(base, _settings.to_text(settings)))
        if self._config in _joined_runs:
            self._join(_joined_runs[self._config])

    def _set_up(self, config: _Config) -> None:
        self._config = config
        self._run: _Run | None = None
        self._opener: int | None = None  # the process that started the trace
        self._borrowed_blocks = 0
        _tracers.add(self)

    def open(self) -> None:
        """Starts a new trace, unless the tracer is open."""
        if self.is_open:
            return
        base = self._config.base
        if base is None:
            base = os.environb.get(b"PPAMLTRACER_TRACE_BASE", b"")
        try:
            # With no base, the `output` setting may still name one.
            self._open_run(base, _own_run_id() + self._config.settings)
        except OTFManagerInitializationError as error:
            if base or self._config.base is not None:
                raise
            raise UndefinedTracerBasePathError(
                f"PPAMLTRACER_TRACE_BASE is unset or empty: {error}") from None
        self._opener = os.getpid()
        # A notebook's set-up cell is run again, while decorated functions keep the old tracer.
        for twin in list(_tracers):
            if not twin.is_open and twin._config.base == self._config.base:
                self._take_phases_of(twin)

    def _open_run(self, base: bytes, settings: bytes) -> None:
        _cost.measure_once()
        if self._open(base, settings):
            self._run = _Run(os.fsencode(self.path), settings) if self.path else None
            _open_tracers.append(self)

    def _join(self, run: _Run) -> None:
        # Opening would put a finished trace aside, and start another.
        if not os.path.isdir(run.path) or os.path.exists(os.path.join(run.path, b"traces.otf2")):
            return
        try:
            self._open_run(run.path, run.settings + b"output =\nworker = on\n")
        except TracerError as error:
            # A pool would replace a worker that failed to start, for ever.
            warnings.warn(f"this process is not traced: {error}", RuntimeWarning)
            return
        _joined_runs[self._config] = run
        self._close_with_worker()
        multiprocessing.util.register_after_fork(self, Tracer._close_with_worker)

    def _close_with_worker(self) -> None:
        """A forkserver's worker ends by _exit, which would look like a crash. It also forgets
        its finalizers as it starts, and then runs the after-fork functions."""
        multiprocessing.util.Finalize(None, self.close, exitpriority=-1000)

    def close(self) -> None:
        """Ends the trace, if the tracer is open. The last process to do so writes the archive."""
        self._run = None
        if self in _open_tracers:
            _open_tracers.remove(self)
        self._close()

    def __enter__(self: AnyTracer) -> AnyTracer:
        # A task's `with tracer:` must leave the worker in the trace, for its next task.
        if self.is_open and self._opener != os.getpid():
            self._borrowed_blocks += 1
        self.open()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._borrowed_blocks:
            self._borrowed_blocks -= 1
        else:
            self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._config, self._run)

    def create_phase(self, name: str) -> "Phase":
        """A phase to keep, for running() or start() and stop()."""
        return Phase(self, name)

    @overload
    def traced(self, name: str | None = None, *,
               size: SizeFunction | None = None) -> Callable[[Function], Function]: ...

    @overload
    def traced(self, name: Function) -> Function: ...

    def traced(self, name: str | Callable[..., Any] | None = None, *,
               size: SizeFunction | None = None) -> Callable[..., Any]:
        """A decorator, bare or with arguments, that makes each call of a function a call of a
        phase. `name` defaults to the function's; `size` gets the function's arguments."""
        return _decorator.decorator(name, size, functools.partial(Phase, self))


class Phase(_native.Phase):
    """A named part of the program. It needs no closing; `with` is accepted, as in version 0.2."""

    def __init__(self, tracer: Tracer, name: str) -> None:
        super().__init__(tracer._scope(name))
        self._arguments = tracer, name

    def __enter__(self: AnyPhase) -> AnyPhase:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def __reduce__(self) -> tuple[Any, ...]:
        return Phase, self._arguments


def _own_run_id() -> bytes:
    """Nothing in a rank of a parallel job, whose run_id must be that of the other ranks."""
    if any(os.environ.get(name, "") not in ("", "1") for name in _JOB_SIZE_VARIABLES):
        return b""
    return _settings.to_text({"run_id": os.urandom(16).hex()})


def _unpickle(config: _Config, run: _Run | None) -> Tracer:
    twins = [tracer for tracer in _tracers if tracer._config == config]
    for twin in twins:
        if run and twin._run and twin._run.path == run.path:
            return twin
    closed = [twin for twin in twins if not twin.is_open] if run else []
    if not closed:
        closed = [Tracer.__new__(Tracer)]
        closed[0]._set_up(config)
    if run:
        for tracer in closed:
            tracer._join(run)
    return closed[0]
