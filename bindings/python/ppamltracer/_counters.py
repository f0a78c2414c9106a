"""Counter sets."""

import itertools
from collections.abc import Iterable

from . import _native


class Counters(_native.Counters):
    """Counts events on the thread that made it, with no trace. It starts stopped, and counts
    inside each `with` block. `events` is a list as `perf stat -e` takes it; the default is the
    `events` setting."""

    def __init__(self, events: str | Iterable[str] | None = None) -> None:
        super().__init__(events if events is None or isinstance(events, str) else ",".join(events))
        self.names: tuple[str, ...] = tuple(
            itertools.takewhile(bool, (self._name(i) or "" for i in itertools.count())))

    def __enter__(self) -> "Counters":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __str__(self) -> str:
        return self._table().rstrip("\n")

    def read(self) -> dict[str, int | None]:
        """Each event's count, or None where it could not be counted."""
        return {name: self._read(i)[0] for i, name in enumerate(self.names)}

    def coverage(self) -> dict[str, float]:
        """The share of the time in which each event had a counter. Below 1, its count is an
        estimate."""
        return {name: self._read(i)[1] for i, name in enumerate(self.names)}

    def preset(self, name: str, count: int) -> None:
        """Sets one count, which goes on from there."""
        if name not in self.names:
            raise KeyError(f"the set has no event {name!r}; it has {', '.join(self.names)}")
        self._preset(self.names.index(name), count)
