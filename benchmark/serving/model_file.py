"""The file of a saved model: a zip archive with a card that says what it is, and the fitted content."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import registry
from ..errors import BenchError
from .format2 import CARD, reader
from .trust import Trust

FORMAT = 2
MAX_BYTES = 8e9  # unpacked
FORMAT_1_CARD = "card.npy"


def pack(card: Mapping[str, Any], content: Mapping[str, Any]) -> bytes:
    from .format2 import writer

    return writer.write({"format": FORMAT, **card}, content, _trust(card, "The model"))


def is_model(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return bool({CARD, FORMAT_1_CARD} & set(archive.namelist()))


def fingerprint(path: Path) -> str:
    """Equal for files that hold the same fitted model, whenever they were saved."""
    with zipfile.ZipFile(path) as archive:
        members = [each for each in archive.infolist() if each.filename not in (CARD, FORMAT_1_CARD)]
    return hashlib.sha256(repr([(each.CRC, each.file_size) for each in members]).encode()).hexdigest()


def unpack(file: Path | io.BytesIO) -> tuple[dict[str, Any], dict[str, Any]]:
    """The card and the content."""
    try:
        with zipfile.ZipFile(file) as archive:
            return _read(archive, str(file))
    except (BenchError, PermissionError):
        raise
    except FileNotFoundError:
        raise BenchError(f"{file}: no such model. `bench fit` makes one.") from None
    except Exception as error:
        raise BenchError(f"{file} is damaged, or is not a model that `bench fit` saved ({error!r}).") from error


def _read(archive: zipfile.ZipFile, name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise BenchError(f"{name} unpacks to over the limit of {MAX_BYTES / 1e9:g} GB for a model.")
    if FORMAT_1_CARD in archive.namelist():
        from . import format1

        card = format1.read_card(archive)
        return format1.read(archive, card, _trust(card, name))
    card = json.loads(archive.read(CARD))
    if card["format"] > FORMAT:
        raise BenchError(
            f"{name} has format {card['format']}, from wearbench {card['versions']['wearbench']}."
            f" This release reads formats up to {FORMAT}: upgrade wearbench."
        )
    return card, reader.read(archive, _trust(card, name))


def require_plugins(registered: registry.Registry[Any], sources: Mapping[str, str], model: str) -> list[registry.Entry]:
    """The entries of plugins that the model was made with, from each one's name and file. A built-in will not do."""
    for name, source in sources.items():
        if name not in registered.entries or registered[name].is_built_in:
            raise BenchError(
                f'{model} needs the {registered.noun} "{name}", from the plugin {source}.'
                " Install that plugin, or name its file with --plugin."
            )
    return [registered[name] for name in sources]


def _trust(card: Mapping[str, Any], model: str) -> Trust:
    return Trust.of(require_plugins(registry.methods, card.get("plugins", {}), model))
