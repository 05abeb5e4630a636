"""What runs inside a Dask worker. It never imports a method: each thread hands its call to a `LocalExecutor`."""

from __future__ import annotations

import importlib.metadata
import os
import pickle
import socket
import sys
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...cache import Store
from ...errors import BenchError
from ..caching.stored import Stored
from .calls import Call
from .snapshot import Snapshot
from .workers import LocalExecutor

CACHE_VARIABLE = "BENCH_WORKER_CACHE"
IDLE_SECONDS = 5  # a process with no call for this long ends, since its run may have been killed


@dataclass(frozen=True)
class Order:
    """A call without its code, and the views that it reads."""

    session: str
    call: Call
    arrays: tuple[str, ...]


@dataclass(frozen=True)
class Pickled:
    """A function that only the process that runs it unpickles."""

    content: bytes

    def __call__(self) -> Any:
        return pickle.loads(self.content)()


@dataclass(frozen=True)
class Lacking:
    """The answer of a worker that has not been sent all that a call needs."""

    worker: str
    host: str
    code: bool


@dataclass
class _Slot:
    """One thread's process."""

    executor: LocalExecutor
    busy: threading.Lock = field(default_factory=threading.Lock)
    idle: threading.Timer | None = None

    def close_if_free(self) -> None:
        if self.busy.acquire(blocking=False):
            try:
                self.executor.close()
            finally:
                self.busy.release()


_sessions: dict[tuple[str, str], tuple[Snapshot | None, int]] = {}  # by worker and run: its code, its first slot
_slots: dict[tuple[str, int], _Slot] = {}  # by worker and thread
_lock = threading.Lock()


def run(order: Order) -> Any:
    """A call's outcome, or what is `Lacking` for it."""
    from distributed import get_worker

    from .cancelling import cancelled

    worker = get_worker()
    known, task = _sessions.get((worker.address, order.session)), worker.get_current_task()
    if known is None or absent(order.arrays, worker):
        return Lacking(worker.address, socket.gethostname(), code=known is None)
    code, first_slot = known

    def wanted() -> bool:
        return task not in cancelled

    slot = _own_slot(worker, first_slot)
    with slot.busy:
        if slot.idle:
            slot.idle.cancel()
        outcomes = list(slot.executor.run([(None, replace(order.call, code=code))], wanted))
    slot.idle = threading.Timer(IDLE_SECONDS, slot.close_if_free)
    slot.idle.daemon = True
    slot.idle.start()
    return outcomes[0][1] if outcomes else Lacking(worker.address, socket.gethostname(), code=False)


def begin(session: str, code: Snapshot | None, python: tuple[int, int], first_slot: int, dask_worker: Any) -> list[str]:
    """Keep a run's code. Returns the versions here that are not those in the run's cache keys."""
    wanted = {"Python": "{}.{}".format(*python), **(code.versions if code else {})}
    here = {name: _version(name) for name in wanted} | {"Python": "{}.{}".format(*sys.version_info)}
    differences = [f"{name} {here[name]}, not {own}" for name, own in wanted.items() if here[name] not in (own, None)]
    if not differences:
        _sessions.setdefault((dask_worker.address, session), (code, first_slot))
    return differences


def absent(names: tuple[str, ...], dask_worker: Any) -> list[str]:
    return [name for name in names if not (_cache(dask_worker) / name).exists()]


def receive(session: str, name: str, chunk: bytes, offset: int, size: int, dask_worker: Any) -> None:
    """Store part of a view. It gets its name, which is its checksum, when it is whole."""
    path = _cache(dask_worker) / name
    partial = path.with_suffix(f".{session}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("ab" if offset else "wb") as file:
            file.write(chunk)
        if partial.stat().st_size == size:
            partial.replace(path)
    except OSError as error:
        raise BenchError(
            f"The cluster worker {dask_worker.address} cannot write to {path.parent}: {error.strerror}."
            " Start it with another --local-directory."
        ) from None


def stored(name: str, dtype: str, shape: tuple[int, ...]) -> Stored:
    """In the process that runs a call: a view, where its Dask worker keeps it."""
    return Stored(Path(os.environ[CACHE_VARIABLE]) / name, dtype, shape)


def store(code: str) -> Store:
    """In the process that runs a call: the work that it shares with the others of its Dask worker."""
    return Store(Path(os.environ[CACHE_VARIABLE]), code)


def _cache(worker: Any) -> Path:
    return Path(worker.local_directory) / "wearbench"  # Dask removes it with the worker


def _own_slot(worker: Any, first_slot: int) -> _Slot:
    """Slots are numbered across the Dask workers of one machine, so that they take its GPUs in turn."""
    key = (worker.address, threading.get_ident())
    with _lock:
        if key not in _slots:
            number = first_slot + sum(address == worker.address for address, _ in _slots)
            environment = {CACHE_VARIABLE: str(_cache(worker))}
            _slots[key] = _Slot(LocalExecutor(1, first_slot=number, environment=environment))
        return _slots[key]


def _version(name: str) -> str | None:
    """None for a library that is absent: no job may need it, and one that does fails by itself."""
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return None
