"""Spreads workers over a machine's NVIDIA GPUs, without loading CUDA here."""

import os
import shutil
import subprocess


def gpu_environment(slot: int) -> dict[str, str]:
    """What makes the worker in this slot see one GPU alone. Workers take the GPUs in turn."""
    gpus = _visible()
    return {"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if len(gpus) > 1 else {}


def _visible() -> list[str]:
    if "CUDA_VISIBLE_DEVICES" in os.environ:  # the user's choice, or a batch system's
        return os.environ["CUDA_VISIBLE_DEVICES"].replace(",", " ").split()
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True
    )
    return [] if listing.returncode else listing.stdout.split()
