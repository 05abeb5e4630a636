"""Parts: how a fitted class gives and takes its values under a stable name, so that a model can be saved.

A model's file holds the names of parts and of their values, and no class's. So a class may be renamed or moved. A
value's name may not change, and a value that is added later needs a default.
"""

from __future__ import annotations

import dataclasses
import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from .. import registry
from ..errors import BenchError

Class = TypeVar("Class", bound=type)


@dataclass(frozen=True)
class SavedClass:
    """A class that can be saved. See `part`."""

    name: str
    kind: Any
    keeps: tuple[str, ...]
    drops: tuple[str, ...]

    def values_of(self, fitted: Any) -> dict[str, Any]:
        if hasattr(self.kind, "to_part"):
            return dict(fitted.to_part())
        if self.keeps:
            return {name: getattr(fitted, name) for name in self.keeps if hasattr(fitted, name)}
        names = [field.name for field in dataclasses.fields(self.kind) if field.init]
        return {name: getattr(fitted, name) for name in names if name not in self.drops}

    def build(self, values: Mapping[str, Any]) -> Any:
        if hasattr(self.kind, "from_part"):
            return self.kind.from_part(**values)
        if not self.keeps:
            return self.kind(**values)
        fitted = self.kind.__new__(self.kind)
        vars(fitted).update(values)
        return fitted


_BY_NAME: dict[str, SavedClass] = {}
_BY_CLASS: dict[type, SavedClass] = {}


def part(name: str, *, keeps: Sequence[str] = (), drops: Sequence[str] = ()) -> Callable[[Class], Class]:
    """Let a fitted class be saved under `name`. It says which values make it up in one of three ways:

    - A dataclass needs no more. Its fields are saved, except `drops`, and it is made again by its constructor.
    - `keeps` names the attributes to save. They are set on a bare instance, and the constructor is not run.
    - `to_part(self)` returns a dictionary, and the class method `from_part(cls, **values)` takes it back.

    A value is None, a number, text, bytes, a path, an array, a tensor, another part, a fitted estimator, or a list,
    tuple or dictionary of these. A subclass is not a part until it has a name of its own.
    """

    def register(kind: Class) -> Class:
        if not (keeps or dataclasses.is_dataclass(kind) or hasattr(kind, "to_part")):
            raise TypeError(f"{kind.__name__} must be a dataclass, or have keeps=, or have to_part and from_part.")
        taken = _BY_NAME.get(name)
        if taken and taken.kind.__qualname__ != kind.__qualname__:
            raise BenchError(f'{taken.kind.__qualname__} and {kind.__qualname__} are both the part "{name}".')
        _BY_NAME[name] = _BY_CLASS[kind] = SavedClass(name, kind, tuple(keeps), tuple(drops))
        return kind

    return register


def part_of(fitted: Any) -> SavedClass | None:
    return _BY_CLASS.get(type(fitted))


def dropped_by(kind: type) -> set[str]:
    """The fields that a class's ancestors do not save."""
    return {name for ancestor in kind.__mro__ if ancestor in _BY_CLASS for name in _BY_CLASS[ancestor].drops}


def part_named(name: str, last_seen: str = "") -> SavedClass:
    """Imports as little as it can: the module where the part was `last_seen`, and only if it has moved, the others."""
    modules = _modules(last_seen)
    while name not in _BY_NAME:
        module = next(modules, None)
        if module is None:
            raise BenchError(f'The model has a part "{name}", which is unknown here. Upgrade wearbench or its plugin.')
        importlib.import_module(module)
    return _BY_NAME[name]


def _modules(first: str) -> Iterator[str]:
    """The modules that may hold parts: the harness's own, and those of the packages that have registered a method."""
    of_methods = {entry.function.__module__.partition(".")[0] for entry in registry.methods.entries.values()}
    packages = ["benchmark.learning", *sorted(of_methods - {"__main__"}), "benchmark.serving"]
    for package in packages:
        if first.startswith(f"{package}."):
            yield from _modules_under(package, towards=first)
    for package in packages:
        yield from _modules_under(package)


def _modules_under(package: str, towards: str | None = None) -> Iterator[str]:
    """All of them, or only those on the way to one."""
    folders = getattr(importlib.import_module(package), "__path__", [])
    for found in pkgutil.iter_modules(folders, f"{package}."):
        is_wanted = towards is None or f"{towards}.".startswith(f"{found.name}.")
        if is_wanted and not found.name.endswith(".__main__"):
            yield found.name
            yield from _modules_under(found.name, towards)
