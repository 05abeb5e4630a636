"""Downloads a data set once, checks it, and unpacks it."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ..errors import BenchError
from .archives import ARCHIVE_SUFFIXES, require_unpacker, unpack

TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Remote:
    """A file to download, and another that will do if it fails."""

    url: str
    sha256: str
    mirror: Remote | None = None

    @property
    def name(self) -> str:
        return urlsplit(self.url).path.rpartition("/")[2]


def download(remotes: Sequence[Remote], folder: Path) -> None:
    """Fill a new or empty folder with these files, with archives unpacked.

    The folder gets nothing until all have arrived, so that an interrupted download is never taken for a partial copy.
    The next attempt keeps the files that were whole.
    """
    from filelock import FileLock

    if _in_use(folder):
        raise BenchError(
            f"{folder} has none of the data set's recordings. Put them there, from {remotes[0].url}"
            f"{' and its like' if remotes[1:] else ''}, or remove the folder to have them downloaded."
        )
    for remote in remotes:
        require_unpacker(remote.name, f"Or unpack {remote.url} and its like into {folder} yourself.")
    staging = folder.with_name(f".{folder.name}-download")
    by_hand = f"Or put the files in {folder} yourself."
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{staging}.lock"):
            if _in_use(folder):  # another run downloaded it while this one waited
                return
            files = [_retrieve(remote, staging, by_hand) for remote in remotes]
            ready = staging / "ready"
            shutil.rmtree(ready, ignore_errors=True)
            ready.mkdir()
            for file in files:
                if file.suffix in ARCHIVE_SUFFIXES:
                    unpack(file, ready)
                else:
                    file.replace(ready / file.name)
            if folder.exists():
                folder.rmdir()
            ready.rename(folder)
            shutil.rmtree(staging)
    except OSError as error:
        raise BenchError(f"Cannot download into {folder}: {error}. Choose another --data-dir. {by_hand}") from error


def _in_use(folder: Path) -> bool:
    return any(folder.glob("*"))


def _retrieve(first: Remote, staging: Path, by_hand: str) -> Path:
    import pooch
    import requests

    failures = []
    remote: Remote | None = first
    while remote is not None:
        downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
        try:
            return Path(pooch.retrieve(remote.url, f"sha256:{remote.sha256}", remote.name, staging, None, downloader))
        except requests.RequestException as error:
            status = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
            failures.append(f"{remote.url} ({status})")
        except ValueError:  # how pooch refuses a checksum
            failures.append(f"{remote.url} (what arrived has the wrong checksum)")
        remote = remote.mirror
    raise BenchError(f"Could not download {' or '.join(failures)}. Try again later. {by_hand}")
