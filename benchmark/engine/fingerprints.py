"""Digests of code: a module's source, the local modules that it imports, and the versions of its libraries.

Imports are read from the source, so those inside functions count, and nothing is imported to find them.
"""

from __future__ import annotations

import ast
import functools
import importlib.metadata
import importlib.util
import io
import site
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle

from .cache import Cache, digest

HARNESS = "benchmark"


@dataclass(frozen=True)
class Fingerprints:
    """Digests of code as it is on disk during one run."""

    cache: Cache
    versions: dict[str, str] = field(default_factory=dict)  # of the libraries met so far
    known: dict[str, str] = field(default_factory=dict)

    def module(self, name: str) -> str:
        if name not in self.known:
            self.known[name] = digest(sorted(self._closure(name)))
        return self.known[name]

    def pickled(self, value: Any) -> str:
        """For an object made in Python: its content, and the code of every module that it refers to."""
        buffer = io.BytesIO()
        pickler = _ModuleRecorder(buffer)
        pickler.dump(value)
        packages = {name.partition(".")[0] for name in pickler.modules}
        libraries = sorted(self._library(name) for name in packages if self._is_library(name))
        local = (name for name in pickler.modules if not self._is_library(name.partition(".")[0]))
        return digest(buffer.getvalue(), libraries, sorted(map(self.module, local)))

    def _closure(self, root: str) -> set[str]:
        own = root.partition(".")[0]
        file = getattr(sys.modules.get(root), "__file__", None)
        waiting = [Path(file)] if file and own not in sys.stdlib_module_names and Path(file).is_file() else []
        seen, parts = set(waiting), set()
        while waiting:
            path = waiting.pop()
            source = path.read_bytes()
            parts.add(digest(source))
            for level, dotted in _imports(source) if path.suffix == ".py" else ():
                package, *inner = dotted.split(".")
                if level:
                    found = _files(path.parents[level - 1], [package, *inner])
                elif package in sys.stdlib_module_names or package == HARNESS:  # each job's key has the harness
                    continue
                elif package != own and self._is_library(package):
                    parts.add(self._library(package))
                    continue
                else:
                    found = _local_files(package, inner)
                waiting += found - seen
                seen |= found
        return parts

    def _is_library(self, package: str) -> bool:
        origin = _origin(package)
        return origin is not None and any(origin.is_relative_to(folder) for folder in _library_folders())

    def _library(self, package: str) -> str:
        installed = self._installed.get(package, {})
        self.versions.update(installed)
        return digest(package, installed)

    @functools.cached_property
    def _installed(self) -> dict[str, dict[str, str]]:
        """The distributions behind each package, with their versions. Slow to find, so kept until one is installed."""

        def find() -> dict[str, dict[str, str]]:
            version = functools.cache(importlib.metadata.version)
            owners = importlib.metadata.packages_distributions()
            return {package: {name: version(name) for name in sorted(names)} for package, names in owners.items()}

        listing = [sorted(path.name for path in folder.glob("*-info")) for folder in _library_folders()]
        installed: dict[str, dict[str, str]] = self.cache.remember(digest("installed", listing), find)
        return installed


class _ModuleRecorder(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles as usual, and notes where each class, function and module comes from."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        name = value.__name__ if isinstance(value, type(sys)) else getattr(value, "__module__", None)
        if isinstance(name, str):
            self.modules.add(name)
        return super().reducer_override(value)


@functools.cache
def _library_folders() -> tuple[Path, ...]:
    return tuple(map(Path, [*site.getsitepackages(), site.getusersitepackages()]))


@functools.lru_cache(maxsize=1024)
def _imports(source: bytes) -> tuple[tuple[int, str], ...]:
    """The level and dotted name of each import. `from a import b` gives "a.b", whether or not b is a module."""

    def found() -> Iterator[tuple[int, str]]:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from ((0, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((node.level, ".".join(filter(None, [node.module, alias.name]))) for alias in node.names)

    return tuple(found())


def imported_packages(file: Path) -> set[str]:
    """The top-level packages that a file imports."""
    return {dotted.partition(".")[0] for level, dotted in _imports(file.read_bytes()) if not level}


def _origin(package: str) -> Path | None:
    """A top-level package's folder, or a top-level module's file."""
    try:
        spec = importlib.util.find_spec(package)
    except ValueError:  # a module that was run, not imported
        return None
    if spec is None:
        return None
    where = next(iter(spec.submodule_search_locations or ()), spec.origin if spec.has_location else None)
    return Path(where) if where else None


def _local_files(package: str, inner: list[str]) -> set[Path]:
    origin = _origin(package)
    if origin is None:
        return set()
    return _files(origin, inner) if origin.is_dir() else {origin}


def _files(folder: Path, names: list[str]) -> set[Path]:
    """The innermost module that a dotted name reaches, from this package."""
    for name in names:
        if not (folder / name).is_dir():
            if (folder / f"{name}.py").is_file():
                return {folder / f"{name}.py"}
            break
        folder /= name
    return {folder / "__init__.py"} if (folder / "__init__.py").is_file() else set()
