"""The migration of format 1, which named classes and their attributes.

`records` reads the file as it is, `migration` turns old classes into today's parts, and `core`, `classical` and
`networks` say how. `additions` supplies what format 1 did not store.
"""

from __future__ import annotations

import zipfile
from typing import Any

from ...engine.caching.requests import Request
from ..trust import Trust
from . import classical, core, networks  # noqa: F401  (they fill the table of migrations)
from .additions import completed
from .migration import Migration
from .records import stored_json


def read_card(archive: zipfile.ZipFile) -> dict[str, Any]:
    return dict(stored_json(archive, "card"))


def read(archive: zipfile.ZipFile, card: dict[str, Any], trust: Trust) -> tuple[dict[str, Any], dict[str, Any]]:
    """The card and the content, as format 2 has them."""
    model, views = Migration(archive, trust).content()
    return completed(card, model, {field: Request(view, windowing) for field, (view, windowing) in views.items()})
