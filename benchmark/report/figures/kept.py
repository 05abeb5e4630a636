"""What the plotting library makes, kept in the cache: starting it would be much of a cached rerun's time.

The library holds Python's lock, so work is done ahead by a second process. Whatever that leaves undone is done here.
"""

from __future__ import annotations

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import vl_convert

from ...cache import Cache, default_root, digest

Spec = Mapping[str, Any]  # a figure in Vega-Lite
EXPOSED = "window.vegaEmbed = vegaEmbed;"
FEWEST_AHEAD = 8  # figures. Fewer are drawn sooner than another process starts


def svg_of(spec: Spec) -> str:
    return vl_convert.vegalite_to_svg(dict(spec), allowed_base_urls=[])


def kept_bundle(cache_dir: Path | None) -> str:
    """The library as one script, for a page."""
    return _kept(cache_dir, _key(EXPOSED), None)


def kept_svg(spec: Spec, cache_dir: Path | None) -> str:
    return _kept(cache_dir, _key(spec), spec)


def bundling(cache_dir: Path) -> contextlib.AbstractContextManager[None]:
    """Have another core make the page's script meanwhile, which takes over a second."""
    return _ahead(cache_dir, {_key(EXPOSED): None}, fewest=1)


def drawing(specs: Iterable[Spec], cache_dir: Path | None) -> contextlib.AbstractContextManager[None]:
    """Have another core draw these figures meanwhile."""
    return _ahead(cache_dir or default_root(), {_key(spec): spec for spec in specs}, FEWEST_AHEAD)


@contextlib.contextmanager
def _ahead(cache_dir: Path, work: Mapping[str, Spec | None], fewest: int) -> Iterator[None]:
    missing = {key: spec for key, spec in work.items() if not Cache(cache_dir).path("facts", key).exists()}
    with contextlib.ExitStack() as stack:
        if len(missing) >= fewest:
            listed = stack.enter_context(tempfile.TemporaryFile())
            listed.write(json.dumps(missing).encode())
            listed.seek(0)
            command = [sys.executable, "-P", "-m", __name__, str(cache_dir)]
            stack.enter_context(subprocess.Popen(command, stdin=listed, stderr=subprocess.DEVNULL))
        yield


def _kept(cache_dir: Path | None, key: str, spec: Spec | None) -> str:
    def make() -> str:
        return svg_of(spec) if spec else vl_convert.javascript_bundle(EXPOSED)

    return str(Cache(cache_dir or default_root()).remember(key, make))


def _key(subject: object) -> str:
    return digest("vl-convert", version("vl-convert-python"), subject)


if __name__ == "__main__":
    for item in json.load(sys.stdin).items():
        _kept(Path(sys.argv[1]), *item)
