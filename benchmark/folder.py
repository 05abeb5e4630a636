"""Replace the outputs in a folder, so that it never holds a mix of two runs and no other file is lost.

New files are written aside first. One rename then commits them, and only after it are the old ones removed and the
new ones moved in. Whoever next opens the folder finishes a replacement that was cut short.
"""

import contextlib
import itertools
import json
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock

from .errors import BenchError

MANIFEST = "run.json"  # lists the run's files under "outputs"; the first to go and the last to arrive
STATE = ".wearbench"  # holds the lock, and the files on their way in


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def publish(folder: Path, write: Callable[[Path], None]) -> list[Path]:
    """Have `write` fill an empty folder, MANIFEST included, and put its files in place of the last run's."""
    draft = folder / STATE / "draft"
    with _locked(folder):
        _finish(folder)
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir()
            write(draft)
            names = files_in(draft)
            for name in names:
                with (draft / name).open("rb+") as file:
                    os.fsync(file.fileno())  # a full disk may show only now
                (folder / name).parent.mkdir(exist_ok=True)
            ours = _outputs(folder / MANIFEST)
            for name in set(names) - set(ours):
                _set_aside(folder / name)
            draft.rename(draft.with_name("ready"))
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _finish(folder)
    return [folder / name for name in names]


def check_writable(folder: Path) -> None:
    """Refuse a folder that can't take results. It is worth knowing before any training."""
    with _locked(folder):
        pass


@contextlib.contextmanager
def settled(folder: Path) -> Iterator[None]:
    """Hold a folder still while it is read. One that is read-only is read as it is."""
    if os.access(folder / STATE, os.W_OK):
        with _locked(folder):
            _finish(folder)
            yield
    else:
        yield


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    state = folder / STATE
    try:
        state.mkdir(parents=True, exist_ok=True)
        with FileLock(state / "lock"):
            if not (state / ".gitignore").exists():
                (state / ".gitignore").write_text("*\n", encoding="utf-8")
            yield
    except OSError as error:
        raise BenchError(
            f"Cannot write the results to {folder}: {error.strerror or error}. Mend that, or choose another --out."
        ) from error


def _finish(folder: Path) -> None:
    """Move committed files in. Each step can be repeated, so this may be killed anywhere."""
    ready, old = folder / STATE / "ready", folder / STATE / "old.json"
    if (ready / MANIFEST).exists():
        if (folder / MANIFEST).exists():
            (folder / MANIFEST).replace(old)
        for name in _outputs(old):
            if (folder / name).is_file():
                (folder / name).unlink()
        old.unlink(missing_ok=True)
        for name in sorted(files_in(ready), key=lambda name: name == MANIFEST):
            (folder / name).parent.mkdir(exist_ok=True)
            (ready / name).replace(folder / name)
    shutil.rmtree(ready, ignore_errors=True)


def _outputs(manifest: Path) -> list[str]:
    """The files that a run wrote; none if the manifest is missing, damaged or another program's."""
    try:
        record = json.loads(manifest.read_bytes())
        names = record["outputs"] if "format" in record else []
        return [name for name in names if not Path(name).anchor and ".." not in Path(name).parts]
    except (FileNotFoundError, IsADirectoryError, ValueError, KeyError, TypeError):
        return []


def _set_aside(path: Path) -> None:
    """Keep someone else's file that has the name of an output, as NAME.kept-1.EXT."""
    if os.path.lexists(path):
        names = (path.with_suffix(f".kept-{number}{path.suffix}") for number in itertools.count(1))
        path.rename(next(name for name in names if not os.path.lexists(name)))
