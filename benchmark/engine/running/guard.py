"""The parent of one worker: `guard.py PARENT_PID BYTES COMMAND...`. It runs none of a method's code.

It ends the worker with all that the worker started when the run dies or memory passes the limit. The worker could
not do that itself while it is stuck in native code.
"""

import contextlib
import ctypes
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

OUT_OF_MEMORY = 251  # an exit status
SIGNALLED = 128  # plus the signal's number, as a shell has it
TICK = 0.02  # seconds between looks at memory, in which a process can fill some tens of MB
CENSUS = 10  # ticks between searches for new descendants, which are slow
PR_SET_CHILD_SUBREAPER = 36


def end_descendants(process: psutil.Process) -> None:
    """Kill until none is left, since one may start another meanwhile."""
    while _kill_living(_descendants(process)):
        time.sleep(0.002)


def own_bytes(process: psutil.Process) -> int:
    """Resident memory. On Linux, mapped files are left out: views and libraries are shared by all workers."""
    with contextlib.suppress(psutil.Error):
        memory = process.memory_info()
        return int(memory.rss - getattr(memory, "shared", 0))
    return 0


def _descendants(process: psutil.Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return process.children(recursive=True)
    return []


def _kill_living(processes: list[psutil.Process]) -> int:
    killed = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                process.kill()
                killed += 1
    return killed


def _watch(parent: int, limit: int, outgrown: threading.Event) -> None:
    guard = psutil.Process()
    while os.getppid() == parent and not outgrown.is_set():
        family = _descendants(guard) if limit else []
        for _ in range(CENSUS if limit else 1):
            time.sleep(TICK if limit else TICK * CENSUS)
            if sum(map(own_bytes, family)) > limit:
                outgrown.set()
                break
    end_descendants(guard)


def main(parent: int, limit: int, command: list[str]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans stay descendants, where they are found
    worker, outgrown = subprocess.Popen(command), threading.Event()
    with contextlib.suppress(OSError):  # if the machine runs out of memory, Linux is to kill the worker, not the run
        Path(f"/proc/{worker.pid}/oom_score_adj").write_text("1000")
    threading.Thread(target=_watch, args=(parent, limit, outgrown), daemon=True).start()
    status = worker.wait()
    end_descendants(psutil.Process())
    psutil.wait_procs(_descendants(psutil.Process()), timeout=1)
    return OUT_OF_MEMORY if outgrown.is_set() else status if status >= 0 else SIGNALLED - status


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
