"""Finds plugins: installed ones through their entry points, and files by their path."""

import functools
import importlib.metadata
import sys
import traceback
import types
from pathlib import Path

from .errors import BenchError
from .registry import REGISTRIES

GROUP = "benchmark.plugins"
_PREFIX = "bench_plugin_"


@functools.cache
def load_installed() -> None:
    """Import every installed plugin, wearbench's own first. A broken one is reported, and the others still load."""
    points = importlib.metadata.entry_points(group=GROUP)
    for point in sorted(points, key=lambda point: (not point.name.startswith("wearbench-"), point.name)):
        try:
            point.load()
        except BenchError:
            raise
        except Exception as error:
            print(f'The installed plugin "{point.name}" is broken, and was left out: {error!r}', file=sys.stderr)


def load_file(path: Path) -> None:
    """Run a plugin file, in place of any earlier version of it."""
    path = path.resolve()
    if not path.is_file():
        raise BenchError(f"{path}: no such plugin file.")
    for registry in REGISTRIES:
        for name in [name for name, entry in registry.entries.items() if entry.source == str(path)]:
            del registry.entries[name]
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that a plugin named after a library does not hide it
    module = types.ModuleType(_PREFIX + path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        # Compiled from the source each time: a bytecode file can miss an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BenchError:
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise BenchError(f"{where}: the plugin failed to load. {type(error).__name__}: {error}") from error


def loaded_files() -> tuple[Path, ...]:
    """The plugin files that this process has run, for its workers to run too."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(_PREFIX)]
    return tuple(Path(module.__file__ or "") for module in modules)
