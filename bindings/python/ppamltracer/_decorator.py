"""Wraps a function so that each of its calls is a call of a phase."""

import functools
import inspect
import weakref
from collections.abc import Callable, Coroutine, Generator
from types import CodeType
from typing import Any, SupportsIndex, TypeVar, cast

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])
SizeFunction = Callable[..., SupportsIndex | None]


def check(function: object, size: object) -> None:
    """Refuses now what would otherwise fail at the first call, far from the mistake."""
    if inspect.isasyncgenfunction(function):
        raise TypeError(f"cannot trace the asynchronous generator {function!r}; put "
                        "`with phase(name):` inside it")
    if not callable(function) or isinstance(function, (type, staticmethod)):
        raise TypeError(f"cannot trace {function!r}; put the decorator directly on a function, "
                        "or `with phase(name):` inside it")
    if size is not None and not callable(size):
        raise TypeError("size must be a function of the call's arguments, such as len, "
                        f"not {size!r}")


# `python3 -m ppamltracer` leaves these alone, or each call would count twice.
marked_codes: "weakref.WeakSet[CodeType]" = weakref.WeakSet()


def name_of(function: Callable[..., Any]) -> str:
    if not hasattr(function, "__qualname__"):
        raise TypeError(f"{function!r} has no name; give one, as in traced('name')(...)")
    if hasattr(function, "__code__"):
        marked_codes.add(function.__code__)
    return function.__qualname__


def decorator(name: str | Callable[..., Any] | None, size: SizeFunction | None,
              make_phase: Callable[[str], _native.Phase]) -> Callable[..., Any]:
    """What `traced` gives, bare or with arguments."""
    def decorate(function: Function) -> Function:
        check(function, size)
        return wrap(function, make_phase(name if isinstance(name, str) else name_of(function)),
                    size)

    if name is None or isinstance(name, str):
        return decorate
    return decorate(name)


def wrap(function: Function, phase: _native.Phase, size: SizeFunction | None) -> Function:
    """The wrapper is of the function's own kind. It holds nothing that cannot be pickled, since
    joblib and others send a function of the main script by value."""
    phase._note_decorator(size is not None)
    start, stop = phase.start, phase.stop

    def call(*args: Any, **kwargs: Any) -> Any:
        start(None if size is None else size(*args, **kwargs))
        try:
            return function(*args, **kwargs)
        finally:
            stop()

    def generate(*args: Any, **kwargs: Any) -> Any:
        given_size = None if size is None else size(*args, **kwargs)
        return (yield from _resumptions(function(*args, **kwargs), phase, given_size))

    async def wait(*args: Any, **kwargs: Any) -> Any:
        with phase.span():
            return await function(*args, **kwargs)

    def call_or_wait(*args: Any, **kwargs: Any) -> Any:
        """For a plain decorator over a coroutine, which may give that or run it."""
        span = phase.span()
        try:
            result = function(*args, **kwargs)
        except BaseException:
            span.end()
            raise
        return _end_with(result, span)

    wrapper: Callable[..., Any] = (wait if _is_asynchronous(function) else
                                   call_or_wait if _is_asynchronous(inspect.unwrap(function)) else
                                   generate if inspect.isgeneratorfunction(function) else call)
    return cast(Function, functools.wraps(function)(wrapper))


def _is_asynchronous(function: Callable[..., Any]) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def _end_with(result: Any, span: _native.Span) -> Any:
    """Ends the span when the result is there. Gives what stands for the result."""
    if inspect.iscoroutine(result):
        outer = _awaited(result, span)
        outer.__name__, outer.__qualname__ = result.__name__, result.__qualname__
        # A task that is cancelled before it starts runs neither of them.
        weakref.finalize(outer, _abandon, result, span).atexit = False
        return outer
    if hasattr(result, "add_done_callback"):
        result.add_done_callback(span.end)
    else:
        span.end()
    return result


async def _awaited(coroutine: Coroutine[Any, Any, Any], span: _native.Span) -> Any:
    with span:
        return await coroutine


def _abandon(coroutine: Coroutine[Any, Any, Any], span: _native.Span) -> None:
    span.end()
    coroutine.close()


def _resumptions(generator: Generator[Any, Any, Any], phase: _native.Phase,
                 size: SupportsIndex | None) -> Generator[Any, Any, Any]:
    """The generator, with each stretch for which it runs as one call."""
    resume: Callable[[Any], Any] = generator.send
    sent = None
    while True:
        phase.start(size)
        try:
            item = resume(sent)
        except StopIteration as end:
            return end.value
        finally:
            phase.stop()
        try:
            resume, sent = generator.send, (yield item)
        except BaseException as error:  # GeneratorExit too, as close() raises
            resume, sent = generator.throw, error
