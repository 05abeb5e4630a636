"""The migration of format 1, which named classes and their attributes.

`records` reads the file as it is, `migration` turns old classes into today's parts, and the other modules say how.
"""

from __future__ import annotations

import importlib
import pkgutil
import zipfile
from typing import Any

from ...engine.caching.requests import Request
from ..trust import Trust
from .migration import Migration
from .records import stored_json

for module in pkgutil.iter_modules(__path__):  # they fill the table of migrations
    importlib.import_module(f".{module.name}", __name__)


def read_card(archive: zipfile.ZipFile) -> dict[str, Any]:
    return dict(stored_json(archive, "card"))


def read(archive: zipfile.ZipFile, trust: Trust) -> dict[str, Any]:
    """The content as format 2 has it."""
    model, views = Migration(archive, trust).content()
    return {"model": model, "requests": {field: Request(*view) for field, view in views.items()}}
