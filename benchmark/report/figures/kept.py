"""What the plotting library makes, kept in the cache: starting it would be much of a cached rerun's time."""

from __future__ import annotations

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import vl_convert

from ...cache import Cache, default_root, digest

if TYPE_CHECKING:
    from .figure import Figure

EXPOSED = "window.vegaEmbed = vegaEmbed;"


def kept_bundle(cache_dir: Path | None) -> str:
    """The library as one script, for a page."""
    return str(_cache(cache_dir).remember(_key(EXPOSED), lambda: vl_convert.javascript_bundle(EXPOSED)))


def kept_svg(figure: Figure, cache_dir: Path | None) -> str:
    return str(_cache(cache_dir).remember(_key(figure.spec), figure.svg))


@contextlib.contextmanager
def bundling(cache_dir: Path) -> Iterator[None]:
    """Have another core make the page's script meanwhile, if the cache lacks it.

    That takes over a second, and holds Python's lock, so a thread would not do.
    """
    if _cache(cache_dir).path("facts", _key(EXPOSED)).exists():
        yield
        return
    command = [sys.executable, "-P", "-m", __name__, str(cache_dir)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        yield


def _cache(cache_dir: Path | None) -> Cache:
    return Cache(cache_dir or default_root())


def _key(subject: object) -> str:
    return digest("vl-convert", version("vl-convert-python"), subject)


if __name__ == "__main__":
    kept_bundle(Path(sys.argv[1]))
