"""A process with all that it starts. Whatever differs between Linux, macOS and Windows in that is here."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

OUT_OF_MEMORY = 251  # an exit status
SIGNALLED = 128  # plus the signal's number, as a shell has it

PR_SET_CHILD_SUBREAPER = 36
JOB_LIMITS_CLASS = 9  # JobObjectExtendedLimitInformation, of Windows
KILL_ON_JOB_CLOSE = 0x2000
WINDOWS_CRASHES = {  # the signal that stands for each exception code
    0xC0000005: signal.SIGSEGV,  # an access violation
    0xC00000FD: signal.SIGSEGV,  # a stack overflow
    0xC000001D: signal.SIGILL,
    0xC0000094: signal.SIGFPE,
    0xC0000409: signal.SIGABRT,
    0x40000015: signal.SIGABRT,
}


def start(command: Sequence[str], **arguments: Any) -> subprocess.Popen[bytes]:
    """Start the root of a tree. Ctrl-C in the terminal does not reach it."""
    if sys.platform == "win32":
        return subprocess.Popen(command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP, **arguments)
    return subprocess.Popen(command, start_new_session=True, **arguments)


def kill(root: subprocess.Popen[bytes]) -> None:
    """End a tree that `start` made, even if its root has died."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            root.kill()
        else:
            os.killpg(root.pid, signal.SIGKILL)
    root.wait()


def adopt_orphans() -> None:
    """In a root: keep hold of the processes whose own parent ends first."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    elif sys.platform == "win32":  # a job holds all descendants, and Windows ends them when its owner ends
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * 36)()  # the whole structure, on 64 bits
        limits[4] = KILL_ON_JOB_CLOSE  # its flags follow two time limits
        kernel.SetInformationJobObject(job, JOB_LIMITS_CLASS, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))


def sacrifice_first(pid: int) -> None:
    """If the machine runs out of memory, Linux is to kill this process and not the run."""
    with contextlib.suppress(OSError):
        Path(f"/proc/{pid}/oom_score_adj").write_bytes(b"1000")


def is_alive(process: psutil.Process) -> bool:
    """A process that has inherited its number is not mistaken for it."""
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def descendants(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def end_descendants(pid: int) -> None:
    """Kill until none is left, since one may start another meanwhile."""
    while _kill_living(descendants(pid)):
        time.sleep(0.002)


def own_bytes(process: psutil.Process) -> int:
    """Resident memory. Mapped files are left out where the system tells them: all workers share views and libraries."""
    with contextlib.suppress(psutil.Error):
        memory = process.memory_info()
        if sys.platform == "win32":
            return int(min(memory.rss, memory.vms))  # there, vms is what the process has committed for itself
        return int(memory.rss - getattr(memory, "shared", 0))
    return 0


def own_peak_bytes() -> int:
    """The most that `own_bytes` of this process can have been."""
    process = psutil.Process()
    memory = process.memory_info()
    if sys.platform == "win32":
        peak = memory.peak_wset
    else:
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return int(peak - (memory.rss - own_bytes(process)))


def exit_status(returncode: int) -> int:
    """As a POSIX shell would give it, on every system."""
    if returncode in WINDOWS_CRASHES:
        return SIGNALLED + WINDOWS_CRASHES[returncode]
    return SIGNALLED - returncode if returncode < 0 else min(returncode, 255)


def explain(status: int) -> str:
    """How a worker ended, from its `exit_status`."""
    if status - SIGNALLED not in list(signal.Signals):
        return f"The worker exited with status {status}."
    ending = signal.Signals(status - SIGNALLED)
    hint = " The machine may have run out of memory." if ending.name == "SIGKILL" else ""
    return f"The worker was ended by {ending.name} ({signal.strsignal(ending)}).{hint}"


def _kill_living(processes: list[psutil.Process]) -> int:
    killed = 0
    for process in filter(is_alive, processes):
        with contextlib.suppress(psutil.Error):
            process.kill()
            killed += 1
    return killed
