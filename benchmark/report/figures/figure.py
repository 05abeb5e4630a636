"""A figure: a Vega-Lite description, with the words that let it stand alone."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import vl_convert

from ...errors import BenchError
from ..text.words import printable
from .kept import svg_of
from .theme import CONFIG

Chart = Mapping[str, Any]
SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"  # names the grammar, and is never fetched
FORMATS = ("svg", "pdf", "png")
LETTERS_ON_A_LINE = 84
LONGEST_NAME = 100  # letters of a file's name: Windows limits the whole path


@dataclass(frozen=True, eq=False, repr=False)
class Figure:
    """A notebook shows it, and `save` writes it. `spec` is its whole description, which Altair also reads."""

    title: str
    subject: str  # the data set, task, split or method that it is about
    caption: str
    chart: Chart  # Vega-Lite, without a title or a theme

    def __repr__(self) -> str:
        return f"<Figure: {self.title}, {self.subject}>"

    @property
    def name(self) -> str:
        """A name for its file."""
        title = re.sub(r" \(.*?\)", "", self.title)  # without a unit
        return re.sub(r"[^a-z0-9]+", "-", f"{title} {self.subject}".lower())[:LONGEST_NAME].strip("-")

    @property
    def spec(self) -> dict[str, Any]:
        description = printable(f"{self.title}: {self.subject}")
        return {"$schema": SCHEMA, "description": description, "config": CONFIG, **self._titled}

    @property
    def _titled(self) -> dict[str, Any]:
        lines = [*_wrapped(self.subject), *_wrapped(self.caption)]
        return {"title": {"text": _wrapped(self.title) or "", "subtitle": lines or ""}, **self.chart}

    @classmethod
    def stacked(cls, figures: Sequence[Figure]) -> Figure:
        """Several figures as one, each with its own title and legend."""
        apart = dict.fromkeys(("color", "shape"), "independent")
        return cls("", "", "", {"vconcat": [each._titled for each in figures], "resolve": {"scale": apart}})

    def svg(self) -> str:
        return svg_of(self.spec)

    def drawn(self, form: str) -> bytes:
        """The content of a file in one of the FORMATS."""
        if form == "pdf":
            return vl_convert.svg_to_pdf(self.svg())
        if form == "png":
            return vl_convert.svg_to_png(self.svg(), scale=2)
        return self.svg().encode("utf-8")

    def save(self, path: str | Path) -> Path:
        """Write it as SVG, PDF or PNG, by the ending of the name."""
        path = Path(path)
        form = path.suffix.lower().removeprefix(".")
        if form not in FORMATS:
            raise BenchError(f"Cannot write a figure as {path}. End the name with .svg, .pdf or .png.")
        path.write_bytes(self.drawn(form))
        return path

    def _repr_svg_(self) -> str:
        return self.svg()


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), LETTERS_ON_A_LINE)
