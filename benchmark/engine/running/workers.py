"""Warm worker processes. Each runs one call at a time and can be killed alone, so a crash fails that call alone."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cloudpickle

from . import process_tree
from .calls import Call, Failure, Tag
from .gpus import gpu_environment, most_gpu_workers

# One thread a worker: workers do not oversubscribe the cores, and their number changes no result.
THREAD_LIMITS = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")]
THREAD_LIMITS += ["VECLIB_MAXIMUM_THREADS", "LOKY_MAX_CPU_COUNT"]  # the last is what n_jobs=-1 means to joblib
WATCH_SECONDS = 0.05
IMPORT_SECONDS = 300  # that a timed call may spend on imports, beside its limit
LOG_BYTES = 1_000_000  # the end of a longer log is kept


class LocalExecutor:
    """Workers on this machine, started when first needed."""

    def __init__(self, size: int, *, first_slot: int = 0, environment: Mapping[str, str] | None = None) -> None:
        self.slots = range(first_slot, first_slot + size)
        self.environment = environment or {}
        self.workers: dict[int, Worker] = {}
        self.answers: queue.SimpleQueue[tuple[Worker, bytes | None]] = queue.SimpleQueue()

    def run(
        self, calls: Iterable[tuple[Tag, Call]], wanted: Callable[[], bool] = lambda: True
    ) -> Iterator[tuple[Tag, Any]]:
        """See `Executor`. It stops early once the outcomes are no longer `wanted`."""
        waiting = iter(calls)
        busy: dict[Worker, Tag] = {}
        drawn = None
        try:
            while wanted():
                while len(busy) < len(self.slots) and (drawn := drawn or next(waiting, None)):
                    tag, call = drawn
                    if (worker := self._worker_for(call, busy)) is None:
                        break
                    busy[worker], drawn = tag, None
                    worker.submit(call)
                if not busy:
                    return
                for worker, outcome in self._outcomes(busy):
                    yield busy.pop(worker), outcome
        finally:
            for worker in busy:
                worker.end()

    def close(self) -> None:
        while self.workers:
            self.workers.popitem()[1].end()

    def _outcomes(self, busy: Mapping[Worker, Any]) -> list[tuple[Worker, Any]]:
        found = []
        with contextlib.suppress(queue.Empty):
            worker, answer = self.answers.get(timeout=WATCH_SECONDS)
            if worker in busy:
                found.append((worker, worker.outcome(answer)))
        return found + [(worker, worker.failed(reason)) for worker in busy if (reason := worker.overdue())]

    @functools.cached_property
    def _gpu_slots(self) -> range:
        return self.slots[: most_gpu_workers()]

    def _worker_for(self, call: Call, busy: Mapping[Worker, Any]) -> Worker | None:
        """None where the call must wait for a GPU."""
        free = [slot for slot in (self._gpu_slots if call.gpu else self.slots) if self.workers.get(slot) not in busy]
        if not free:
            return None
        for slot in free:
            if slot in self.workers and self.workers[slot].suits(call):
                return self.workers[slot]
        if free[0] in self.workers:
            self.workers.pop(free[0]).end()
        environment = {**self.environment, **(gpu_environment(free[0]) if call.gpu else {})}
        self.workers[free[0]] = Worker(call, environment, self.answers)
        return self.workers[free[0]]


class Worker:
    """One fresh interpreter under its guard, from the run's side."""

    def __init__(
        self, call: Call, environment: Mapping[str, str], answers: queue.SimpleQueue[tuple[Worker, bytes | None]]
    ) -> None:
        self.call = call
        self.limit = int((call.gigabytes or 0) * 1e9)
        self.sent = 0  # modules of the run's code
        self.alive = True
        self.clock = _Clock()
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (it has no name, so no kill leaves it behind)
        python = [sys.executable, "-P", "-u", "-m"]
        guard = [*python, f"{__package__}.guard", str(os.getpid()), str(self.limit)]
        self.process = process_tree.start(
            [*guard, *python, f"{__package__}.serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env={**os.environ, **_fixed_environment(), **environment},
        )
        threading.Thread(target=self._listen, args=(answers,), daemon=True).start()

    def suits(self, call: Call) -> bool:
        own = self.call
        same_terms = (own.family, own.gigabytes, own.gpu) == (call.family, call.gigabytes, call.gpu)
        return self.alive and same_terms and own.code is call.code

    def submit(self, call: Call) -> None:
        assert self.process.stdin is not None
        self.call = call
        self.clock = _Clock()
        modules = call.code.modules if call.code else {}
        unsent = dict(itertools.islice(modules.items(), self.sent, None)) if len(modules) > self.sent else {}
        self.sent = len(modules)
        message = (unsent, call.modules, cloudpickle.dumps(call.function), call.seconds is not None, self.limit)
        with contextlib.suppress(OSError):  # a worker that has died is found by `_listen`
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()

    def outcome(self, answer: bytes | None) -> Any:
        """What an answer stands for. None is the answer of a worker that has died."""
        if answer is None:
            return self.failed(self._cause_of_death())
        outcome = pickle.loads(answer)
        if not isinstance(outcome, Failure):
            return outcome
        reason = outcome.reason.encode(errors="backslashreplace").decode()  # it may quote a file name that is not UTF-8
        return replace(outcome, reason=reason) if outcome.skipped else self.failed(reason, outcome.log)

    def overdue(self) -> str | None:
        seconds, clock = self.call.seconds, self.clock
        if seconds is None or clock.answered or not self.alive:
            return None
        if clock.counted() > seconds:
            return f"Timed out after {seconds:g} s (--timeout)."
        if time.monotonic() - clock.submitted > seconds + IMPORT_SECONDS:
            return f"Timed out: its imports took over {IMPORT_SECONDS} s (--timeout)."
        return None

    def failed(self, reason: str, traceback: str = "") -> Failure:
        """A failure with the call's log. Nothing is known of the process's state now, so it ends."""
        self.log.seek(max(0, os.fstat(self.log.fileno()).st_size - LOG_BYTES))
        printed = self.log.read(LOG_BYTES).decode(errors="replace")
        self.end()
        return Failure(reason, printed + traceback)

    def end(self) -> None:
        """Kill the process and all that it started."""
        assert self.process.stdin is not None
        if self.log.closed:
            return
        self.alive = False
        if self.process.returncode is None:
            process_tree.end_descendants(self.process.pid)
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)  # the guard collects the dead
        process_tree.kill(self.process)
        self.log.close()

    def _listen(self, answers: queue.SimpleQueue[tuple[Worker, bytes | None]]) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as messages, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                message = pickle.load(messages)
                self.clock = self.clock.after(message)
                if isinstance(message, bytes):
                    answers.put((self, message))
        self.alive = False
        answers.put((self, None))

    def _cause_of_death(self) -> str:
        try:
            status = process_tree.exit_status(self.process.wait(5))
        except subprocess.TimeoutExpired:
            return "The worker's answer could not be read."
        if status == process_tree.OUT_OF_MEMORY and self.limit:
            return f"Used more than {self.call.gigabytes:g} GB of memory (--memory)."
        return process_tree.explain(status)


def _fixed_environment() -> dict[str, str]:
    return dict.fromkeys(THREAD_LIMITS, "1") | {
        "PYTHONHASHSEED": "0",  # a set's order must change no result
        "PYTHONIOENCODING": "utf-8",  # of the log, whatever the console's is
        "PYTHONPATH": os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path),
        # Or glibc returns each temporary array's pages, and faults them in again. Setting one freezes the others.
        "MALLOC_TOP_PAD_": str(2**26),
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
        "MALLOC_TRIM_THRESHOLD_": str(2**27),
    }


@dataclass(frozen=True)
class _Clock:
    """The time that a call is charged. The listening thread replaces it whole, so it needs no lock."""

    submitted: float = field(default_factory=time.monotonic)
    banked: float = 0.0
    running_since: float | None = None
    answered: bool = False

    def counted(self) -> float:
        return self.banked + (0 if self.running_since is None else time.monotonic() - self.running_since)

    def after(self, message: bytes | bool) -> _Clock:
        since = time.monotonic() if message is True else None
        return _Clock(self.submitted, self.counted(), since, isinstance(message, bytes))
