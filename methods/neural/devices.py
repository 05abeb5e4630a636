"""Where a network runs, and in which precision."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from benchmark import BenchError


def present() -> list[str]:
    """The devices of this machine, fastest first."""
    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, there in found.items() if there]


def or_cpu(asked: str) -> str:
    """For predicting: a saved model may be used on a machine without the GPU that trained it."""
    return asked if asked in ("auto", *present()) else "cpu"


@contextmanager
def running_on(asked: str) -> Iterator[torch.device]:
    """The device to work on. Running out of its memory becomes a reason that the user can act on."""
    name = present()[0] if asked == "auto" else asked
    if name not in present():
        raise BenchError(f"--device {name}: PyTorch {torch.__version__} finds no such GPU here. Use --device cpu.")
    torch.set_flush_denormal(True)  # weights that decay towards zero would slow some processors many times over
    try:
        with torch.backends.cudnn.flags(enabled=True, benchmark=False, deterministic=True, allow_tf32=False):
            yield torch.device(name)
    except RuntimeError as error:
        if "out of memory" not in str(error).lower():
            raise
        raise BenchError(
            f"The GPU ({name}) ran out of memory. Lower --jobs, or the option batch or width, or use --device cpu."
        ) from error
    finally:
        torch.set_flush_denormal(False)
        if name != "cpu":
            getattr(torch, name).empty_cache()  # the worker stays warm, and others share its GPU


def has_bfloat16(device: torch.device, module: nn.Module) -> bool:
    """Whether the device runs this module in bfloat16 natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        # Autocast can hand cuDNN's recurrent layers float16, whose gradients underflow.
        recurrent = any(isinstance(part, nn.RNNBase) for part in module.modules())
        return not recurrent and torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
