"""Work for a worker, and what comes back."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ...errors import BenchError, NotApplicable

if TYPE_CHECKING:
    from .snapshot import Snapshot

Tag = TypeVar("Tag")
NO_OPENMP = "On a Mac, LightGBM and XGBoost need OpenMP: run `brew install libomp`."


@dataclass(frozen=True)
class Call:
    """A function to run in a worker, and the terms."""

    function: Callable[[], Any]
    seconds: float | None = None  # imports are not counted
    gigabytes: float | None = None
    code: Snapshot | None = None  # imported in place of what is on disk
    modules: tuple[str, ...] = ()  # imported first, for what they register
    family: str = ""  # a process serves one family, so nothing that one leaves behind can reach another
    gpu: bool = False


@dataclass(frozen=True)
class Failure:
    """What a call gives in place of its result."""

    reason: str
    log: str = ""
    skipped: bool = False  # it could not apply, which is no fault


class Executor(Protocol):
    """Somewhere to run calls."""

    def run(self, calls: Iterable[tuple[Tag, Call]]) -> Iterator[tuple[Tag, Any]]:
        """Each call's result or `Failure`, as it ends. A call is drawn only when there is room for it."""

    def close(self) -> None:
        """End all work."""


def attempt(function: Callable[[], Any]) -> Any:
    """A function's result, or the `Failure` that it ends in."""
    try:
        return function()
    except NotApplicable as error:
        return Failure(str(error), skipped=True)
    except BaseException as error:
        message = " ".join(str(error).split())[:500]
        reason = message if isinstance(error, BenchError) else f"{type(error).__name__}: {message}"
        if "libomp" in str(error):
            reason = f"{NO_OPENMP} ({reason})"
        return Failure(reason, traceback.format_exc())
