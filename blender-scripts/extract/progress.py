"""Lets a long job say how far it has got, and stop when the builder no longer wants its result."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

from .protocol.answers import Progress

# A job that is shorter than this reports nothing.
SECONDS_BETWEEN_REPORTS = 0.1

Item = TypeVar("Item")


class CancelledError(Exception):
    """Ends a job between two of its items."""


_checkpoint: ContextVar[Callable[[Progress], None]] = ContextVar("checkpoint", default=lambda _: None)


def with_progress(items: Sequence[Item]) -> Iterator[Item]:
    """Yields the items of a long loop. Before any item, it may report progress or raise `CancelledError`."""
    checkpoint = _checkpoint.get()
    for done, item in enumerate(items):
        checkpoint({"done": done, "total": len(items)})
        yield item


@contextmanager
def following(report: Callable[[Progress], None], cancelled: Event) -> Iterator[None]:
    """Connects the loops of one job to the builder."""
    reported_at = time.monotonic()

    def checkpoint(progress: Progress) -> None:
        nonlocal reported_at
        if cancelled.is_set():
            raise CancelledError
        if time.monotonic() - reported_at >= SECONDS_BETWEEN_REPORTS:
            report(progress)
            reported_at = time.monotonic()

    token = _checkpoint.set(checkpoint)
    try:
        yield
    finally:
        _checkpoint.reset(token)
