"""A fitted model as JSON and plain arrays, and back, without pickle.

The description names classes, and never holds code. Only classes of trusted modules are looked up, they are made
without running their constructors, and the only functions that loading calls are those of `BUILDERS`.
"""

from __future__ import annotations

import copyreg
import importlib
import re
import sys
import types
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import BenchError
from ..learning.task import Task

# Patterns on "module:name".
CLASSES = (
    r"benchmark\.learning\.\w+:.+",
    r"benchmark_methods[\w.]*:.+",
    r"sklearn\.(?!utils|externals|datasets|conftest)[\w.]+:\w+|sklearn\.utils\._bunch:Bunch",
    r"xgboost\.sklearn:XGB\w+|xgboost\.core:Booster|lightgbm\.sklearn:LGBM\w+|lightgbm\.basic:Booster",
    r"torch\.nn\.modules\.\w+:\w+|transformers\.(activations|models\.\w+\.(modeling|configuration)_\w+):\w+",
    r"scipy\.sparse\._\w+:\w+_(matrix|array)",
    r"builtins:(bool|int|float|str|list|dict)|numpy:(bool|u?int\d+|float\d+)|numpy\.random[\w.]*:[A-Z]\w+",
)
FUNCTIONS = (
    r"torch\.nn\.functional:(relu|gelu|silu|elu|leaky_relu)|torch\._C\._nn:gelu|torch:(relu|tanh|sigmoid)",
    r"sklearn\.feature_selection\.\w+:(f_classif|f_regression|mutual_info_\w+)",
    r"numpy:(mean|median|std|sum|min|max|clip|nan_to_num)",
)
BUILDERS = (
    r"builtins:(set|frozenset|slice|range|complex)|collections:(OrderedDict|defaultdict|Counter|deque)",
    r"numpy:dtype|numpy\.random\._pickle:__\w+_ctor|numpy\.random\.bit_generator:__pyx_unpickle_\w+",
    r"sklearn\.tree\._tree:Tree|sklearn\._loss\._loss:(Cy|__pyx_unpickle_Cy)\w+|_loss:Cy\w+",
    r"sklearn\.(neighbors|metrics)\._\w+:newObj|torch:(Size|device)",
    r"sklearn\.linear_model\._sgd_fast:[A-Z]\w+",
)


