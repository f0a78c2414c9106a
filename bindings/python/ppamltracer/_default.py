"""Phases by name, for whichever tracer is the default. With none, they record nothing."""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from typing import Any, overload

from . import _cost, _decorator, _native
from ._decorator import Function, SizeFunction

_names = _native.Tracer()
_names._follow_default()
phase = _names.phase
span = _names.span


def _join_family() -> None:
    """A worker that starts afresh has only the environment to find its parent's trace by."""
    is_worker = (multiprocessing.parent_process()
                 or hasattr(multiprocessing.current_process(), "_inheriting")
                 or "multiprocessing.forkserver import" in " ".join(sys.orig_argv))
    inherited = os.environ.get("PPAMLTRACER_FAMILY", "").rpartition(" ")[0] if is_worker else ""
    family = inherited or f"{os.getpid()} {time.time_ns()}"
    os.environ["PPAMLTRACER_FAMILY"] = f"{family} {os.getpid()}"


if any(os.environ.get(f"PPAMLTRACER_{name}") for name in ("OUTPUT", "TRACE_BASE", "CONFIG")):
    # The first use may open a tracer, and this must not happen inside a phase.
    _cost.measure_once()
    _join_family()


class _NamedPhase(_native.Phase):
    def __init__(self, name: str) -> None:
        super().__init__(_names._scope(name))
        self._name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return _NamedPhase, (self._name,)


@overload
def traced(name: str | None = None, *,
           size: SizeFunction | None = None) -> Callable[[Function], Function]: ...


@overload
def traced(name: Function) -> Function: ...


def traced(name: str | Callable[..., Any] | None = None, *,
           size: SizeFunction | None = None) -> Callable[..., Any]:
    """As Tracer.traced."""
    return _decorator.decorator(name, size, _NamedPhase)
