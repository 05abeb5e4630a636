"""Makes a fitted model again from its tree of named parts."""

from __future__ import annotations

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ...learning.parts import part_named
from .. import objects
from ..trust import ANY, CLASSES, CONTAINERS, Trust
from . import ARRAYS, MODEL, skops_files


def read(archive: zipfile.ZipFile, trust: Trust) -> dict[str, Any]:
    return _Reader(archive, trust).values(json.loads(archive.read(MODEL)))


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, trust: Trust) -> None:
        self.archive, self.trust = archive, trust
        self.arrays = safetensors.numpy.load(archive.read(ARRAYS))
        self.shared: dict[int, Any] = {}  # what the model holds in several places

    def values(self, nodes: dict[str, Any]) -> dict[str, Any]:
        return {name: self.value(node) for name, node in nodes.items()}

    def value(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.value(item) for item in node]
        if not isinstance(node, dict):
            return node
        return self._remember(node, self._make(node))

    def _remember(self, node: dict[str, Any], made: Any) -> Any:
        if "id" in node:
            self.shared[node["id"]] = made
        return made

    def _make(self, node: dict[str, Any]) -> Any:
        match node:
            case {"same": number}:
                return self.shared[number]
            case {"part": name, "values": values}:
                return part_named(name, node.get("last_seen", "")).build(self.values(values))
            case {"float": text}:
                return float(text)
            case {"tuple": items}:
                return tuple(self.value(items))
            case {"dict": values}:
                return self.values(values)
            case {"pairs": pairs}:
                return dict(self.value(pairs))
            case {"array": name}:
                return self.arrays[name]
            case {"scalar": array}:
                return self.value(array)[()]
            case {"texts": texts, "shape": shape}:
                return np.array(texts, dtype=str).reshape(shape)
            case {"objects": items, "shape": shape}:
                return objects.object_array(self.value(items), shape)
            case {"npy": name}:
                return np.load(io.BytesIO(self.archive.read(name)), allow_pickle=False)
            case {"bytes": name}:
                return self.archive.read(name)
            case {"bytearray": name}:
                return bytearray(self.archive.read(name))
            case {"path": text}:
                return Path(text)
            case {"tensor": array, "dtype": dtype, "learnt": learnt}:
                return objects.tensor(self.value(array), dtype, learnt)
        return self._foreign(node)

    def _foreign(self, node: dict[str, Any]) -> Any:
        match node:
            case {"torch_dtype": name}:
                return objects.torch_dtype(name)
            case {"ufunc": name}:
                return objects.ufunc(name)
            case {"name": name}:
                return self.trust.find(name, ANY)
            case {"skops": name}:
                return skops_files.load(self.archive.read(name), self.trust)
            case {"object": name, "with": arguments}:
                kind = self.trust.find(name, CLASSES)
                return self._filled(kind.__new__(kind, *self.value(arguments)), node)
            case {"container": name, "with": arguments}:
                return self._filled(Trust().find(name, CONTAINERS)(*self.value(arguments)), node)
        raise ValueError("an unknown kind of entry")

    def _filled(self, made: Any, node: dict[str, Any]) -> Any:
        self._remember(node, made)  # its state may refer back to it
        objects.fill(made, self.value(node["state"]), self.value(node["items"]), self.value(node["entries"]))
        return made
