"""Digests of code: a module's source, the local modules that it imports, and the versions of its libraries.

Imports are read from the source, so those inside functions count, and nothing is imported to find them.
"""

from __future__ import annotations

import ast
import functools
import importlib.metadata
import importlib.util
import io
import pickle
import site
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...cache import Cache, digest
from ...errors import BenchError
from ...registry import OWN_PACKAGES
from ..running.snapshot import Snapshot
from .canonical import CanonicalPickler

HARNESS = "benchmark"


@dataclass(frozen=True)
class Fingerprints:
    """Digests of one run's code. Each file is read once, and its workers import what was read."""

    cache: Cache
    snapshot: Snapshot = field(default_factory=Snapshot)
    known: dict[str, str] = field(default_factory=dict)
    parsed: dict[str, tuple[str, set[str]]] = field(default_factory=dict)

    @property
    def versions(self) -> dict[str, str]:
        """Of the libraries met so far."""
        return self.snapshot.versions

    def module(self, name: str) -> str:
        """A module, with all that it imports."""
        if name not in self.known:
            self.known[name] = digest(sorted(self._closure(name)))
        return self.known[name]

    def can_import(self, name: str) -> bool:
        """Whether a worker can: a module that was made in memory has no file."""
        return name in _locations(name)

    def file(self, name: str) -> str:
        """A module alone."""
        return self._parse(name)[0]

    def definition(self, value: Any) -> str:
        """A function or a class. Its module is read even if it is installed: a plugin's version says little."""
        return digest(self.pickled(value), self.module(value.__module__))

    def pickled(self, value: Any) -> str:
        """An object's content as a worker would get it, and the code of every module that it refers to."""
        buffer = io.BytesIO()
        pickler = CanonicalPickler(buffer)
        try:
            pickler.dump(value)
        except (TypeError, pickle.PicklingError) as error:
            raise BenchError(f"{value!r} cannot be sent to a worker: {error}. Make that object inside fit.") from error
        parts = {
            self._library(_top(name)) if _is_library(_top(name)) else self.module(module)
            for name in pickler.modules
            for module in _modules(name)
        }
        return digest(buffer.getvalue(), sorted(parts))

    def _closure(self, root: str) -> set[str]:
        waiting = _modules(root)
        seen, parts = set(waiting), set()
        while waiting:
            content, imports = self._parse(waiting.pop())
            parts.add(content)
            for dotted in imports:
                package = _top(dotted)
                if package != _top(root) and package == HARNESS:  # each job's key has the harness
                    continue
                if package != _top(root) and self._is_library(package):
                    parts.add(self._library(package))
                elif found := set(self._modules(dotted)) - seen:
                    waiting += found
                    seen |= found
        return parts

    def _parse(self, name: str) -> tuple[str, set[str]]:
        """A module's digest, and the dotted names that it imports."""
        if name not in self.parsed:
            where = _locations(name)[name]
            file = where / "__init__.py" if where.is_dir() else where
            source = file.read_bytes() if file.is_file() else b""
            content, imports = digest(source), []
            if file.suffix == ".py":
                imports = self.cache.remember(digest("imports", content, _own_digest()), lambda: _imports(source))
                if not self._is_library(_top(name)):
                    self.snapshot.modules[name] = (str(file), source)
            package = name.split(".") if where.is_dir() else name.split(".")[:-1]
            absolute = (
                ".".join([*package[: len(package) - level + 1], dotted]) if level else dotted
                for level, dotted in imports
            )
            self.parsed[name] = content, set(absolute)
        return self.parsed[name]

    def _library(self, package: str) -> str:
        installed = self._installed.get(package, {})
        self.versions.update(installed)
        return digest(package, installed)

    @functools.cached_property
    def _modules(self) -> Callable[[str], list[str]]:
        return functools.cache(_modules)

    @functools.cached_property
    def _is_library(self) -> Callable[[str], bool]:
        return functools.cache(_is_library)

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


def imported_packages(file: Path) -> set[str]:
    """The top-level packages that a file imports."""
    return {_top(dotted) for level, dotted in _imports(file.read_bytes()) if not level}


def _imports(source: bytes) -> list[tuple[int, str]]:
    """The level and dotted name of each import. `from a import b` gives "a.b", whether or not b is a module."""
    imports_by_call = b"import_module" in source

    def found(nodes: Iterable[ast.AST]) -> Iterator[tuple[int, str]]:
        for node in nodes:
            match node:
                case ast.expr() if not imports_by_call:  # most nodes lie within expressions
                    pass
                case ast.Import():
                    yield from ((0, alias.name) for alias in node.names)
                case ast.ImportFrom():
                    for alias in node.names:
                        yield node.level, ".".join(filter(None, [node.module, alias.name]))
                case ast.Call(
                    ast.Attribute(attr="import_module") | ast.Name("import_module"), [ast.Constant(str(name))]
                ):
                    yield 0, name
                case ast.If(ast.Name("TYPE_CHECKING")):
                    yield from found(node.orelse)
                case _:
                    yield from found(ast.iter_child_nodes(node))

    try:
        return list(found([ast.parse(source)]))
    except SyntaxError:  # the job that imports it will say where
        return []


def _top(dotted: str) -> str:
    return dotted.partition(".")[0]


def _modules(dotted: str) -> list[str]:
    """The modules that importing a name runs. wearbench's packages only gather their modules, and are left out."""
    found = list(_locations(dotted))
    return found[-1:] if _top(dotted) in OWN_PACKAGES else found


def _locations(dotted: str) -> dict[str, Path]:
    """The folder or file of each package and module along a dotted name, as far as there is one."""
    name, *inner = dotted.split(".")
    if (where := _origin(name)) is None:
        return {}
    found = {name: where}
    for part in inner:
        package, module = where / part, where / f"{part}.py"
        where = module if module.is_file() and not (package / "__init__.py").is_file() else package
        if not (part and where.exists()):
            break
        name = f"{name}.{part}"
        found[name] = where
    return found


def _origin(package: str) -> Path | None:
    """A top-level package's folder, or a top-level module's file. `__main__` travels by value, and has none."""
    if package in sys.stdlib_module_names or package in ("", "__main__"):
        return None
    if (module := sys.modules.get(package)) is not None:
        folders, file = vars(module).get("__path__"), vars(module).get("__file__")
    elif (spec := importlib.util.find_spec(package)) is not None:
        folders, file = spec.submodule_search_locations, spec.origin if spec.has_location else None
    else:
        return None
    where = next(iter(folders or ()), file)
    return Path(where) if where else None


def _is_library(package: str) -> bool:
    origin = _origin(package)
    return origin is not None and any(origin.is_relative_to(folder) for folder in _library_folders())


@functools.cache
def _library_folders() -> tuple[Path, ...]:
    named = (folder for folder in sys.path if Path(folder).name in ("site-packages", "dist-packages"))
    return tuple(map(Path, dict.fromkeys([*site.getsitepackages(), site.getusersitepackages(), *named])))


@functools.cache
def _own_digest() -> str:
    return digest(Path(__file__).read_bytes())
