"""Sends calls to a Dask scheduler. Each Dask worker runs them as a local run would: see `remote`."""

from __future__ import annotations

import contextlib
import io
import pickle
import queue
import sys
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle

from ...cache import Store
from ...errors import BenchError, import_extra
from ..caching.stored import Stored
from . import remote
from .calls import Call, Failure, Tag

CONNECT_SECONDS = 10
CHUNK = 64 * 2**20  # bytes of a view in one message
LEAST_IN_FLIGHT = 4
NEEDS_CERTIFICATES = (
    "A tls:// address needs certificates: name their files in DASK_DISTRIBUTED__COMM__TLS__CA_FILE,"
    " DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
)
NEEDS = "The scheduler and its workers need the same Python, wearbench and libraries as this machine."
UNLIKE_INSTALLS = (ImportError, AttributeError, RuntimeError, pickle.UnpicklingError)  # how other versions show


@dataclass(frozen=True)
class _Sent:
    """A call on its way."""

    tag: Any
    call: Call
    order: remote.Order


class ClusterExecutor:
    """The workers of a Dask scheduler, however they come and go."""

    def __init__(self, address: str) -> None:
        self.dask = import_extra("distributed", "cluster")
        self.address = address
        self.session = uuid.uuid4().hex
        self.arrays: dict[str, Path] = {}  # the views that calls read, by name
        self.ranks: dict[str, list[str]] = defaultdict(list)  # the workers met on each host
        try:
            self.client = self.dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise BenchError(
                f'--cluster: no Dask scheduler answers at "{address}". Give its address, as tcp://HOST:8786. ({error})'
            ) from None
        except TypeError as error:  # how Dask refuses an encrypted address without certificates
            raise BenchError(f'--cluster: "{address}" cannot be reached. {NEEDS_CERTIFICATES} ({error})') from None
        self._watch_for_cancellations()

    def run(self, calls: Iterable[tuple[Tag, Call]]) -> Iterator[tuple[Tag, Any]]:
        try:
            yield from self._run(iter(calls))
        except (ConnectionError, self.dask.client.ClosedClientError, self.dask.CancelledError) as error:
            raise BenchError(
                f"The scheduler at {self.address} was lost. Finished jobs are kept: run the same command to resume."
            ) from error

    def close(self) -> None:
        self.client.close(timeout=CONNECT_SECONDS)

    def _run(self, waiting: Iterator[tuple[Tag, Call]]) -> Iterator[tuple[Tag, Any]]:
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        flying: dict[Any, _Sent] = {}

        def submit(sent: _Sent, **where: Any) -> None:
            future = self.client.submit(remote.run, sent.order, key=f"wearbench-{uuid.uuid4().hex}", **where)
            flying[future] = sent
            future.add_done_callback(ended.put)

        room, told = self._room(), False
        while True:
            while len(flying) < max(room, LEAST_IN_FLIGHT) and (item := next(waiting, None)):
                submit(_Sent(*item, self._order(item[1])))
            if not flying:
                return
            if not (room or told):
                told = True
                print(f"Waiting for workers to join {self.address}.", file=sys.stderr)
            try:
                future = ended.get(timeout=1)
            except queue.Empty:
                room = self._room()
                continue
            sent, outcome = flying.pop(future), self._outcome(future)
            if isinstance(outcome, remote.Lacking):
                self._supply(outcome, sent)
                room = self._room()
                submit(sent, workers=[outcome.worker], allow_other_workers=True, priority=1)
            else:
                yield sent.tag, outcome

    def _watch_for_cancellations(self) -> None:
        from .cancelling import NAME, Cancellations

        try:
            self.client.register_plugin(Cancellations(), name=NAME)
        except UNLIKE_INSTALLS as error:
            raise _cannot_run(error) from error

    def _room(self) -> int:
        """Twice the threads, so that none waits for the network."""
        if self.client.status != "running":
            raise self.dask.client.ClosedClientError(self.address)
        try:
            return 2 * sum(self.client.nthreads().values())
        except OSError as error:
            raise ConnectionError from error

    def _order(self, call: Call) -> remote.Order:
        buffer = io.BytesIO()
        pickler = _Relocating(buffer)
        pickler.dump(call.function)
        self.arrays |= pickler.arrays
        terms = replace(call, function=remote.Pickled(buffer.getvalue()), code=None)
        return remote.Order(self.session, terms, tuple(sorted(pickler.arrays)))

    def _outcome(self, future: Any) -> Any:
        try:
            return future.result()
        except self.dask.KilledWorker:
            return Failure("Each cluster worker that was given this job died.")
        except UNLIKE_INSTALLS as error:
            raise _cannot_run(error) from error

    def _supply(self, lacking: remote.Lacking, sent: _Sent) -> None:
        """Give one worker the run's code and a job's views. If it dies meanwhile, the next one will ask."""
        worker = lacking.worker
        if worker not in (peers := self.ranks[lacking.host]):
            peers.append(worker)

        def there(function: Any, *arguments: Any) -> Any:
            try:
                return self.client.run(function, *arguments, workers=[worker])[worker]
            except (OSError, KeyError) as error:
                raise ConnectionError from error

        with contextlib.suppress(ConnectionError):
            if lacking.code:
                python = sys.version_info[:2]
                threads = self.client.nthreads()
                first_slot = sum(threads.get(peer, 0) for peer in peers[: peers.index(worker)])
                if differences := there(remote.begin, self.session, sent.call.code, python, first_slot):
                    raise BenchError(f"The cluster worker {worker} has {', '.join(differences)}. {NEEDS}")
            for name in there(remote.absent, sent.order.arrays):
                path = self.arrays[name]
                with path.open("rb") as file:
                    while chunk := file.read(CHUNK):
                        there(remote.receive, self.session, name, chunk, file.tell() - len(chunk), path.stat().st_size)


def _cannot_run(error: Exception) -> BenchError:
    return BenchError(f"The cluster cannot run a job: {error!r}. {NEEDS}")


class _Relocating(cloudpickle.Pickler):  # type: ignore[misc]
    """Points what lies in this machine's cache to the worker's, and notes the views among them."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.arrays: dict[str, Path] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Store):
            return remote.store, (value.code,)
        if isinstance(value, Stored):
            self.arrays[value.path.name] = value.path
            return remote.stored, (value.path.name, value.dtype, value.shape)
        return super().reducer_override(value)
