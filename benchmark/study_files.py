"""Study files: finds one, and reads it into the settings of a `Study`."""

from __future__ import annotations

import shlex
from importlib import resources
from pathlib import Path
from typing import Any

from .data.cards.card import read_yaml
from .data.load import CARD_SUFFIXES
from .errors import BenchError, did_you_mean
from .options import parse, split_list
from .records import SHIPPED_REFERENCE

VARIANTS = {"datasets": ("dataset", "name"), "methods": ("method", "name", "published"), "splits": ()}


def find_study(file: Path) -> Path:
    """The file itself, or the study of that name that ships with wearbench."""
    return file if file.is_file() else _shipped(str(file))


def read_study(path: Path) -> dict[str, Any]:
    """The settings of a file. Paths are relative to it."""
    content = read_yaml(path)
    if isinstance(content, dict) and "table" in content:
        raise BenchError(f"{path} is a card, not a study. Run it with: bench run --datasets {shlex.quote(str(path))}")
    fields = _part(path, content)
    if "parts" in fields:
        fields["parts"] = [_part(path, part) for part in _items(fields["parts"])]
    if "tables" in fields:
        fields["tables"] = [_table(path, table) for table in _items(fields["tables"])]
    if fields.get("against", SHIPPED_REFERENCE) != SHIPPED_REFERENCE:
        fields["against"] = _beside(path, fields["against"])
    fields["plugins"] = [_beside(path, each) for each in _items(fields.get("plugins", []))]
    return fields | {name: _beside(path, fields[name]) for name in ("data_dir", "cache_dir", "out") if name in fields}


def shipped_studies() -> dict[str, Path]:
    files = (Path(str(each)) for each in resources.files("benchmark_studies").iterdir())
    return {path.stem: path for path in sorted(files) if path.suffix in CARD_SUFFIXES}


def _shipped(name: str) -> Path:
    shipped = shipped_studies()
    if name not in shipped:
        raise BenchError(
            f"{name}: no such study file.{did_you_mean(name, shipped)} These ship with wearbench: {', '.join(shipped)}."
        )
    return shipped[name]


def _part(path: Path, content: Any) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise BenchError(f"{path}: a study, and each of its parts, lists datasets:, methods: and splits:.")
    fields = {name: value for name, value in content.items() if value is not None}
    if "methods" in fields:
        figures = [item for item in _items(fields["methods"]) if isinstance(item, dict) and item.get("published")]
        fields["published"] = {str(item.get("name") or item.get("method")): item["published"] for item in figures}
    for kind in VARIANTS:
        if kind in fields:
            fields[kind] = [_variant(path, kind, item) for item in _items(fields[kind])]
    return fields


def _table(path: Path, content: Any) -> dict[str, Any]:
    fields = _part(path, content)
    if "datasets" not in fields or not set(fields) <= {"datasets", "tasks", "splits"}:
        raise BenchError(f"{path}: each of the tables lists datasets:, and may list tasks: and splits:, but no more.")
    return fields


def _variant(path: Path, kind: str, item: Any) -> str | tuple[str, str]:
    """An item as text, or as a pair of its row name and its text."""
    keys = VARIANTS[kind]
    name = None
    if keys and isinstance(item, dict) and keys[0] in item and set(item) <= set(keys):
        name = item.get("name")
        item = item[keys[0]]
    if not isinstance(item, str):
        named = f", or with the keys {', '.join(keys)}" if keys else ""
        raise BenchError(f'{path}: list the {kind} as text with no space after a colon, like "forest:depth=4"{named}.')
    if kind == "datasets" and parse(item).name.lower().endswith(CARD_SUFFIXES):
        item = _beside(path, item)
    return item if name is None else (str(name), item)


def _items(value: Any) -> list[Any]:
    return split_list(value if isinstance(value, list) else [value])


def _beside(path: Path, item: Any) -> str:
    return str(path.parent / Path(str(item)).expanduser())
