"""Tells a call in a Dask worker that its run no longer wants it, as when that run was killed."""

from typing import Any

from distributed import WorkerPlugin

NAME = "wearbench"
cancelled: set[Any] = set()  # the keys of tasks that are still running


class Cancellations(WorkerPlugin):  # type: ignore[misc]
    """Dask cannot stop a task's thread, but it tells its plugins."""

    idempotent = True

    def transition(self, key: Any, start: str, finish: str, **details: Any) -> None:
        if (start, finish) == ("executing", "released"):
            cancelled.add(key)
        else:
            cancelled.discard(key)
