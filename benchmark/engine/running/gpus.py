"""Spreads workers over a machine's NVIDIA GPUs, without loading CUDA here."""

import os
import shutil
import subprocess


def gpu_environment(slot: int) -> dict[str, str]:
    """What makes the worker in this slot see one GPU alone. Workers take the GPUs in turn."""
    gpus = _visible()
    return {"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if len(gpus) > 1 else {}


def gpu_models() -> str:
    """For a run's record; empty where the workers see no GPU."""
    return ", ".join(dict.fromkeys(_listed("name"))) if _visible() else ""


def _visible() -> list[str]:
    if "CUDA_VISIBLE_DEVICES" in os.environ:  # the user's choice, or a batch system's
        return os.environ["CUDA_VISIBLE_DEVICES"].replace(",", " ").split()
    return _listed("uuid")


def _listed(field: str) -> list[str]:
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(
        ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"], capture_output=True, text=True
    )
    return [] if listing.returncode else listing.stdout.splitlines()
