"""The file of a saved model: a zip archive with a card that says what it is, and the fitted content."""

from __future__ import annotations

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
PLUGIN_KEYS = {"plugins": registry.methods, "feature_plugins": registry.features}  # in the card: name -> its file


def pack(card: Mapping[str, Any], content: Mapping[str, Any]) -> bytes:
    from .format2 import writer

    return writer.write({"format": FORMAT, **card}, content, Trust.of(_plugins(card, "The model")))


def is_model(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return bool({CARD, FORMAT_1_CARD} & set(archive.namelist()))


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
        return card, format1.read(archive, Trust.of(_plugins(card, name)))
    card = json.loads(archive.read(CARD))
    if card["format"] > FORMAT:
        raise BenchError(
            f"{name} has format {card['format']}, from wearbench {card['versions']['wearbench']}."
            f" This release reads formats up to {FORMAT}: upgrade wearbench."
        )
    return card, reader.read(archive, Trust.of(_plugins(card, name)))


def _plugins(card: Mapping[str, Any], model: str) -> list[registry.Entry]:
    """The entries of the plugins that the model was made with. A built-in one of the same name will not do."""
    entries: list[registry.Entry] = []
    for key, registered in PLUGIN_KEYS.items():
        for name, source in card.get(key, {}).items():
            entry = registered.entries.get(name)
            if entry is None or entry.is_built_in:
                raise BenchError(
                    f'{model} needs the {registered.noun} "{name}", from the plugin {source}.'
                    " Install that plugin, or name its file with --plugin."
                )
            entries.append(entry)
    return entries
