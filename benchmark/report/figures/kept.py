"""What the plotting library makes, kept in the cache: starting it would be much of a cached rerun's time."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import vl_convert

from ...cache import Cache, default_root, digest
from .figure import Figure

EXPOSED = "window.vegaEmbed = vegaEmbed;"


def kept_bundle(cache_dir: Path | None) -> str:
    """The library as one script, for a page."""
    return _kept(cache_dir, EXPOSED, lambda: vl_convert.javascript_bundle(EXPOSED))


def kept_svg(figure: Figure, cache_dir: Path | None) -> str:
    return _kept(cache_dir, figure.spec, figure.svg)


def _kept(cache_dir: Path | None, subject: object, make: Callable[[], str]) -> str:
    key = digest("vl-convert", version("vl-convert-python"), subject)
    return str(Cache(cache_dir or default_root()).remember(key, make))
