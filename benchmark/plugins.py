"""Finds plugins: installed ones through their entry points, and files by their path."""

import contextlib
import functools
import importlib.metadata
import itertools
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from .errors import BenchError
from .registry import FILE_PREFIX, REGISTRIES, NameClash

GROUP = "benchmark.plugins"

# Of each plugin file's folder: whether it was put on the path here, and the modules that were imported before.
_folders: dict[Path, tuple[bool, frozenset[str]]] = {}


@functools.cache
def load_installed() -> None:
    """Import every installed plugin, wearbench's own first. A broken one is reported, and the others still load."""
    points = importlib.metadata.entry_points(group=GROUP)
    for point in sorted(points, key=lambda point: (not point.name.startswith("wearbench-"), point.name)):
        undo = _undo_point()
        try:
            point.load()
        except NameClash:
            raise
        except (Exception, SystemExit) as error:
            undo()
            package = f" of the package {point.dist.name}" if point.dist else ""
            print(f'The plugin "{point.name}"{package} is broken, and was left out: {error!r}', file=sys.stderr)


@contextlib.contextmanager
def using(files: Sequence[Path]) -> Iterator[None]:
    """Have the installed plugins, and these files as they are now. What the files register is dropped afterwards."""
    load_installed()
    undo = _undo_point()
    try:
        if files:
            _forget_files()
        for file in files:
            _load_file(file)
        yield
    finally:
        if files:
            undo()


def load_plugins(files: Iterable[str | Path] | None) -> None:
    """Have the installed plugins and these files from now on."""
    load_installed()
    for file in files or ():
        _load_file(Path(file))


def _load_file(path: Path) -> None:
    """Run a plugin file, in place of any earlier version of it."""
    path = path.expanduser().resolve()
    if not path.is_file():
        raise BenchError(f"{path}: no such plugin file.")
    for registry in REGISTRIES:
        for name in [name for name, entry in registry.entries.items() if entry.source == str(path)]:
            registry.remove(name)
    _folders.setdefault(path.parent, (str(path.parent) not in sys.path, frozenset(sys.modules)))
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that a plugin named after a library does not hide it
    importlib.invalidate_caches()
    module = types.ModuleType(_module_name(path))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # No bytecode files, for it or what it imports: they can miss an edit that is made within the same second.
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BenchError:
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise BenchError(f"{where}: the plugin failed to load. {type(error).__name__}: {error}") from error
    finally:
        sys.dont_write_bytecode = usual


def _module_name(path: Path) -> str:
    """By the file's name alone, so that a saved model finds it in any folder, unless another file has that name."""
    names = (FILE_PREFIX + path.stem.replace(".", "_") + "_" * extra for extra in itertools.count())
    in_use = {entry.function.__module__ for registry in REGISTRIES for entry in registry.entries.values()}
    return next(name for name in names if name not in in_use)


def _undo_point() -> Callable[[], None]:
    """A function that puts the registries back as they are now."""
    saved = [(held, dict(held)) for registry in REGISTRIES for held in (registry.entries, registry.hidden)]

    def undo() -> None:
        for held, before in saved:
            held.clear()
            held.update(before)

    return undo


def _forget_files() -> None:
    """Drop the modules that earlier plugin files imported from beside them, so that they are read again."""
    in_use = {Path(entry.source).parent for registry in REGISTRIES for entry in registry.entries.values()}
    for folder in _folders.keys() - in_use:
        added, before = _folders.pop(folder)
        beside = {name for name in sys.modules.keys() - before if "." not in name and _lies_in(folder, name)}
        for name in [name for name in sys.modules if name.partition(".")[0] in beside]:
            del sys.modules[name]
        if added and str(folder) in sys.path:
            sys.path.remove(str(folder))


def _lies_in(folder: Path, module: str) -> bool:
    """Whether an imported module's file, or a package's folder, is directly in this folder."""
    attributes = getattr(sys.modules[module], "__dict__", {})  # not getattr, which a lazy module answers by importing
    place = next(iter(attributes.get("__path__", ())), attributes.get("__file__"))
    return place is not None and Path(place).parent == folder
