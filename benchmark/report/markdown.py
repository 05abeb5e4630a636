"""The findings and tables as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..results import Results
from .findings import findings_of
from .protocol import methods_paragraph
from .sheet import DETAIL, Sheet
from .words import printable

ENTITIES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;"})


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", printable(text)).translate(ENTITIES)


def markdown_of(results: Results, sheets: Sequence[Sheet]) -> str:
    blocks = ["# Leaderboard", escaped(results.record["study"].get("about") or ""), "## Findings"]
    for finding in findings_of(results):
        blocks += [f"**{escaped(finding.subject)}**", _bullets(finding.sentences)]
    for sheet in sheets:
        notes = _bullets([*sheet.absences, *sheet.notes])
        blocks += [f"## {escaped(sheet.title)}", "\n".join(_table(sheet)), notes]
    for name, data in results.record["datasets"].items():
        if remarks := [*data["notes"], *data["findings"]]:
            blocks += [f"## Notes on {'the simulated ' * data['simulated']}{escaped(name)}", _bullets(remarks)]
    paragraph, references = methods_paragraph(results)
    command = "\n".join(f"    {line}" for line in results.record["command"].splitlines())
    blocks += ["## Methods", escaped(paragraph), _bullets(references), "## To reproduce", command]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(sentence)}" for sentence in sentences)


def _table(sheet: Sheet) -> Iterator[str]:
    columns = [column for column in sheet.columns if column.level < DETAIL]
    if columns:
        rows = [[escaped(column.title) for column in columns]]
        rows += [["---" if column.values is None else "--:" for column in columns]]
        rows += [list(map(escaped, cells)) for cells in zip(*(column.cells for column in columns), strict=True)]
        yield from (f"| {' | '.join(row)} |" for row in rows)
