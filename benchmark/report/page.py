"""The report as one HTML page that works offline, and its tables for a notebook."""

from __future__ import annotations

import base64
import gzip
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from .figures import catalogue
from .figures.embed import POLICY, drawing_html, figure_html
from .figures.figure import Figure
from .text import columns, words
from .text.content import Board, Content, meaning_of
from .text.notes import ALARMS
from .text.verdicts import table_sentences

if TYPE_CHECKING:
    from ..results import Results

MOST_DETAILED = 600  # leaderboard rows with figures of their own; past that, each table's leaders get them
MOST_UNPACKED = 100  # past so many rows, the figures of all but each table's leader are stored compressed


@dataclass(frozen=True)
class Detail:
    """One method in one table."""

    method: str
    meaning: str
    figures: Sequence[Figure]
    trouble: str


@dataclass(frozen=True)
class PageSection:
    """One table."""

    board: Board
    sentences: Sequence[str]
    figures: Sequence[Figure]
    details: Sequence[Detail]


def page_of(content: Content, cache_dir: Path | None = None) -> str:
    sections = list(_sections(content))
    return _template("page.html").render(
        content=content,
        sections=sections,
        overview={kind: list(draw(content.results.tables)) for kind, draw in catalogue.OF_RUN.items()},
        large=sum(len(section.details) for section in sections) > MOST_UNPACKED,
        packed=_packed,
        figure_html=figure_html,
        policy=POLICY,
        drawing=drawing_html(cache_dir),
    )


def notebook_html(results: Results) -> str:
    return _template("notebook.html").render(boards=Content(results).boards)


def _template(name: str) -> jinja2.Template:
    templates = jinja2.Environment(
        bytecode_cache=jinja2.FileSystemBytecodeCache(),  # compiling would be a tenth of a cached rerun
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(words=words, layout=columns, alarms=ALARMS)
    return templates.get_template(name)


def _packed(html: str) -> str:
    return base64.b64encode(gzip.compress(html.encode(), compresslevel=4, mtime=0)).decode()


def _sections(content: Content) -> Iterator[PageSection]:
    boards = content.boards
    said = {sentence for finding in content.findings for sentence in finding.sentences}
    scored = sum(bool(board.standings.table.scored) for board in boards)
    most = max(MOST_DETAILED // max(scored, 1), 1)
    for board in boards:
        standings = board.standings
        with_predictions = [method for method in standings.methods if method in standings.table.scored]
        details = [
            Detail(method, " ".join(meaning_of(standings, method)), *catalogue.of_method(standings.table, method))
            for method in with_predictions[:most]
        ]
        sentences = table_sentences(standings)
        unsaid = [*sentences[:1], *(sentence for sentence in sentences[1:] if sentence not in said)]
        yield PageSection(board, unsaid, catalogue.of_table(standings), details)
