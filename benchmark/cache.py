"""Files that make a second run free. Each is written atomically, and a damaged one reads as absent."""

from __future__ import annotations

import atexit
import contextlib
import errno
import functools
import hashlib
import json
import os
import platform
import re
import shutil
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .errors import BenchError

SMALL_FILE = 200_000  # bytes: hashing it again is as quick as looking it up
SETTLED = 2  # seconds: a younger file could be edited again without its time stamps changing
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
PARTIAL = re.compile(r"(?P<host>[0-9a-f]+)-(?P<pid>\d+)-[0-9a-f]+\.partial")
ABANDONED = 7 * 86400  # seconds, after which another machine's partial file is taken for a dead run's


def digest(*parts: Any) -> str:
    """A key for arrays, bytes, and anything with a stable `repr`."""
    return digest_of(parts)


def digest_of(parts: Iterable[Any]) -> str:
    """The same, for parts that are made one at a time."""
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
    """A folder with one subfolder for each kind of entry.

    One that is read-only serves what it has. New entries then go to a temporary folder, which ends with the process.
    """

    root: Path

    def path(self, kind: str, name: str) -> Path:
        """Where an entry is, or else where it would be written."""
        written, found = self.writable / kind / name, self.root / kind / name
        return found if written != found and found.exists() and not written.exists() else written

    @property
    def writable(self) -> Path:
        return _writable(self.root)

    def scratch(self, kind: str) -> Path:
        """A new name to write an entry of this kind under. It tells whose it is, for `sweep`."""
        for folder in ("partial", kind):
            (self.writable / folder).mkdir(parents=True, exist_ok=True)
        return self.writable / "partial" / f"{_host()}-{os.getpid()}-{uuid.uuid4().hex[:16]}.partial"

    def keep(self, scratch: Path, kind: str, name: str) -> None:
        """Make a scratch file the entry of this name."""
        entry = self.writable / kind / name
        try:
            scratch.replace(entry)
        except PermissionError:  # on Windows, another process has the entry open: it has written the same
            if not entry.is_file():
                raise

    def store(self, code: str) -> Store:
        return Store(self.writable, code)

    def holds_array(self, sha256: str) -> bool:
        """Whether it has this array, undamaged."""
        path = self.path("arrays", sha256)
        return path.is_file() and self.checksum(path) == sha256

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Around a run: clear what killed runs left, hold off pruning, and explain a full disk."""
        try:
            self.sweep()
            mark = self.scratch("partial")
            mark.touch()
            try:
                yield
            finally:
                mark.unlink(missing_ok=True)
        except OSError as error:
            elsewhere = error.filename and not Path(error.filename).is_relative_to(self.writable)
            if error.errno not in NO_ROOM or elsewhere:
                raise
            raise BenchError(
                f"No room to write {error.filename or f'in {self.root}'}: {error.strerror}. Finished jobs are kept."
                " Free some space (`bench cache --prune`), and run the same command to resume."
            ) from error

    def sweep(self) -> int:
        """Remove the partial files of dead processes, and count those that remain."""
        remaining = 0
        for path in (self.writable / "partial").glob("*"):
            with contextlib.suppress(FileNotFoundError, PermissionError):
                if not (owner := PARTIAL.fullmatch(path.name)):
                    continue
                age, local = time.time() - path.stat().st_mtime, owner["host"] == _host()
                if _lived(int(owner["pid"]), age) if local else age < ABANDONED:
                    remaining += 1
                else:
                    path.unlink()
        return remaining

    def read(self, kind: str, key: str, *, touch: bool = True) -> Any:
        """The stored value, or None."""
        content = self.read_bytes(kind, key, touch=touch)
        return content and json.loads(content)

    def read_bytes(self, kind: str, key: str, *, touch: bool = True) -> bytes | None:
        path = self.path(kind, key)
        try:
            checksum, _, content = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        if touch:
            with contextlib.suppress(OSError):
                os.utime(path)  # pruning goes by the last use
        return content if checksum == digest(key, content).encode() else None

    def write(self, kind: str, key: str, value: Any) -> None:
        self.write_bytes(kind, key, json.dumps(value).encode())

    def write_bytes(self, kind: str, key: str, content: bytes) -> None:
        partial = self.scratch(kind)
        try:
            partial.write_bytes(digest(key, content).encode() + b"\n" + content)
            self.keep(partial, kind, key)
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


@dataclass(frozen=True)
class Store:
    """Work that the jobs of one method's code share, such as a teacher, so that it is done once."""

    root: Path
    code: str

    def remember(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """What `compute` gave for this key. While one worker computes it, the others wait."""
        from filelock import FileLock

        cache, name = Cache(self.root), digest(self.code, key)
        with FileLock(cache.path("shared", f"{name}.lock")):
            content = cache.read_bytes("shared", name)
            if content is None:
                content = compute()
                cache.write_bytes("shared", name, content)
        return content


@functools.cache
def _writable(root: Path) -> Path:
    """The folder itself, unless it exists and takes no new file."""
    if not root.is_dir():
        return root
    probe = root / f"{uuid.uuid4().hex}.probe"
    try:
        probe.touch()
    except OSError as error:
        if error.errno in NO_ROOM:
            return root
        temporary = tempfile.mkdtemp(prefix="wearbench-")
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
        return Path(temporary)
    probe.unlink()
    return root


def _host() -> str:
    return digest(platform.node())[:16]


def _lived(pid: int, seconds: float) -> bool:
    """Whether a process has run for this long. A younger one has only inherited the number."""
    import psutil

    try:
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and time.time() - process.create_time() > seconds - 60
    except psutil.NoSuchProcess:
        return False


def default_root() -> Path:
    """BENCH_CACHE, or the user's cache folder."""
    import platformdirs

    return Path(os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("wearbench", appauthor=False))
