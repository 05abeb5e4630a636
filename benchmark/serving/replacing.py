"""Writes a file so that a full disk or a kill leaves the previous one whole."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..errors import BenchError


def check_writable(path: Path) -> None:
    """Refuse a place that cannot take the file. It is worth knowing before any work."""
    if path.is_dir():
        raise BenchError(f"{path} is a folder. Give --out the name of a file.")
    if not _is_device(path):
        with _draft_of(path) as draft:
            draft.write_bytes(b"?")


def replace_file(path: Path, content: bytes) -> None:
    if _is_device(path):
        with _explained(path):
            path.write_bytes(content)
        return
    with _draft_of(path) as draft:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # a full disk may show only now
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path.resolve())


def _is_device(path: Path) -> bool:
    """Such as a pipe, which is written to and never replaced."""
    return path.exists() and not path.is_file()


@contextlib.contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """A name on the same disk, which goes when this ends."""
    with _explained(path):
        folder = path.resolve().parent
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
            yield Path(scratch) / "draft"


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kept = " The previous file is as it was." if path.is_file() else ""
        raise BenchError(
            f"Cannot write {path}: {error.strerror or error}.{kept} Mend that, or choose another --out."
        ) from error
