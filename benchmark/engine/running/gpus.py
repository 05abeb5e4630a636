"""Finds the device that `auto` stands for, and spreads workers over NVIDIA GPUs without loading CUDA here."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .calls import Call, Executor

WORKERS_PER_GPU = 4  # each has a CUDA context of some hundreds of MB, and more would only take turns
ROCM_DEVICE = Path("/dev/kfd")


def resolved_device(asked: str, executor: Executor) -> str:
    """The device that the executor's workers would use. Cache keys hold this, so no CPU's result passes for a GPU's."""
    if asked != "auto":
        return asked
    ((_, found),) = executor.run([(None, Call(fastest_device, family="device", gpu=True))])
    return found if isinstance(found, str) else "cpu"


def fastest_device() -> str:
    """In a worker. A machine with no GPU is spared the import of torch."""
    if not (sys.platform == "darwin" or _visible() or ROCM_DEVICE.exists() or Path("/etc/nv_tegra_release").exists()):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def most_gpu_workers() -> int | None:
    """How many workers may use this machine's GPUs at once; None where it has none."""
    return WORKERS_PER_GPU * len(_visible()) or None


def gpu_environment(slot: int) -> dict[str, str]:
    """What makes the worker in this slot see one GPU alone. Workers take the GPUs in turn."""
    gpus = _visible()
    return {"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if len(gpus) > 1 else {}


def gpu_models() -> str:
    """For a run's record; empty where the workers see no GPU."""
    return ", ".join(dict.fromkeys(_listed("name")))


def _visible() -> list[str]:
    if "CUDA_VISIBLE_DEVICES" in os.environ:  # the user's choice, or a batch system's
        return [name for name in os.environ["CUDA_VISIBLE_DEVICES"].replace(",", " ").split() if name != "-1"]
    return _listed("uuid")


def _listed(field: str) -> list[str]:
    if not shutil.which("nvidia-smi"):
        return []
    command = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    listing = subprocess.run(command, capture_output=True, text=True)
    return [] if listing.returncode else listing.stdout.splitlines()
