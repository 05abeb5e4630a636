"""A worker's life: it reads calls from standard input, and answers on standard output.

An answer is a pickled outcome, as bytes. Before that of a timed call, True and False start and stop its clock.
"""

from __future__ import annotations

import builtins
import contextlib
import faulthandler
import functools
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from .calls import attempt
from .snapshot import Snapshot


def serve() -> None:
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a method prints goes to the log
    faulthandler.enable()
    snapshot = Snapshot()
    sys.meta_path.insert(0, snapshot)
    own = os.getpid()

    def answer(message: bytes | bool) -> None:
        if os.getpid() == own:  # not a process that the method forked
            pickle.dump(message, answers)
            answers.flush()

    while calls.peek(1):
        sources, modules, pickled, timed, limit = pickle.load(calls)
        snapshot.modules.update(sources)
        os.ftruncate(2, 0)
        os.lseek(2, 0, os.SEEK_SET)
        with _clock_without_imports(answer) if timed else contextlib.nullcontext():
            outcome = attempt(functools.partial(_run, modules, pickled))
        if limit:
            _exit_if_peak_passed(limit)
        answer(outcome if isinstance(outcome, bytes) else pickle.dumps(outcome))


def _run(modules: tuple[str, ...], pickled: bytes) -> bytes:
    for module in modules:
        __import__(module)
    return pickle.dumps(pickle.loads(pickled)())


@contextlib.contextmanager
def _clock_without_imports(set_clock: Callable[[bool], None]) -> Iterator[None]:
    """A library takes seconds to import, and only a worker's first job would be charged for it."""
    plain, thread, importing = builtins.__import__, threading.get_ident(), False

    def off_the_clock(name: str, *arguments: Any, **keywords: Any) -> Any:
        nonlocal importing
        if importing or name in sys.modules or threading.get_ident() != thread:
            return plain(name, *arguments, **keywords)
        importing = True
        set_clock(False)
        try:
            return plain(name, *arguments, **keywords)
        finally:
            importing = False
            set_clock(True)

    set_clock(True)
    builtins.__import__ = off_the_clock
    try:
        yield
    finally:
        builtins.__import__ = plain


def _exit_if_peak_passed(limit: int) -> None:
    """A peak between two of the guard's looks counts too."""
    import resource

    import psutil

    from .guard import OUT_OF_MEMORY, own_bytes

    process = psutil.Process()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if peak - (process.memory_info().rss - own_bytes(process)) > limit:
        os._exit(OUT_OF_MEMORY)


if __name__ == "__main__":
    serve()
