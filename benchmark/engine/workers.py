"""Warm worker processes. Each runs one call at a time and can be killed alone, so a crash fails that call alone."""

from __future__ import annotations

import contextlib
import faulthandler
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Protocol, TypeVar

import cloudpickle

from ..errors import BenchError, NotApplicable
from ..plugins import load_file, load_installed

Tag = TypeVar("Tag")

# One thread a worker: workers do not oversubscribe the cores, and their number changes no result.
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
WATCH_SECONDS = 0.1


@dataclass(frozen=True)
class Call:
    """Work for a worker, and its limits."""

    function: Callable[[], Any]
    seconds: float | None = None
    gigabytes: float | None = None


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


class LocalExecutor:
    """Workers on this machine, started when first needed."""

    def __init__(self, size: int, plugins: tuple[Path, ...]) -> None:
        self.size, self.plugins = size, plugins
        self.workers: list[Worker] = []

    def run(self, calls: Iterable[tuple[Tag, Call]]) -> Iterator[tuple[Tag, Any]]:
        waiting, busy = iter(calls), dict[Worker, Tag]()
        while True:
            while len(busy) < self.size and (item := next(waiting, None)):
                worker = next((each for each in self.workers if each not in busy), None) or self._start()
                worker.submit(item[1])
                busy[worker] = item[0]
            if not busy:
                return
            wait([worker.connection for worker in busy], WATCH_SECONDS)
            for worker in list(busy):
                for outcome in worker.poll():
                    if worker.ended:
                        self.workers.remove(worker)
                    yield busy.pop(worker), outcome

    def close(self) -> None:
        while self.workers:
            self.workers.pop().end()

    def _start(self) -> Worker:
        self.workers.append(Worker(self.plugins))
        return self.workers[-1]


class Worker:
    """One process, from the parent's side."""

    def __init__(self, plugins: tuple[Path, ...]) -> None:
        from joblib.externals.loky.backend import get_context

        # loky starts a fresh interpreter, without forking a process that ran OpenMP and without importing __main__.
        context = get_context("loky")
        self.connection, far_end = context.Pipe()
        handle, name = tempfile.mkstemp(prefix="wearbench-", suffix=".log")
        os.close(handle)
        self.log, self.ended = Path(name), False
        arguments = (far_end, self.log, plugins, os.getpid())
        self.process = context.Process(target=_serve, args=arguments, env=dict.fromkeys(THREAD_LIMITS, "1"))
        self.process.start()
        far_end.close()

    def submit(self, call: Call) -> None:
        self.call, self.started = call, time.monotonic()
        with contextlib.suppress(ConnectionError):  # a worker that has died is found by `poll`
            self.connection.send_bytes(cloudpickle.dumps(call.function))

    def poll(self) -> Iterator[Any]:
        """The call's outcome, if it has one yet."""
        if self.connection.poll():
            try:
                outcome = self.connection.recv()
            except (EOFError, ConnectionError):
                self.process.join(1)
                yield self._killed(_cause_of_death(self.process.exitcode))
            else:
                yield (
                    Failure(outcome.reason, self._printed(), outcome.skipped)
                    if isinstance(outcome, Failure)
                    else outcome
                )
        elif not self.process.is_alive() and not self.connection.poll():
            yield self._killed(_cause_of_death(self.process.exitcode))
        elif self.call.seconds and time.monotonic() - self.started > self.call.seconds:
            yield self._killed(f"Timed out after {self.call.seconds:g} s (--timeout).")
        elif self.call.gigabytes and self._gigabytes() > self.call.gigabytes:
            yield self._killed(f"Used more than {self.call.gigabytes:g} GB of memory (--memory).")

    def end(self) -> None:
        """Kill the process and all that it started."""
        import psutil

        for process in self._family():
            with contextlib.suppress(psutil.Error):
                process.kill()
        _kill_group(self.process.pid)
        self.process.join()
        self.connection.close()
        self.log.unlink(missing_ok=True)
        self.ended = True

    def _killed(self, reason: str) -> Failure:
        failure = Failure(reason, self._printed())
        self.end()
        return failure

    def _printed(self) -> str:
        return self.log.read_text("utf-8", errors="replace")

    def _family(self) -> list[Any]:
        import psutil

        try:
            process = psutil.Process(self.process.pid)
            return [process, *process.children(recursive=True)]
        except psutil.Error:
            return []

    def _gigabytes(self) -> float:
        import psutil

        used = 0
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                used += process.memory_info().rss
        return used / 1e9


def attempt(function: Callable[[], Any]) -> Any:
    """A function's result, or the `Failure` that it ends in."""
    try:
        return function()
    except NotApplicable as error:
        return Failure(str(error), skipped=True)
    except BaseException as error:
        traceback.print_exc()
        message = " ".join(str(error).split())[:500]
        return Failure(message if isinstance(error, BenchError) else f"{type(error).__name__}: {message}")


def _serve(connection: Connection, log: Path, plugins: tuple[Path, ...], parent: int) -> None:
    """A worker's life."""
    if hasattr(os, "setsid"):
        os.setsid()  # its own process group: Ctrl-C reaches the parent alone, and the group can be killed whole
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    faulthandler.enable()
    load_installed()
    for plugin in plugins:
        attempt(lambda: load_file(plugin))  # noqa: B023
    with contextlib.suppress(EOFError):
        while True:
            pickled = connection.recv_bytes()
            os.ftruncate(output, 0)
            outcome = attempt(lambda: pickle.loads(pickled)())  # noqa: B023
            sys.stdout.flush()
            connection.send(outcome)


def _end_with(parent: int) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        watched = psutil.Process(parent)
        while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    _kill_group(os.getpid())
    os._exit(1)


def _kill_group(leader: int) -> None:
    if hasattr(os, "killpg"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _cause_of_death(status: int | None) -> str:
    if status is not None and status < 0:
        return f"The worker was ended by {signal.Signals(-status).name} ({signal.strsignal(-status)})."
    return f"The worker exited with status {status}."