class Encoder:
    """Describes objects in JSON's terms, and gathers their arrays."""

    def __init__(self, trusted: Sequence[str]) -> None:
        self.trusted = trusted
        self.arrays: dict[str, Array] = {}
        self.seen: dict[int, tuple[int, Any]] = {}  # holds each object, so that its id is not used again

    def encode(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if id(value) in self.seen:
            return {"same": self.seen[id(value)][0]}
        self.seen[id(value)] = (number := len(self.seen)), value
        return {"id": number, **self._describe(value)}

    def _describe(self, value: Any) -> dict[str, Any]:
        torch = sys.modules.get("torch")
        if type(value) in (list, tuple):
            return {type(value).__name__: [self.encode(item) for item in value]}
        if type(value) is dict:
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if type(value) in (bytes, bytearray):
            return {type(value).__name__: self._store(np.frombuffer(value, np.uint8))}
        if isinstance(value, np.ndarray) and value.dtype == object:
            return {"objects": [self.encode(item) for item in value.ravel()], "shape": value.shape}
        if isinstance(value, np.ndarray | np.generic):
            return {"array" if isinstance(value, np.ndarray) else "scalar": self._store(np.asarray(value))}
        if isinstance(value, np.ufunc):
            return {"ufunc": value.__name__}
        if isinstance(value, PurePath):
            return {"path": str(value)}
        if torch and isinstance(value, torch.dtype):
            return {"torch_dtype": str(value).removeprefix("torch.")}
        if torch and isinstance(value, torch.Tensor):
            plain = value.detach().cpu()
            stored = self._store((plain.float() if plain.dtype == torch.bfloat16 else plain).numpy())
            return {"tensor": stored, "as": self.encode(value.dtype), "learnt": isinstance(value, torch.nn.Parameter)}
        if isinstance(value, type | types.FunctionType | types.BuiltinFunctionType):
            return {"name": self._name(value, CLASSES + FUNCTIONS + BUILDERS)}
        if isinstance(value, Task):  # what it had for training alone
            value = replace(value, side=None, store=None)
        return self._reduced(value)

    def _reduced(self, value: Any) -> dict[str, Any]:
        try:
            reduced = value.__reduce_ex__(4)
        except TypeError as error:
            raise BenchError(f"The model cannot be saved: {error}.") from error
        if isinstance(reduced, str):  # it goes by its name, as NumPy's functions do
            return {"name": self._name(value, FUNCTIONS)}
        padded: list[Any] = [*reduced, None, None, None]
        maker, arguments, state, items, pairs = padded[:5]
        if maker is copyreg.__newobj__:  # type: ignore[attr-defined]
            made = {"new": self._name(arguments[0], CLASSES), "with": self.encode(list(arguments[1:]))}
        else:
            made = {"build": self._name(maker, BUILDERS), "with": self.encode(list(arguments))}
        parts = {"state": state, "items": list(items or ()), "pairs": [list(pair) for pair in pairs or ()]}
        return made | {name: self.encode(part) for name, part in parts.items()}

    def _name(self, value: Any, patterns: Sequence[str]) -> str:
        name = _name_of(value)
        if "<" in name or not _allowed(name, patterns, self.trusted):
            raise BenchError(
                f"The model cannot be saved: it holds {name}. A saved model may hold arrays, plain values, estimators,"
                " and instances of top-level classes from its plugin or from the packages that the plugin imports."
                " Keep what comes from SciPy, pandas or the standard library as arrays and plain values."
            )
        return name

    def _store(self, array: Array) -> str:
        self.arrays[name := str(len(self.arrays))] = array
        return name


class Decoder:
    """Rebuilds what `Encoder` described."""

    def __init__(self, arrays: Any, trusted: Sequence[str]) -> None:
        self.arrays, self.trusted = arrays, trusted
        self.made: dict[int, Any] = {}

    def decode(self, node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if "same" in node:
            return self.made[node["same"]]
        self.made[node["id"]] = self._make(node)
        return self.made[node["id"]]

    def _make(self, node: dict[str, Any]) -> Any:
        match node:
            case {"list": items} | {"tuple": items}:
                return (list if "list" in node else tuple)(map(self.decode, items))
            case {"dict": pairs}:
                return {self.decode(key): self.decode(item) for key, item in pairs}
            case {"bytes": name} | {"bytearray": name}:
                return (bytes if "bytes" in node else bytearray)(self.arrays[name].tobytes())
            case {"objects": items, "shape": shape}:
                return np.fromiter(map(self.decode, items), object, len(items)).reshape(shape)
            case {"array": name}:
                return self.arrays[name]
            case {"scalar": name}:
                return self.arrays[name][()]
            case {"ufunc": name} if isinstance(getattr(np, name), np.ufunc):
                return getattr(np, name)
            case {"path": text}:
                return Path(text)
            case {"torch_dtype": _} | {"tensor": _}:
                return self._torch(node)
            case {"name": name}:
                return self._find(name, CLASSES + FUNCTIONS + BUILDERS)
            case {"new": name, "with": arguments}:
                kind = self._find(name, CLASSES)
                return self._filled(kind.__new__(kind, *self.decode(arguments)), node)
            case {"build": name, "with": arguments}:
                return self._filled(self._find(name, BUILDERS, plugins=False)(*self.decode(arguments)), node)
        raise ValueError("an unknown kind of entry")

    def _torch(self, node: dict[str, Any]) -> Any:
        import torch

        if "tensor" in node:
            tensor = torch.from_numpy(self.arrays[node["tensor"]]).to(self.decode(node["as"]))
            return torch.nn.Parameter(tensor, requires_grad=False) if node["learnt"] else tensor
        if not isinstance(dtype := vars(torch).get(node["torch_dtype"]), torch.dtype):
            raise ValueError("an unknown type of tensor")
        return dtype

    def _filled(self, made: Any, node: dict[str, Any]) -> Any:
        self.made[node["id"]] = made  # its state may refer back to it
        state = self.decode(node["state"])
        if state is not None and hasattr(made, "__setstate__"):
            made.__setstate__(state)
        elif state is not None:
            own, slots = state if isinstance(state, tuple) else (state, {})
            if own:
                vars(made).update(own)
            for name, value in slots.items():
                setattr(made, name, value)
        for item in self.decode(node["items"]):
            made.append(item)
        for key, item in self.decode(node["pairs"]):
            made[key] = item
        return made

    def _find(self, name: str, patterns: Sequence[str], *, plugins: bool = True) -> Any:
        name = name.replace("benchmark.learning.views:Cut", "benchmark.learning.views:Windowing")
        module, _, path = name.partition(":")
        if _allowed(name, patterns, self.trusted if plugins else ()) and "__main__" not in module.split(".")[1:]:
            found: Any = importlib.import_module("sklearn._loss._loss" if module == "_loss" else module)
            for attribute in path.split("."):
                found = getattr(found, attribute)
            if _name_of(found) == name:  # defined there, and not merely imported there
                return found
        raise BenchError(f"The model refers to {name}, which is not trusted. If it is a plugin's, name that plugin.")


def _name_of(value: Any) -> str:
    built_in = isinstance(value, types.BuiltinFunctionType)
    return f"{value.__module__}:{value.__name__ if built_in else value.__qualname__}"


def _allowed(name: str, patterns: Sequence[str], trusted: Sequence[str]) -> bool:
    return re.split(r"[.:]", name)[0] in trusted or any(re.fullmatch(pattern, name) for pattern in patterns)
