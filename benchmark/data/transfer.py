"""Fetches one file after another over a link that may break, going on where each transfer stopped."""

from __future__ import annotations

import hashlib
import time
from http import HTTPStatus
from pathlib import Path
from typing import Self

TIMEOUT_SECONDS = 30
PAUSES = (0.5, 1, 2, 4)  # seconds, after each attempt in a row that got no further
CHUNK_BYTES = 2**14
WRONG_CHECKSUM = "what arrived has the wrong checksum"
CUT_SHORT = "the server keeps cutting the transfer short"


class Refused(Exception):
    """Trying again would not help."""


class Transfers:
    """One connection and one progress bar, for some number of files."""

    def __init__(self, files: int) -> None:
        import requests
        from rich import progress
        from rich.console import Console

        self.files = files
        self.begun = 0
        self.session = requests.Session()
        self.session.headers["Accept-Encoding"] = "identity"  # so that a range counts the file's own bytes
        console = Console(stderr=True)
        title = progress.TextColumn("{task.description}", markup=False)
        columns = (title, progress.FileSizeColumn(), progress.TransferSpeedColumn())
        shown = console.is_terminal or console.is_jupyter
        self.bar = progress.Progress(*columns, console=console, transient=True, disable=not shown)
        self.task = self.bar.add_task("Downloading", total=None)

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.stop()
        self.session.close()

    def fetch(self, url: str, sha256: str | None, path: Path) -> str:
        """Download to `path`, unless it is there. Gives the reason if that fails, and otherwise nothing."""
        self.begun = min(self.begun + 1, self.files)
        self.bar.update(self.task, description=f"Downloading {path.name} ({self.begun} of {self.files})")
        if path.is_file() and _matches(path, sha256):
            return ""
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.part")
        partial.touch()
        left_over = partial.stat().st_size > 0
        try:
            self._complete(url, sha256, partial)
            if left_over and not _matches(partial, sha256):  # what an earlier run kept may have been another file
                partial.write_bytes(b"")
                self._complete(url, sha256, partial)
        except Refused as refusal:
            return str(refusal)
        if not _matches(partial, sha256):
            partial.unlink()
            return WRONG_CHECKSUM
        partial.replace(path)
        return ""

    def _complete(self, url: str, sha256: str | None, partial: Path) -> None:
        """Try for as long as the attempts get further."""
        furthest = partial.stat().st_size
        pauses = list(PAUSES)
        while failure := self._attempt(url, sha256, partial):
            if partial.stat().st_size > furthest:
                furthest = partial.stat().st_size
                pauses = list(PAUSES)
            elif pauses:
                time.sleep(pauses.pop(0))
            else:
                raise Refused(failure)

    def _attempt(self, url: str, sha256: str | None, partial: Path) -> str:
        """Ask for the rest of a file. Gives the reason if it is worth asking again, and otherwise nothing."""
        import requests

        have = partial.stat().st_size
        headers = {"Range": f"bytes={have}-"} if have else {}
        try:
            response = self.session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
        except requests.RequestException:
            return CUT_SHORT if have else "no connection"
        with response:
            status = response.status_code
            if status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # there is no more
                return ""
            if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                return f"HTTP {status}"
            if not response.ok:
                raise Refused(f"HTTP {status}")
            resumed = status == HTTPStatus.PARTIAL_CONTENT
            response.raw.enforce_content_length = False  # or the last chunk of a short transfer would be lost
            try:
                with partial.open("ab" if resumed else "wb") as file:
                    for chunk in response.iter_content(CHUNK_BYTES):
                        self.bar.advance(self.task, file.write(chunk))
            except requests.RequestException:
                return CUT_SHORT
        if response.raw.length_remaining:
            return CUT_SHORT
        # Without a stated length, a transfer that was cut short looks whole. So does a range that the server shortened.
        whole = "Content-Length" in response.headers and not resumed
        return "" if whole or _matches(partial, sha256) else f"{CUT_SHORT}, or {WRONG_CHECKSUM}"


def _matches(path: Path, sha256: str | None) -> bool:
    if sha256 is None:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256.lower()
