"""The file of a saved model: a NumPy archive of its card, its description and its arrays."""

from __future__ import annotations

import io
import json
import sys
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from .. import registry
from ..engine.caching.fingerprints import imported_packages
from ..errors import BenchError
from .encoding import Decoder, Encoder

FORMAT = 1
MAX_BYTES = 8e9  # unpacked
# These can run code that they are handed, so only the parts that `encoding` lists are trusted.
LIMITED = {"benchmark", "benchmark_methods", "numpy", "scipy", "pandas", "sklearn", "xgboost", "lightgbm", "torch"}
LIMITED |= {"transformers", "joblib", "cloudpickle", "dill", "yaml", *sys.stdlib_module_names}


def pack(card: dict[str, Any], content: Any) -> bytes:
    encoder = Encoder(_trusted(card))
    texts = {"card": {"format": FORMAT, **card}, "content": encoder.encode(content)}
    parts: dict[str, Any] = {name: np.frombuffer(json.dumps(each).encode(), np.uint8) for name, each in texts.items()}
    buffer = io.BytesIO()
    parts |= encoder.arrays
    np.savez_compressed(buffer, **parts)
    return buffer.getvalue()


def is_model(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as listing:
        return "card.npy" in listing.namelist()


def unpack(file: Path | io.BytesIO) -> tuple[dict[str, Any], Any]:
    """The card and the content."""
    try:
        with zipfile.ZipFile(file) as listing:
            if sum(member.file_size for member in listing.infolist()) > MAX_BYTES:
                raise BenchError(f"{file} unpacks to over the limit of {MAX_BYTES / 1e9:g} GB for a model.")
        if isinstance(file, io.BytesIO):
            file.seek(0)
        with np.load(file, allow_pickle=False) as arrays:
            card = json.loads(arrays["card"].tobytes())
            if card["format"] > FORMAT:
                raise BenchError(
                    f"{file} has format {card['format']}, from wearbench {card['versions']['wearbench']}."
                    f" This release reads formats up to {FORMAT}: upgrade wearbench."
                )
            for method, source in card.get("plugins", {}).items():
                if method not in registry.methods.entries:
                    raise BenchError(
                        f'{file} is a model of "{method}", from the plugin {source}.'
                        " Install that plugin, or name its file with --plugin."
                    )
            return card, Decoder(arrays, _trusted(card)).decode(json.loads(arrays["content"].tobytes()))
    except BenchError:
        raise
    except FileNotFoundError:
        raise BenchError(f"{file}: no such model. `bench fit` makes one.") from None
    except Exception as error:
        raise BenchError(f"{file} is damaged, or is not a model that `bench fit` saved ({error!r}).") from error


def _trusted(card: dict[str, Any]) -> list[str]:
    """The packages of plugins' methods, and those that they import: the user has chosen to run all of them."""
    packages: set[str] = set()
    for entry in (registry.methods[method] for method in card.get("plugins", ())):
        packages.add(entry.function.__module__.partition(".")[0])
        packages |= imported_packages(Path(entry.source)) if Path(entry.source).is_file() else set()
    return sorted(packages - LIMITED)
