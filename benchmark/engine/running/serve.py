"""A worker's life: it reads calls from standard input, and answers on standard output.

An answer is a pickled outcome, as bytes. Before that of a timed call, True and False start and stop its clock.
"""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import gc
import importlib
import os
import pickle
import sys

from .calls import attempt
from .import_clock import running_outside_imports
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
        with running_outside_imports(answer) if timed else contextlib.nullcontext():
            outcome = attempt(functools.partial(_run, modules, pickled))
        if limit:
            _exit_if_peak_passed(limit)
        answer(outcome if isinstance(outcome, bytes) else pickle.dumps(outcome))
        # A caught exception keeps a job's arrays in a cycle. What survives is libraries, which need no later look.
        gc.collect()
        gc.freeze()


def _run(modules: tuple[str, ...], pickled: bytes) -> bytes:
    for module in modules:
        importlib.import_module(module)
    return pickle.dumps(pickle.loads(pickled)())


def _exit_if_peak_passed(limit: int) -> None:
    """A peak between two of the guard's looks counts too."""
    from . import process_tree

    if process_tree.own_peak_bytes() > limit:
        os._exit(process_tree.OUT_OF_MEMORY)


if __name__ == "__main__":
    serve()
