"""The report as Markdown, for someone who reads nothing else: what was run, what was found, and every table."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from .figures.figure import Figure
from .text.columns import DETAIL, Sheet, TextColumn
from .text.content import Content
from .text.findings import Passage
from .text.words import printable

Pictures = Mapping[str, Sequence[str]]  # the lines that show figures, by their subject
ENTITIES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;"})


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", printable(text)).translate(ENTITIES)


def markdown_of(content: Content, files: Mapping[str, Figure]) -> str:
    """`files` are the figures that lie beside it, by their paths. Each is shown under the table of its subject."""
    pictures: dict[str, list[str]] = {}
    for path, figure in files.items():
        pictures.setdefault(figure.subject, []).append(f"![{escaped(f'{figure.title}: {figure.subject}')}]({path})")
    subjects = {sheet.subject for sheet in (*content.overall, *content.sizes, *content.ranks)}
    subjects |= {board.sheet.subject for board in content.boards}
    paragraph, references = content.methods
    sections = {
        "Against the reference": _sheets(content.joined),
        "Overall ranking": _sheets(content.overall, pictures),
        "Findings": _passages(content.findings),
        "Beside the published figures": _sheets(content.published),
        "Split by split": (picture for subject, own in pictures.items() if subject not in subjects for picture in own),
        "Leaderboards": _boards(content, pictures),
        "More training tools": _sheets(content.sizes, pictures),
        "Mean ranks": _sheets(content.ranks, pictures),
        "What the names stand for": [_definitions(content.legend)],
        "What the words mean": [_definitions(content.glossary)],
        "Notes on the data": _passages(content.data_notes),
        "Methods": [escaped(paragraph), _bullets(references)],
        "To reproduce": ["\n".join(f"    {line}" for line in content.record.command.splitlines())],
    }
    blocks = ["# Leaderboard", _bullets(content.facts), escaped(content.record.study.about)]
    for title, own in sections.items():
        if filled := list(filter(None, own)):
            blocks += [f"## {title}", *filled]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _boards(content: Content, pictures: Pictures) -> Iterator[str]:
    for board in content.boards:
        columns = [column for column in board.sheet.columns if column.level < DETAIL]
        main = replace(board.sheet, columns=columns, notes=[*board.sheet.notes, *board.absences])
        yield from _sheets([main], pictures)
        yield from _sheets(board.further)


def _sheets(sheets: Iterable[Sheet], pictures: Pictures | None = None) -> Iterator[str]:
    for sheet in sheets:
        yield f"### {escaped(sheet.heading)}"
        yield _table(sheet.columns)
        yield _bullets(sheet.notes)
        yield from (pictures or {}).get(sheet.subject, ())


def _passages(passages: Iterable[Passage]) -> Iterator[str]:
    for passage in passages:
        yield f"**{escaped(passage.subject)}**"
        yield _bullets(passage.sentences)


def _definitions(meanings: Mapping[str, str]) -> str:
    return _bullets(f"{name}: {meaning}" for name, meaning in meanings.items())


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(sentence)}" for sentence in sentences)


def _table(columns: Sequence[TextColumn]) -> str:
    if not columns:
        return ""
    rows = [[escaped(column.title) for column in columns]]
    rows += [["---" if column.values is None else "--:" for column in columns]]
    rows += [list(map(escaped, cells)) for cells in zip(*(column.cells for column in columns), strict=True)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
