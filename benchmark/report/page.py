"""The report as one HTML page that works offline."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import pandas as pd

from ..results import Results
from ..scoring.table import ROW_KEY, TABLE_KEY, Record, Table, grouped
from . import published, words
from .findings import across_label, across_sentences, by_problem, findings_of, table_sentences
from .fit_figures import embedding_figures, fit_figures
from .prediction_figures import prediction_figures
from .protocol import data_summary, methods_paragraph
from .score_figures import against_noise, against_time, critical_difference, leakage_gap, score_intervals
from .sheet import Sheet
from .svg import Figure
from .tool_figures import fold_map, heat_map

MOST_DETAILED = 600  # leaderboard rows with figures of their own; past that, each table's leaders get them
MOST_UNPACKED = 100  # past so many rows, figures that are not yet shown are stored compressed, to open quickly


@dataclass(frozen=True)
class Detail:
    """One method in one table."""

    entry: Record
    figures: Sequence[Figure]
    trouble: str = ""


@dataclass(frozen=True)
class Section:
    """One table."""

    sheet: Sheet
    sentences: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    details: Sequence[Detail] = ()


@dataclass(frozen=True)
class Page:
    html: str
    figures: Sequence[Figure]  # the main ones, which are also saved as files


def page_of(results: Results, sheets: Sequence[Sheet]) -> Page:
    sections = list(_sections(results, sheets))
    gaps = [leakage_gap(splits) for splits in by_problem(results.standings) if len(splits) > 1]
    rankings = [(across, critical_difference(across)) for across in results.across]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = templates.get_template("page.html").render(
        record=results.legacy,
        findings=findings_of(results),
        reruns=published.reruns_of(results),
        published_note=published.NOTE,
        gaps=gaps,
        rankings=rankings,
        sections=sections,
        methods=methods_paragraph(results),
        large=sum(len(section.details) for section in sections) > MOST_UNPACKED,
        packed=_packed,
        words=words,
        data_summary=data_summary,
        across_label=across_label,
        across_sentences=across_sentences,
    )
    scores = [section.figures[0] for section in sections if section.figures]
    return Page(html, [*gaps, *(figure for _, figure in rankings), *scores])


def _packed(html: str) -> str:
    return base64.b64encode(gzip.compress(html.encode(), compresslevel=6, mtime=0)).decode()


def _sections(results: Results, sheets: Sequence[Sheet]) -> Iterator[Section]:
    """Each table with its figures, the clean ones first."""
    folds, fits, robustness = (grouped(each, TABLE_KEY) for each in (results.folds, results.fits, results.robustness))
    most = max(MOST_DETAILED // max(sum(bool(sheet.rows) for sheet in sheets), 1), 1)
    for sheet in sorted(sheets, key=lambda sheet: sheet.precedence):
        standings, table = sheet.standings, sheet.standings.table
        if not sheet.rows:
            yield Section(sheet)
            continue
        figures = [score_intervals(standings), against_time(standings, sheet.rows), heat_map(standings)]
        if table.key in robustness:
            figures.append(against_noise(standings, robustness[table.key]))
        if table.key in folds:
            figures.append(fold_map(table, folds[table.key]))
        told = _first_diagnostics(fits[table.key]) if table.key in fits else {}
        details = [_detail(results, table, method, told.get(method, [])) for method in list(standings.methods)[:most]]
        yield Section(sheet, table_sentences(standings), figures, details)


def _first_diagnostics(fits: pd.DataFrame) -> dict[str, list[str]]:
    """Each method's diagnostics of the first seed and repeat, as stored."""
    first = fits[(fits["seed"] == fits["seed"].min()) & (fits["repeat"] == fits["repeat"].min())]
    return dict(first.groupby("method")["diagnostics"].agg(list))


def _detail(results: Results, table: Table, method: str, diagnostics: Sequence[str]) -> Detail:
    entry, figures = table.entries[method], list(prediction_figures(table, method))
    try:
        fits = [json.loads(text or "{}") for text in diagnostics]
        figures += fit_figures(table, method, fits)
        if embedded := [fit["embeddings"] for fit in fits if fit.get("embeddings")]:
            own = (results.predictions[ROW_KEY] == [*table.key, method]).all(axis=1)
            figures += embedding_figures(table, method, embedded, results.predictions[own])
    except (AttributeError, LookupError, TypeError, ValueError) as error:  # a plugin may return any diagnostics
        return Detail(entry, figures, trouble=f"Its diagnostics are not in a form that can be drawn: {error!r}")
    return Detail(entry, figures)
