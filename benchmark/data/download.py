"""Downloads a data set's files, checks them, and unpacks them into its folder."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from ..errors import BenchError
from .archives import ARCHIVE_SUFFIXES, require_unpacker, unpack
from .transfer import Transfers


@dataclass(frozen=True)
class Remote:
    """A file to download, and another that will do if it fails."""

    url: str
    sha256: str | None  # None where no checksum is known
    mirror: Remote | None = None
    under: str = ""  # its folder, within the data set's

    @property
    def name(self) -> str:
        return urlsplit(self.url).path.rpartition("/")[2]


def download(remotes: Sequence[Remote], folder: Path, *, own_copy: Literal["refuse", "keep", "add"] = "refuse") -> None:
    """Put these files in a folder, with archives unpacked.

    The folder gets nothing until all have arrived, so that an interrupted download is never taken for a partial copy.
    The next attempt goes on where this one stopped.

    own_copy: what to do where the folder has files that no download brought: refuse, keep it as it is, or add to it.
        No file is ever replaced.
    """
    from filelock import FileLock

    is_users = not _is_empty(folder) and not _fetched(folder)
    if not remotes or (is_users and own_copy == "keep"):
        return
    if is_users and own_copy == "refuse":
        raise BenchError(
            f"{folder} has none of the data set's recordings. Put them there, from {remotes[0].url}"
            f"{' and its like' if remotes[1:] else ''}, or remove the folder to have them downloaded."
        )
    by_hand = f"Or put the files in {folder} yourself."
    for remote in remotes:
        require_unpacker(remote.name, f"Or unpack {remote.url} and its like into {folder} yourself.")
    staging = folder.with_name(f".{folder.name}-download")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        before = len(_fetched(folder))
        with FileLock(f"{staging}.lock"):
            meanwhile = set(_fetched(folder)[before:])  # by another run, while this one waited
            if remotes := [remote for remote in remotes if remote.url not in meanwhile]:
                _gather(remotes, staging, by_hand)
                if not is_users:
                    _note_fetched(remotes, folder)
                _move_in(staging / "ready", folder)
                shutil.rmtree(staging)
    except OSError as error:
        raise BenchError(f"Cannot download into {folder}: {error}. Choose another --data-dir. {by_hand}") from error


def _gather(remotes: Sequence[Remote], staging: Path, by_hand: str) -> None:
    """Fetch every file, and then lay them all out under `ready`."""
    with Transfers(len(remotes)) as transfers:
        files = [_retrieve(remote, staging / "files" / remote.under, transfers, by_hand) for remote in remotes]
    shutil.rmtree(staging / "ready", ignore_errors=True)
    for remote, file in zip(remotes, files, strict=True):
        place = staging / "ready" / remote.under
        place.mkdir(parents=True, exist_ok=True)
        if file.suffix in ARCHIVE_SUFFIXES:
            unpack(file, place)
        else:
            file.replace(place / file.name)


def _retrieve(first: Remote, folder: Path, transfers: Transfers, by_hand: str) -> Path:
    failures = []
    remote: Remote | None = first
    while remote is not None:
        failure = transfers.fetch(remote.url, remote.sha256, folder / remote.name)
        if not failure:
            return folder / remote.name
        failures.append(f"{remote.url} ({failure})")
        remote = remote.mirror
    raise BenchError(
        f"Could not download {' or '.join(failures)}. Try again later: it will go on where it stopped. {by_hand}"
    )


def _move_in(ready: Path, folder: Path) -> None:
    """Each folder that is new arrives whole, in one step."""
    if folder.is_dir() and not _is_empty(folder):
        for part in sorted(ready.iterdir()):
            if part.is_dir():
                _move_in(part, folder / part.name)
            elif not (folder / part.name).exists():
                part.rename(folder / part.name)
        return
    if folder.exists():
        folder.rmdir()
    ready.rename(folder)


def _is_empty(folder: Path) -> bool:
    return not any(folder.glob("*"))


def _log(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}-downloaded")


def _fetched(folder: Path) -> list[str]:
    """The addresses that have been downloaded for a folder, oldest first."""
    return _log(folder).read_text(encoding="utf-8").splitlines() if _log(folder).is_file() else []


def _note_fetched(remotes: Sequence[Remote], folder: Path) -> None:
    with _log(folder).open("a", encoding="utf-8") as log:
        log.writelines(f"{remote.url}\n" for remote in remotes)
