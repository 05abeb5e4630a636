"""Write every output of a run."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..scoring.across import across_frames
from .figures.catalogue import to_save
from .figures.figure import Figure
from .figures.kept import drawing, kept_svg
from .latex import latex_of
from .markdown import markdown_of
from .page import page_of
from .spreadsheet import write_csv
from .text.content import Content

if TYPE_CHECKING:
    from ..results import Results


def write_report(
    results: Results, folder: str | Path, cache_dir: Path | None = None, figures: Sequence[str] = ()
) -> list[Path]:
    """Save the results and their report in place of the folder's last run, and return the files.

    figures: the formats in which to write every figure. The main ones are always written as SVG.
    """
    main = {f"figures/{name}.svg": figure for name, figure in _by_name(to_save(results, every=False)).items()}
    with drawing((figure.spec for figure in main.values()), cache_dir):
        frames = _frames(results)
        content = Content(results)
        texts = {
            "leaderboard.md": markdown_of(content, main),
            "leaderboard.tex": latex_of(content),
            "leaderboard.html": page_of(content, cache_dir),
        }
    texts |= {path: kept_svg(figure.spec, cache_dir) for path, figure in main.items()}
    drawn = _by_name(to_save(results, every=True)) if figures else {}

    def write(draft: Path) -> None:
        (draft / "figures").mkdir()
        for name, frame in frames.items():
            write_csv(frame, draft / f"{name}.csv")
        for name, text in texts.items():
            (draft / name).write_text(text, encoding="utf-8", newline="\n")
        for (name, figure), form in itertools.product(drawn.items(), figures):
            figure.save(draft / "figures" / f"{name}.{form}")

    return results.save(folder, write)


def _frames(results: Results) -> dict[str, pd.DataFrame]:
    always = {
        "leaderboard": results.leaderboard,
        "comparisons": results.comparisons,
        "duels": results.duels,
        "per_tool": results.per_tool,
    }
    ranks, pairs = across_frames(results.across)
    with_rows = {
        "overall": results.overall,
        "decisions": results.decisions,
        "inspections": results.inspections,
        "per_class": results.per_class,
        "robustness": results.robustness,
        "importances": results.importances,
        "ranks": ranks,
        "pairs": pairs,
    }
    return always | {name: frame for name, frame in with_rows.items() if len(frame)}


def _by_name(figures: Iterable[Figure]) -> dict[str, Figure]:
    named: dict[str, Figure] = {}
    for figure in figures:
        names = itertools.chain([figure.name], (f"{figure.name}-{number}" for number in itertools.count(2)))
        named[next(name for name in names if name not in named)] = figure
    return named
