"""The code that a run's cache keys were made from. Workers import it from here, and not from the disk.

So a file that is edited during the night changes no running study, and a cluster needs no copy of a plugin.
"""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType


@dataclass(frozen=True)
class Snapshot:
    """Modules that are no part of an installed library. It only grows. In a worker it is an import finder."""

    modules: dict[str, tuple[str, bytes]] = field(default_factory=dict)  # the file and the source of each
    versions: dict[str, str] = field(default_factory=dict)  # of the libraries that they use

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        file, source = self.modules[name]
        spec = importlib.util.spec_from_file_location(name, file, loader=_Loader(name, file, source))
        if spec and spec.submodule_search_locations is not None:
            # On another machine, the rest of an installed package is in another folder.
            here = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
            if installed := next(filter(None, here), None):
                spec.submodule_search_locations += installed.submodule_search_locations or ()
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, source: bytes) -> None:
        super().__init__(name, file)
        self.source = source

    def get_data(self, path: str) -> bytes:
        return self.source if path == self.path else super().get_data(path)

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.source, self.path, "exec", dont_inherit=True)
