"""Figures inside a page that works offline. The browser draws each as it comes into view, and all before printing."""

import json
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from .figure import Figure
from .kept import kept_bundle

# The page may fetch nothing. Vega compiles its readers and expressions, hence 'unsafe-eval'.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'; img-src data: blob:"


def figure_html(figure: Figure) -> Markup:
    # With no "<" in it, no name can close the script element.
    spec = json.dumps(figure.spec, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return Markup(
        '<figure data-name="{name}"><script type="application/json">{spec}</script>'
        '<div class="chart"></div><figcaption><span class="words">{title}: {subject}. {caption}</span> '
        '<button class="save" data-form="svg">Save SVG</button> <button class="save" data-form="png">Save PNG</button>'
        "</figcaption></figure>"
    ).format(name=figure.name, spec=Markup(spec), title=figure.title, subject=figure.subject, caption=figure.caption)


def drawing_html(cache_dir: Path | None = None) -> Markup:
    """What draws the figures, for the end of a page's body. It is about 0.9 MB."""
    templates = files("benchmark.report.templates")
    style, script = (templates.joinpath(name).read_text(encoding="utf-8") for name in ("figures.css", "figures.js"))
    return Markup(
        f"<style>{style}</style>\n<script>(() => {{{kept_bundle(cache_dir)}\n}})()</script>\n<script>{script}</script>"
    )
