"""Lets a reader say what is odd in a file that it can still read. The data checks make findings of it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Oddity = tuple[str, str]  # what is odd, in the same words for every file; and this file's particulars

_listener: ContextVar[list[Oddity] | None] = ContextVar("listener", default=None)


def notice(what: str, detail: str) -> None:
    """Neither text names the file, since what was read is cached by the file's content."""
    oddities = _listener.get()
    if oddities is None:
        warnings.warn(f"{what}: {detail}.", stacklevel=2)
    elif (what, detail) not in oddities:
        oddities.append((what, detail))


@contextmanager
def noticed() -> Iterator[list[Oddity]]:
    """Collect what readers notice inside this block. Outside one, it becomes a Python warning."""
    oddities: list[Oddity] = []
    token = _listener.set(oddities)
    try:
        yield oddities
    finally:
        _listener.reset(token)
