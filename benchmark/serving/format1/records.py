"""Reads a file of format 1 as plain records. Nothing that it names is imported."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from .. import objects


@dataclass(eq=False, repr=False)
class Old:
    """An object as format 1 stored it. `old["name"]` is an attribute after its migration, and `raw` has it before."""

    kind: str  # "module:Class"
    made_by: str  # "new" for a bare instance, "build" for a call, and "name" for the class or function itself
    migrate: Callable[[Any], Any]
    card: dict[str, Any]  # of the model that it belongs to
    arguments: list[Any] = field(default_factory=list)
    raw: Any = None
    items: list[Any] = field(default_factory=list)
    pairs: list[Any] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Old {self.kind}>"

    def __getitem__(self, name: str) -> Any:
        return self.migrate(self.raw[name])

    def migrated(self, *, without: tuple[str, ...] = ()) -> dict[str, Any]:
        return {name: self[name] for name in self.raw or {} if name not in without}

    def modules(self) -> dict[str, Old]:
        """Of a torch module: its children."""
        return {name: child for name, child in self._members("_modules") if child is not None}

    def weights(self) -> dict[str, Any]:
        """Of a torch module: its `state_dict`."""
        (passing,) = self.raw["_non_persistent_buffers_set"].arguments
        own = [*self._members("_parameters"), *self._members("_buffers")]
        weights = {name: tensor for name, tensor in own if tensor is not None and name not in passing}
        for prefix, child in self.modules().items():
            weights |= {f"{prefix}.{name}": tensor for name, tensor in child.weights().items()}
        return weights

    def _members(self, table: str) -> Iterator[tuple[str, Any]]:
        members = self.raw[table]
        yield from members.pairs if isinstance(members, Old) else members.items()


def stored_json(archive: zipfile.ZipFile, name: str) -> Any:
    return json.loads(_stored_array(archive, name).tobytes())


def _stored_array(archive: zipfile.ZipFile, name: str) -> Array:
    return np.asarray(np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False))


class Records:
    """Turns the file's description into plain values, arrays, tensors and `Old` records."""

    def __init__(self, archive: zipfile.ZipFile, migrate: Callable[[Any], Any]) -> None:
        self.archive, self.migrate = archive, migrate
        self.card = stored_json(archive, "card")
        self.made: dict[int, Any] = {}

    def value(self, node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if "same" in node:
            return self.made[node["same"]]
        self.made[node["id"]] = self._make(node)
        return self.made[node["id"]]

    def _make(self, node: dict[str, Any]) -> Any:
        match node:
            case {"list": items}:
                return [self.value(item) for item in items]
            case {"tuple": items}:
                return tuple(self.value(item) for item in items)
            case {"dict": pairs}:
                return {self.value(key): self.value(item) for key, item in pairs}
            case {"bytes": name}:
                return _stored_array(self.archive, name).tobytes()
            case {"bytearray": name}:
                return bytearray(_stored_array(self.archive, name).tobytes())
            case {"objects": items, "shape": shape}:
                return objects.object_array([self.value(item) for item in items], shape)
            case {"array": name}:
                return _stored_array(self.archive, name)
            case {"scalar": name}:
                return _stored_array(self.archive, name)[()]
            case {"ufunc": name}:
                return objects.ufunc(name)
            case {"path": text}:
                return Path(text)
            case {"torch_dtype": name}:
                return objects.torch_dtype(name)
            case {"tensor": name, "as": dtype, "learnt": learnt}:
                dtype = str(self.value(dtype)).removeprefix("torch.")
                return objects.tensor(_stored_array(self.archive, name), dtype, learnt)
            case {"name": kind}:
                return Old(kind, "name", self.migrate, self.card)
            case {"new": kind}:
                return self._filled(Old(kind, "new", self.migrate, self.card), node)
            case {"build": kind}:
                return self._filled(Old(kind, "build", self.migrate, self.card), node)
        raise ValueError("an unknown kind of entry")

    def _filled(self, old: Old, node: dict[str, Any]) -> Old:
        self.made[node["id"]] = old  # its state may refer back to it
        old.arguments = self.value(node["with"])
        old.raw = self.value(node["state"])
        old.items = self.value(node["items"])
        old.pairs = self.value(node["pairs"])
        return old
