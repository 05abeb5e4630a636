"""Just enough SVG for the report's figures. A plotting library would take longer to import than a report may run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .words import printable

INK, MUTED, GRID = "#1c2330", "#5c6675", "#e3e7ec"
# Okabe and Ito's colours without yellow, and two of Tol's: readers with any common colour blindness tell them apart.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, "#882255", "#332288")
LETTER = 6.4  # the mean width of a letter of 12 px
TOP = 58  # below the title and the subtitle


@dataclass(frozen=True)
class Figure:
    name: str  # of the file that it is saved as
    caption: str
    svg: str
    width: int


@dataclass(frozen=True)
class Scale:
    """Maps values from `low` to `high` onto pixels from `start` to `end`. Values beyond stay at the edge."""

    low: float
    high: float
    start: float
    end: float
    log: bool = False

    @classmethod
    def around(cls, values: ArrayLike, start: float, end: float, *, most: float = np.inf) -> Scale:
        """A scale with a little room around the finite values, and none past 0 or `most`."""
        finite = np.ma.masked_invalid(np.asarray(values, dtype=float)).compressed()
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
        room = 0.05 * (high - low if high - low > 1e-6 * abs(high) else abs(high) or 1)
        return cls(low - room if low < 0 else max(low - room, 0), min(high + room, most), start, end)

    def __call__(self, values: ArrayLike) -> Array:
        within = np.clip(np.asarray(values, dtype=float), self.low, self.high)
        share = (
            np.log(within / self.low) / np.log(self.high / self.low)
            if self.log
            else (within - self.low) / (self.high - self.low)
        )
        pixels: Array = self.start + share * (self.end - self.start)
        return pixels

    def ticks(self, most: int, *, whole: bool = False) -> Array:
        if self.log:
            powers: Array = 10 ** np.arange(np.ceil(np.log10(self.low)), np.log10(self.high) + 1e-9)
            return powers[:: len(powers) // (most + 1) + 1]
        rough = max((self.high - self.low) / most, whole)
        steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
        step = steps[steps >= rough][0]
        ticks: Array = np.arange(np.ceil(self.low / step), self.high / step + 1e-9) * step
        return ticks


def shortened(text: str, letters: int) -> str:
    """At most so many letters. Both ends stay, since options at the end tell methods apart."""
    return text if len(text) <= letters else f"{text[: letters // 2]}…{text[len(text) - (letters - 1) // 2 :]}"


def label_width(labels: Iterable[str], letters: int = 40) -> int:
    return round(LETTER * min(max(map(len, labels)), letters)) + 16


def _attributes(style: dict[str, object]) -> str:
    return "".join(f' {name.replace("_", "-")}="{value}"' for name, value in style.items())


def _points(x: ArrayLike, y: ArrayLike) -> list[str]:
    """Whole pixels, which keep the page small. Points that are undefined or repeat the last one are left out."""
    points = np.column_stack([x, y])
    points = points[np.isfinite(points).all(axis=1)].round().astype(int)
    moved = np.diff(points, axis=0, prepend=[[-1, -1]]).any(axis=1)
    return [f"{a} {b}" for a, b in points[moved].tolist()]


@dataclass(frozen=True)
class Drawing:
    """A figure in the making. Styles are SVG attributes, with underscores for hyphens; all text is escaped."""

    width: int
    height: int
    parts: list[str] = field(default_factory=list)

    def add(self, tag: str, content: str = "", tip: str = "", **style: object) -> None:
        inner = escape(printable(content), quote=False)
        if tip:
            inner += f"<title>{escape(printable(tip), quote=False)}</title>"
        self.parts.append(f"<{tag}{_attributes(style)}>{inner}</{tag}>" if inner else f"<{tag}{_attributes(style)}/>")

    def text(self, x: float, y: float, text: str, anchor: str = "start", letters: int = 200, **style: object) -> None:
        """Text that is centred on `y`. One that had to be shortened shows whole under the pointer."""
        if anchor != "start":
            style["text_anchor"] = anchor
        tip = text if len(text) > letters else ""
        self.add("text", shortened(text, letters), tip, x=round(x), y=round(y + 4), **style)

    def upright(self, x: float, y: float, text: str, anchor: str, letters: int = 200, angle: int = -90) -> None:
        self.text(x, y, text, anchor, letters, transform=f"rotate({angle} {x:.0f} {y:.0f})", fill=MUTED)

    def rect(self, x: float, y: float, width: float, height: float, fill: str, tip: str = "", **style: object) -> None:
        box = {"x": x, "y": y, "width": width, "height": height}
        self.add("rect", "", tip, **{name: f"{round(value, 1):g}" for name, value in box.items()}, fill=fill, **style)

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 1, tip: str = "", **style: object) -> None:
        if points := _points(x, y):
            path = "M" + " ".join(points) + "h0" * (len(points) == 1)
            self.add("path", "", tip, d=path, stroke=colour, stroke_width=width, **{"fill": "none", **style})

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, size: float, tip: str = "", **style: object) -> None:
        if points := _points(x, y):
            path = "".join(f"M{point}h0" for point in dict.fromkeys(points))
            self.add("path", "", tip, d=path, stroke=colour, stroke_width=size, **style)

    def x_axis(self, x: Scale, y: Scale, label: str, ticks: ArrayLike | None = None) -> None:
        values = x.ticks(7) if ticks is None else np.asarray(ticks)
        for value, at in zip(values, x(values), strict=True):
            self.line([at, at], [y.start, y.end], GRID)
            self.text(at, y.start + 12, f"{value:zg}", "middle", fill=MUTED)
        self.text((x.start + x.end) / 2, y.start + 30, label, "middle", fill=MUTED)

    def y_axis(self, x: Scale, y: Scale, label: str) -> None:
        values = y.ticks(6)
        for value, at in zip(values, y(values), strict=True):
            self.line([x.start, x.end], [at, at], GRID)
            self.text(x.start - 6, at, f"{value:zg}", "end", fill=MUTED)
        self.upright(12, (y.start + y.end) / 2, label, "middle")

    def legend(self, x: float, y: float, items: Sequence[tuple[str, str]]) -> None:
        """A row of labels, each with its colour."""
        for label, colour in items:
            self.rect(x, y - 5, 10, 10, colour, rx=2)
            self.text(x + 15, y, label, fill=MUTED)
            x += label_width([label]) + 12

    def figure(self, title: str, subtitle: str, caption: str) -> Figure:
        """The finished figure. It carries its title, so that it says what it is wherever it is pasted."""
        heading = Drawing(self.width, self.height)
        heading.rect(0, 0, self.width, self.height, "#fff")
        heading.text(6, 14, title, font_size=15, font_weight=600)
        # A long subtitle shrinks and is never cut, since it says whether the data is simulated or the split leaky.
        size = min(12, round(12 * (self.width - 12) / (0.9 * LETTER * len(subtitle)), 1))
        heading.text(6, 33, subtitle, letters=len(subtitle), fill=MUTED, font_size=size)
        name = "-".join(re.findall(r"[a-z0-9]+", f"{title} {subtitle}".lower()))[:120]
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" width="{self.width}" '
            f'height="{self.height}" role="img" aria-label="{escape(printable(f"{title}: {subtitle}"))}" '
            f'font-family="Helvetica,Arial,sans-serif" font-size="12" fill="{INK}" stroke-linecap="round" '
            f'stroke-linejoin="round">{"".join(heading.parts + self.parts)}</svg>'
        )
        return Figure(name, caption, svg, self.width)


def shade(share: float) -> str:
    """From near white at 0 to dark blue at 1. Lightness alone carries the value."""
    red, green, blue = (round(light + (dark - light) * share) for light, dark in ((244, 8), (248, 66), (252, 128)))
    return f"#{red:02x}{green:02x}{blue:02x}"


def ink_on(share: float) -> str:
    return "#fff" if share > 0.6 else INK
