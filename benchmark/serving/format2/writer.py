"""Writes a fitted model as a tree of named parts, with its arrays and files beside it."""

from __future__ import annotations

import copyreg
import io
import json
import math
import re
import sys
import types
import zipfile
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import safetensors.numpy

from ...arrays import Array
from ...errors import BenchError
from ...learning.parts import dropped_by, part_of
from ..estimators.choice import stand_in
from ..trust import ANY, CLASSES, CONTAINERS, FUNCTIONS, Trust
from . import ARRAYS, CARD, MODEL, skops_files

Node = dict[str, Any]


def write(card: Mapping[str, Any], content: Mapping[str, Any], trust: Trust) -> bytes:
    writer = _Writer(trust)
    tree = {name: writer.node(value, name) for name, value in content.items()}
    members = {
        CARD: json.dumps(card, indent=1).encode(),
        MODEL: json.dumps(tree).encode(),
        ARRAYS: safetensors.numpy.save(writer.arrays),
        **writer.files,
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


class _Writer:
    """`path` is where a value lies in the model, such as `model.learner.weights`. It names the value's array."""

    def __init__(self, trust: Trust) -> None:
        self.trust = trust
        self.arrays: dict[str, Array] = {}
        self.files: dict[str, bytes] = {}
        self.seen: dict[int, tuple[Any, int, Node]] = {}  # holds each object, so that its id is not used again
        self.open_objects = 0  # a plugin's object may use any attribute of its estimators, so they get no stand-in

    def node(self, value: Any, path: str) -> Any:
        if type(value) is float and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is list:
            return self._items(value, path)
        if type(value) is tuple:
            return {"tuple": self._items(value, path)}
        if type(value) is dict and all(type(key) is str for key in value):
            return {"dict": self._values(value, path)}
        if type(value) is dict:
            return {"pairs": self._items([list(pair) for pair in value.items()], path)}
        if id(value) in self.seen:
            _, number, first = self.seen[id(value)]
            first["id"] = number
            return {"same": number}
        node: Node = {}
        self.seen[id(value)] = (value, len(self.seen), node)
        node.update(self._describe(value, path))
        return node

    def _items(self, values: Any, path: str) -> list[Any]:
        return [self.node(value, f"{path}.{index}") for index, value in enumerate(values)]

    def _values(self, values: Mapping[str, Any], path: str) -> Node:
        return {name: self.node(value, f"{path}.{name}") for name, value in values.items()}

    def _describe(self, value: Any, path: str) -> Node:
        if not self.open_objects:
            value = stand_in(value) or value
        if part := part_of(value):
            values = self._values(part.values_of(value), path)
            return {"part": part.name, "last_seen": part.kind.__module__, "values": values}
        if isinstance(value, np.generic):
            return {"scalar": self._array(np.asarray(value), path)}
        if isinstance(value, np.ndarray):
            return self._array(value, path)
        if type(value) in (bytes, bytearray):
            return {type(value).__name__: self._file(bytes(value), path)}
        if isinstance(value, PurePath):
            return {"path": str(value)}
        torch = sys.modules.get("torch")
        if torch and isinstance(value, torch.Tensor):
            return self._tensor(torch, value, path)
        if torch and isinstance(value, torch.dtype):
            return {"torch_dtype": str(value).removeprefix("torch.")}
        return self._foreign(value, path)

    def _array(self, array: Array, path: str) -> Node:
        if array.dtype.kind in "biuf":
            name = _unused(path, self.arrays)
            self.arrays[name] = np.array(array, order="C")
            return {"array": name}
        if array.dtype.kind == "U":
            return {"texts": array.ravel().tolist(), "shape": array.shape}
        if array.dtype.kind == "O":
            return {"objects": self._items(array.ravel(), path), "shape": array.shape}
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        return {"npy": self._file(buffer.getvalue(), f"{path}.npy")}

    def _tensor(self, torch: Any, tensor: Any, path: str) -> Node:
        plain = tensor.detach().cpu()
        if plain.dtype == torch.bfloat16:  # which NumPy lacks
            plain = plain.float()
        return {
            "tensor": self._array(plain.numpy(), path),
            "dtype": str(tensor.dtype).removeprefix("torch."),
            "learnt": isinstance(tensor, torch.nn.Parameter),
        }

    def _file(self, data: bytes, path: str) -> str:
        name = _unused("files/" + re.sub(r"[^\w.-]", "_", path, flags=re.ASCII), self.files)
        self.files[name] = data
        return name

    def _foreign(self, value: Any, path: str) -> Node:
        """What only a plugin's model holds."""
        if isinstance(value, np.ufunc):
            return {"ufunc": value.__name__}
        if isinstance(value, type | types.FunctionType | types.BuiltinFunctionType):
            return {"name": self.trust.name(value, ANY)}
        if skops_files.suits(value):
            return {"skops": self._file(skops_files.dump(value, self.trust), f"{path}.skops")}
        self.open_objects += 1
        node = self._object(value, path)
        self.open_objects -= 1
        return node

    def _object(self, value: Any, path: str) -> Node:
        try:
            reduced = value.__reduce_ex__(4)
        except TypeError as error:
            raise BenchError(f"The model cannot be saved: {error}.") from error
        if isinstance(reduced, str):  # it goes by its name, as NumPy's functions do
            return {"name": self.trust.name(value, FUNCTIONS)}
        padded: list[Any] = [*reduced, None, None, None]
        maker, arguments, state, items, pairs = padded[:5]
        if maker is copyreg.__newobj__:  # type: ignore[attr-defined]
            kind, *arguments = arguments
            node = {"object": self.trust.name(kind, CLASSES)}
        else:
            node = {"container": Trust().name(maker, CONTAINERS)}
        if isinstance(state, dict):  # a plugin's subclass of a part leaves out what that part does
            state = {name: each for name, each in state.items() if name not in dropped_by(type(value))}
        contents = {"with": list(arguments), "state": state, "items": list(items or ()), "entries": list(pairs or ())}
        return node | {name: self.node(content, path) for name, content in contents.items()}


def _unused(name: str, taken: Mapping[str, Any]) -> str:
    return f"{len(taken)}.{name}" if name in taken else name
