"""Where pretrained weights come from, and how a change in them is noticed."""

from __future__ import annotations

import contextlib
import hashlib
import math
from dataclasses import dataclass
from pathlib import Path

from safetensors import safe_open

from benchmark import BenchError, import_extra, part

TENSORS = "model.safetensors"
CONFIG = "config.json"
PREPROCESSOR = "preprocessor_config.json"
FILES = (TENSORS, CONFIG, PREPROCESSOR)
FOLDER_OPTIONS = {"images": "resnet=FOLDER or vit=FOLDER", "chronos": "weights=FOLDER"}  # by extra


@part("weights")
@dataclass(frozen=True)
class Weights:
    """A checkpoint. It is part of a view's `repr`, so other files make another cache key."""

    source: str  # a Hugging Face name, or an absolute folder
    sha256: str = ""  # empty where the files could not be had
    extra: str = "images"  # that brings the libraries for it

    @classmethod
    def of(cls, given: str, extra: str = "images") -> Weights:
        """Downloads them if need be. Never raises: the methods that need them fail later, and the others run."""
        path = Path(given).expanduser()
        source = str(path.resolve()) if path.is_dir() else given
        try:
            return cls(source, _checksum(_fetch(source, extra)), extra)
        except (BenchError, OSError):
            return cls(source, "", extra)

    def folder(self) -> Path:
        folder = _fetch(self.source, self.extra)
        if _checksum(folder) != self.sha256:
            raise BenchError(
                f"The weights {self.source} are not the files that this run or model began with. Run or fit it again."
            )
        return folder

    def sizes(self) -> dict[str, int]:
        """The number of values in each tensor."""
        with safe_open(_fetch(self.source, self.extra) / TENSORS, "numpy") as file:
            return {name: math.prod(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118


def _fetch(source: str, extra: str) -> Path:
    folder = Path(source) if Path(source).is_dir() else _from_hub(source, extra)
    if not _complete(folder):
        raise BenchError(f"The weights {source} need the files {TENSORS} and {CONFIG}. No other format is read.")
    return folder


def _from_hub(name: str, extra: str) -> Path:
    hub = import_extra("huggingface_hub", extra)
    # A copy that is here is never refreshed, so results stay the same and a rerun needs no network.
    with contextlib.suppress(OSError, ValueError):
        folder = Path(hub.snapshot_download(name, allow_patterns=list(FILES), local_files_only=True))
        if _complete(folder):
            return folder
    try:
        return Path(hub.snapshot_download(name, allow_patterns=list(FILES)))
    except Exception as error:  # the client passes on its HTTP library's errors, which share no base with its own
        raise BenchError(
            f'The weights "{name}" are no folder here, and could not be downloaded from Hugging Face'
            f" ({type(error).__name__}). Check the name and the connection, or copy the model's files into a folder"
            f" and give that in the option {FOLDER_OPTIONS[extra]}."
        ) from error


def _complete(folder: Path) -> bool:
    return (folder / TENSORS).is_file() and (folder / CONFIG).is_file()


def _checksum(folder: Path) -> str:
    hashed = hashlib.sha256()
    for path in filter(Path.is_file, (folder / name for name in FILES)):
        with path.open("rb") as file:
            hashed.update(hashlib.file_digest(file, "sha256").digest())
    return hashed.hexdigest()
