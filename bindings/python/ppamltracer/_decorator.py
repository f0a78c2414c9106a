"""Wraps a function so that each of its calls is a call of a phase."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, SupportsIndex, TypeVar, cast

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])
SizeFunction = Callable[..., SupportsIndex | None]


def wrap(function: Function, phase: _native.Phase, size: SizeFunction | None) -> Function:
    """The wrapper is of the function's own kind. Otherwise a coroutine's or a generator's phase
    would end before its body began."""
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

    if inspect.isasyncgenfunction(function) or isinstance(
            function, (type, staticmethod, classmethod)):
        raise TypeError(f"cannot trace {function!r}; put the decorator directly on a function, "
                        "or `with tracer.phase(name):` inside it")
    wrapper: Callable[..., Any] = (wait if inspect.iscoroutinefunction(function) else
                                   generate if inspect.isgeneratorfunction(function) else call)
    return cast(Function, functools.wraps(function)(wrapper))
