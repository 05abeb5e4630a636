"""Files that make a second run free. Each is written atomically, and a damaged one reads as absent."""

from __future__ import annotations

import hashlib
import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

SMALL_FILE = 200_000  # bytes: hashing it again is as quick as looking it up
SETTLED = 2  # seconds: a younger file could be edited again without its time stamps changing


def digest(*parts: Any) -> str:
    """A key for arrays, bytes, and anything with a stable `repr`."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hashed.update(f"{part.dtype}{part.shape}".encode())
            hashed.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            hashed.update(part if isinstance(part, bytes) else repr(part).encode())
        hashed.update(b"\0")
    return hashed.hexdigest()[:32]


@dataclass(frozen=True)
class Cache:
    """A folder with one subfolder for each kind of entry."""

    root: Path

    def path(self, kind: str, name: str) -> Path:
        return self.root / kind / name

    def scratch(self, kind: str) -> Path:
        """A new name to write under, on the same file system as the entry that it will become."""
        (self.root / kind).mkdir(parents=True, exist_ok=True)
        return self.path(kind, f"{uuid.uuid4().hex}.partial")

    def read(self, kind: str, key: str) -> Any:
        """The stored value, or None."""
        try:
            checksum, _, content = self.path(kind, key).read_bytes().partition(b"\n")
        except FileNotFoundError:
            return None
        return json.loads(content) if checksum == digest(key, content).encode() else None

    def write(self, kind: str, key: str, value: Any) -> None:
        content, partial = json.dumps(value).encode(), self.scratch(kind)
        try:
            partial.write_bytes(digest(key, content).encode() + b"\n" + content)
            partial.replace(self.path(kind, key))
        finally:
            partial.unlink(missing_ok=True)

    def remember(self, key: str, compute: Callable[[], Any]) -> Any:
        """A small fact that is slow to find."""
        value = self.read("facts", key)
        if value is None:
            value = compute()
            self.write("facts", key, value)
        return value

    def checksum(self, path: Path) -> str:
        """A file's SHA-256. A large one is read again only when its size or time stamps have changed."""

        def read() -> str:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()

        stat = path.stat()
        if stat.st_size < SMALL_FILE or time.time() - stat.st_ctime < SETTLED:
            return read()
        return str(self.remember(digest(path.absolute(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns), read))
