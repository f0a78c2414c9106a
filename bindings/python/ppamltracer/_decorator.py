"""Wraps a function so that each of its calls is a call of a phase."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, SupportsIndex, TypeVar, cast

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])
SizeFunction = Callable[..., SupportsIndex | None]


def check(function: object, size: object) -> None:
    """Refuses now what would otherwise fail at the first call, far from the mistake."""
    if not callable(function) or inspect.isasyncgenfunction(function) or isinstance(
            function, (type, staticmethod)):
        raise TypeError(f"cannot trace {function!r}; put the decorator directly on a function, "
                        "or `with tracer.phase(name):` inside it")
    if size is not None and not callable(size):
        raise TypeError("size must be a function of the call's arguments, such as len, "
                        f"not {size!r}")


def name_of(function: Callable[..., Any]) -> str:
    if not hasattr(function, "__qualname__"):
        raise TypeError(f"{function!r} has no name; give one, as in tracer.traced('name')(...)")
    return function.__qualname__


def wrap(function: Function, phase: _native.Phase, size: SizeFunction | None) -> Function:
    """The wrapper is of the function's own kind. Otherwise a coroutine's or a generator's phase
    would end before its body began."""
    phase._note_decorator(size is not None)
    unsized = phase.running()

    def scope(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _native.Scope:
        return unsized if size is None else phase.running(size(*args, **kwargs))

    def call(*args: Any, **kwargs: Any) -> Any:
        with unsized if size is None else scope(args, kwargs):
            return function(*args, **kwargs)

    def generate(*args: Any, **kwargs: Any) -> Any:
        with scope(args, kwargs):
            return (yield from function(*args, **kwargs))

    async def wait(*args: Any, **kwargs: Any) -> Any:
        with scope(args, kwargs):
            return await function(*args, **kwargs)

    wrapper: Callable[..., Any] = (wait if inspect.iscoroutinefunction(function) else
                                   generate if inspect.isgeneratorfunction(function) else call)
    return cast(Function, functools.wraps(function)(wrapper))
