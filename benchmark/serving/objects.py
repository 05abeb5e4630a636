"""What both formats do to make a plugin's objects again."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..arrays import Array


def fill(made: Any, state: Any, items: Iterable[Any], pairs: Iterable[Any]) -> None:
    """Give a bare instance its attributes and contents, as Python's `copy` protocol lays down."""
    if state is not None and hasattr(made, "__setstate__"):
        made.__setstate__(state)
    elif state is not None:
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        if attributes:
            vars(made).update(attributes)
        for name, value in slots.items():
            setattr(made, name, value)
    for item in items:
        made.append(item)
    for key, item in pairs:
        made[key] = item


def object_array(items: list[Any], shape: Iterable[int]) -> Array:
    return np.fromiter(items, object, len(items)).reshape(tuple(shape))


def ufunc(name: str) -> np.ufunc:
    found = getattr(np, name)
    if not isinstance(found, np.ufunc):
        raise ValueError(f"{name} is not one of NumPy's elementwise functions")
    return found


def torch_dtype(name: str) -> Any:
    import torch

    found = vars(torch).get(name)
    if not isinstance(found, torch.dtype):
        raise ValueError(f"{name} is not a type of tensor")
    return found


def tensor(values: Array, dtype: str, learnt: bool) -> Any:
    import torch

    plain = torch.from_numpy(values).to(torch_dtype(dtype))
    return torch.nn.Parameter(plain, requires_grad=False) if learnt else plain
