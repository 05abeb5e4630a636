"""Keeps imports off a call's clock. A library takes seconds to import, and only a worker's first job would pay."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


@contextlib.contextmanager
def running_outside_imports(set_clock: Callable[[bool], None]) -> Iterator[None]:
    """Start the clock, and stop it for as long as this thread loads a module."""
    finder = _Finder(set_clock)
    set_clock(True)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        finder.is_watching = False
        sys.meta_path.remove(finder)


class _Finder:
    """Finds nothing itself. It hands on what the other finders find, with a loader that stops the clock."""

    def __init__(self, set_clock: Callable[[bool], None]) -> None:
        self.set_clock = set_clock
        self.thread = threading.get_ident()
        self.is_watching = True

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not self._is_on_the_clock():
            return None
        with self.paused():
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in sys.meta_path)), None)
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader, self)
        return spec

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        if not self._is_on_the_clock():
            yield
            return
        self.is_watching = False
        self.set_clock(False)
        try:
            yield
        finally:
            self.is_watching = True
            self.set_clock(True)

    def _is_on_the_clock(self) -> bool:
        return self.is_watching and threading.get_ident() == self.thread


class _Loader(Loader):
    """Stands in for a module's loader until the module runs, which then finds its own."""

    def __init__(self, loader: Loader, finder: _Finder) -> None:
        self.loader = loader
        self.finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        with self.finder.paused():
            return self.loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self.loader
        with self.finder.paused():
            self.loader.exec_module(module)
