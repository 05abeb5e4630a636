"""Turns old records into today's parts. Parts are built by their names, so no method's module is imported here."""

from __future__ import annotations

import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np

from ...learning.parts import part_named
from ...learning.views import View
from .. import objects
from ..trust import ANY, CLASSES, CONTAINERS, Trust
from .estimators import old_stand_in
from .records import Old as Old
from .records import Records, stored_json

Step = Callable[[Old], Any]
_STEPS: dict[str, Step] = {}

# What format 1 called to make scikit-learn's and NumPy's compiled objects. Only a plugin's model still needs them.
BUILDERS = (
    *CONTAINERS,
    r"numpy\.random\.\w+:(__\w+_ctor|__pyx_unpickle_\w+)",
    r"sklearn\.(tree|neighbors|metrics|linear_model|_loss)\.\w+:(Tree|newObj|(__pyx_unpickle_)?Cy\w+)",
    r"sklearn\.linear_model\.\w+_fast:[A-Z]\w+",
)


def migrates(*kinds: str) -> Callable[[Step], Step]:
    """Register the function that makes today's object from a record of these old classes, each as "module:Class"."""

    def register(step: Step) -> Step:
        _STEPS.update(dict.fromkeys(kinds, step))
        return step

    return register


def same_as(kind: str, part: str) -> None:
    """The old class is now this part, and its attributes are the part's values."""
    migrates(kind)(lambda old: build(part, **old.migrated()))


def build(part: str, /, **values: Any) -> Any:
    return part_named(part).build(values)


class Migration:
    """Of one file."""

    def __init__(self, archive: zipfile.ZipFile, trust: Trust) -> None:
        self.archive, self.trust = archive, trust
        self.made: dict[Old, Any] = {}
        self.open_objects = 0  # a plugin's object may use any attribute of its estimators, so they get no stand-in

    def content(self) -> Any:
        return self.value(Records(self.archive, self.value).value(stored_json(self.archive, "content")))

    def value(self, raw: Any) -> Any:
        if type(raw) in (list, tuple):
            return type(raw)(self.value(item) for item in raw)
        if type(raw) is dict:
            return {self.value(key): self.value(item) for key, item in raw.items()}
        if isinstance(raw, np.ndarray) and raw.dtype == object:
            return objects.object_array([self.value(item) for item in raw.ravel()], raw.shape)
        if not isinstance(raw, Old):
            return raw
        if raw not in self.made:
            self.made[raw] = self._migrated(raw)
        return self.made[raw]

    def _migrated(self, old: Old) -> Any:
        if old.made_by == "name":
            return self.trust.find(old.kind, ANY + BUILDERS)
        if old.kind in _STEPS:
            return _STEPS[old.kind](old)
        if not self.open_objects and (plain := old_stand_in(old)):
            return plain
        self.open_objects += 1
        made = self._as_it_was(old)
        self.open_objects -= 1
        return made

    def _as_it_was(self, old: Old) -> Any:
        """A plugin's object, under its old name and with its old attributes."""
        arguments = self.value(old.arguments)
        if old.made_by == "new":
            kind = self.trust.find(old.kind, CLASSES)
            made = kind.__new__(kind, *arguments)
        else:
            made = Trust().find(old.kind, BUILDERS)(*arguments)
        self.made[old] = made  # its state may refer back to it
        objects.fill(made, self.value(old.raw), self.value(old.items), self.value(old.pairs))
        if isinstance(made, View):
            vars(made)["events"] = False
        return made
