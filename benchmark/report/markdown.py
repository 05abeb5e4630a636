"""The report as Markdown, for someone who reads nothing else: what was run, what was found, and every table."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from .text.columns import DETAIL, Sheet, TextColumn
from .text.content import Content
from .text.findings import Passage
from .text.words import printable

ENTITIES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;"})


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", printable(text)).translate(ENTITIES)


def markdown_of(content: Content) -> str:
    paragraph, references = content.methods
    sections = {
        "Findings": _passages(content.findings),
        "Beside the published figures": _sheets(content.published),
        "Leaderboards": _boards(content),
        "More training tools": _sheets(content.sizes),
        "Mean ranks": _sheets(content.ranks),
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


def _boards(content: Content) -> Iterator[str]:
    for board in content.boards:
        columns = [column for column in board.sheet.columns if column.level < DETAIL]
        main = replace(board.sheet, columns=columns, notes=[*board.sheet.notes, *board.absences])
        yield from _sheets([main, *board.further])


def _sheets(sheets: Iterable[Sheet]) -> Iterator[str]:
    for sheet in sheets:
        yield f"### {escaped(sheet.heading)}"
        yield _table(sheet.columns)
        yield _bullets(sheet.notes)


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
