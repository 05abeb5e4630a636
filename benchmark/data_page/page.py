"""Chooses what the page shows, and writes it. It reads only the few recordings that it draws."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from ..data.checks.finding import Finding
from ..data.dataset import Dataset
from ..data.survey import Survey
from ..grouping import evenly
from ..report.figures.embed import POLICY, drawing_html, figure_html
from ..report.figures.figure import Figure
from .lives import label_figures, levels, subject
from .recordings import Outline, outline, spectra, traces

SHOWN_TOOLS = 3
SHOWN_CLASSES = 6
MANY_CHANNELS = 8  # with more, one tool and half the classes are shown
SIDE_BY_SIDE = 3
FINDINGS_DRAWN = 12
CHANNELS_OF_A_FINDING = 4
FEATURES_OF_A_FINDING = 6

Outlines = Callable[[int], Outline]


@dataclass(frozen=True)
class Evidence:
    """A finding, with what shows it."""

    finding: Finding
    figure: Figure | None = None
    rows: pd.DataFrame | None = None


def data_page(
    dataset: Dataset,
    surveys: list[Survey] | None,
    summary: Mapping[str, str],
    findings: list[Finding],
    cache_dir: Path | None = None,
) -> str:
    """One HTML file that works offline."""
    sections = {"Labels": label_figures(dataset)}
    evidence = [Evidence(finding, rows=_rows_behind(dataset, finding)) for finding in findings]
    if surveys:
        outlines = functools.cache(lambda row: outline(dataset, row, surveys[row]))
        groups = [(title, list(map(outlines, rows))) for title, rows in _examples(dataset)]
        sections["Recordings"] = [traces(dataset, title, shown, dataset.channels) for title, shown in groups]
        sections["Spectra"] = [spectra(dataset, f"Spectra: {title}", shown) for title, shown in groups]
        for place, finding in enumerate(findings[:FINDINGS_DRAWN]):
            evidence[place] = Evidence(finding, _drawn(dataset, finding, outlines), evidence[place].rows)
    sections["Levels over life"] = levels(dataset, surveys)

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.render(
        name=subject(dataset),
        summary=summary,
        evidence=evidence,
        sections={heading: figures for heading, figures in sections.items() if figures},
        policy=POLICY,
        figure=figure_html,
        drawing=drawing_html(cache_dir),
    )


def _examples(dataset: Dataset) -> Iterator[tuple[str, list[int]]]:
    """Titles, with the rows to draw under each: the start and end of a few lives, and one recording of each class."""
    table = dataset.table
    tools, classes = SHOWN_TOOLS, SHOWN_CLASSES
    if len(dataset.channels) > MANY_CHANNELS:
        tools, classes = 1, SIDE_BY_SIDE
    labelled = table[table["label"] != ""].drop_duplicates("label").index[:classes]
    if dataset.ordered or labelled.empty:
        lives = sorted(table.groupby("tool").indices.values(), key=min)
        lives = [life for life in lives if len(life) > 1] or lives
        for tool in evenly(len(lives), tools, ends=True):
            life = lives[tool]
            when = "early and late in life" if dataset.ordered else "first and last rows"
            yield f"Tool {table['tool'][life[0]]}, {when}", sorted({life[0], life[-1]})
    for start in range(0, len(labelled), SIDE_BY_SIDE):
        rows = list(labelled[start : start + SIDE_BY_SIDE])
        yield f"One recording of {', '.join(table['label'][rows])}", rows


def _positions(dataset: Dataset, finding: Finding) -> list[int]:
    return list(pd.Index(dataset.table["recording"]).get_indexer(finding.recordings))


def _drawn(dataset: Dataset, finding: Finding, outlines: Outlines) -> Figure | None:
    rows = _positions(dataset, finding)[:SIDE_BY_SIDE]
    if finding.channels and not rows:  # it holds in every recording
        rows = list(evenly(len(dataset.table), SIDE_BY_SIDE, ends=True))
    if not rows:
        return None
    channels = (finding.channels or dataset.channels)[:CHANNELS_OF_A_FINDING]
    return traces(dataset, "Behind this finding", list(map(outlines, rows)), channels)


def _rows_behind(dataset: Dataset, finding: Finding) -> pd.DataFrame | None:
    if not finding.recordings:
        return None
    positions = _positions(dataset, finding)
    columns = ["recording", "tool", "order", "clock", "wear", "label", "rul", *dataset.settings]
    rows = dataset.table[columns].iloc[positions].replace("", np.nan).dropna(axis=1, how="all")
    if dataset.features is not None:
        rows = pd.concat([rows, dataset.features.iloc[positions, :FEATURES_OF_A_FINDING]], axis=1)
    return rows.astype(object).where(rows.notna(), "").map(_cell)


def _cell(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)
