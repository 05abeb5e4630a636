"""The parent of one worker: `guard PARENT_PID BYTES COMMAND...`. It runs none of a method's code.

It ends the worker with all that the worker started when the run dies or memory passes the limit. The worker could
not do that itself while it is stuck in native code.
"""

import os
import subprocess
import sys
import threading
import time

import psutil

from . import process_tree

TICK = 0.02  # seconds between looks at memory, in which a process can fill some tens of MB
CENSUS = 10  # ticks between searches for new descendants, which are slow


def main(run: psutil.Process, limit: int, command: list[str]) -> int:
    process_tree.adopt_orphans()
    worker = subprocess.Popen(command, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)
    process_tree.sacrifice_first(worker.pid)
    outgrown = threading.Event()
    threading.Thread(target=_watch, args=(run, limit, outgrown), daemon=True).start()
    returncode = worker.wait()
    process_tree.end_descendants(os.getpid())
    psutil.wait_procs(process_tree.descendants(os.getpid()), timeout=1)
    return process_tree.OUT_OF_MEMORY if outgrown.is_set() else process_tree.exit_status(returncode)


def _watch(run: psutil.Process, limit: int, outgrown: threading.Event) -> None:
    while process_tree.is_alive(run) and not outgrown.is_set():
        if not limit:
            time.sleep(TICK * CENSUS)
        elif _outgrows(limit):
            outgrown.set()
    process_tree.end_descendants(os.getpid())


def _outgrows(limit: int) -> bool:
    """Watches the present descendants until the next census."""
    family = process_tree.descendants(os.getpid())
    for _ in range(CENSUS):
        time.sleep(TICK)
        if sum(map(process_tree.own_bytes, family)) > limit:
            return True
    return False


if __name__ == "__main__":
    sys.exit(main(psutil.Process(int(sys.argv[1])), int(sys.argv[2]), sys.argv[3:]))
