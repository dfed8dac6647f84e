"""The callback through which long operations report progress, so that the library never prints."""

from collections.abc import Iterable, Iterator
from typing import Protocol


class Progress(Protocol):
    """A wrapper for an iterable that reports how many of its items have been consumed."""

    def __call__[T](self, steps: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
        """Yield the items of `steps` unchanged.

        Args:
            steps: One item for each unit of work.
            task: The label to display, such as "Parsing sentences".
            total: The number of steps or an estimate of it, or None if it is unknown.
        """
        ...


def no_progress[T](steps: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    """Return an iterator over `steps` that reports nothing. This is the default `Progress`."""
    return iter(steps)
