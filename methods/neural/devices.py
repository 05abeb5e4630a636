"""Where a network runs, in which precision, and how it is kept repeatable there."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
import torch.utils.deterministic
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.hooks import RemovableHandle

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
        with _deterministic(name):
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


@contextmanager
def _deterministic(device: str) -> Iterator[None]:
    """Asks for deterministic kernels. One that has none, as in a plugin's backbone, still runs and warns."""
    settings: Any = torch.utils.deterministic
    with ExitStack() as undo:
        mode = torch.get_deterministic_debug_mode()
        undo.callback(torch.set_deterministic_debug_mode, mode)
        undo.callback(setattr, settings, "fill_uninitialized_memory", settings.fill_uninitialized_memory)
        torch.set_deterministic_debug_mode(mode or "warn")
        settings.fill_uninitialized_memory = False  # it costs a pass over each new tensor, and none is read unset
        if device == "cuda":
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            cudnn = torch.backends.cudnn.flags(enabled=True, benchmark=False, deterministic=True, allow_tf32=False)
            undo.enter_context(cudnn)
            undo.enter_context(sdpa_kernel(SDPBackend.MATH))  # the fused kernels' gradients vary from run to run
        yield


def seed_torch(rng: np.random.Generator, device: torch.device) -> None:
    seed = int(rng.integers(2**63))
    if device.type == "cpu":
        torch.default_generator.manual_seed(seed)  # to seed absent GPUs as well takes milliseconds
    else:
        torch.manual_seed(seed)


def has_bfloat16(device: torch.device, module: nn.Module) -> bool:
    """Whether the device runs this module in bfloat16 natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        # Autocast can hand cuDNN's recurrent layers float16, whose gradients underflow.
        recurrent = any(isinstance(part, nn.RNNBase) for part in module.modules())
        return not recurrent and torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # an older PyTorch does not say
    return device.type == "cpu" and bool(capabilities.get("avx512_bf16"))


def keep_contiguous(network: nn.Module) -> list[RemovableHandle]:
    """Give each layer contiguous inputs and gradients, whatever their layout was.

    On Apple's GPUs, batch norm, pooling and LSTMs crash or give wrong gradients on others, such as `channels_last`
    (pytorch/pytorch#175189 and #175190).
    """
    hooks = []
    for layer in network.modules():
        if next(layer.children(), None) is None:
            hooks.append(layer.register_forward_pre_hook(_contiguous_inputs))
            hooks.append(layer.register_forward_hook(_contiguous_gradient))
    return hooks


def _contiguous_inputs(layer: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(each.contiguous() if isinstance(each, Tensor) else each for each in inputs)


def _contiguous_gradient(layer: nn.Module, inputs: tuple[Any, ...], output: Any) -> None:
    first = output[0] if isinstance(output, tuple) else output
    if isinstance(first, Tensor) and first.requires_grad:
        first.register_hook(_contiguous)  # type: ignore[no-untyped-call]


def _contiguous(gradient: Tensor | None) -> Tensor | None:
    return None if gradient is None else gradient.contiguous()
