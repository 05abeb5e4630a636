"""The tables and the methods paragraph as LaTeX that needs no package."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .text.columns import DETAIL, Sheet, TextColumn, in_parts
from .text.content import Board, Content, legend_of
from .text.words import LEAKY, printable

LINES_ON_A_PAGE = 46
LETTERS_ON_A_LINE = 88  # of a table in \footnotesize, with the gaps between its columns
LETTER = 0.53  # of an em
FLOATS_HELD = 12  # LaTeX holds back only so many tables
OPENING = r"""% Compile this file alone, \input it, or paste a table from it. It needs no package.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\wearbenchend{}
\else
  \documentclass{article}
  \addtolength{\textwidth}{4cm}\addtolength{\oddsidemargin}{-2cm}
  \def\wearbenchend{\end{document}}
  \begin{document}
\fi
"""
SPELLED = {
    **{letter: "\\" + letter for letter in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\`{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", '"': "''",
    "µ": r"$\mu$", "μ": r"$\mu$", "²": "$^2$", "×": r"$\times$", "·": r"$\cdot$", "°": r"$^\circ$",
    "–": "--", "−": "$-$", "’": "'", "“": "``", "”": "''", "α": r"$\alpha$",
    "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}",
}  # fmt: skip
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def escaped(text: str) -> str:
    """The text in ASCII. A letter that LaTeX's own fonts lack is given by its code point."""
    return "".join(map(_letter, printable(text)))


def _letter(letter: str) -> str:
    if letter in SPELLED or letter.isascii():
        return SPELLED.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(letter):04X})"


def latex_of(content: Content) -> str:
    paragraph, references = content.methods
    blocks = [OPENING, rf"\paragraph{{Methods.}} {escaped(paragraph)}"]
    blocks += [rf"\noindent {escaped(reference)}" for reference in references]
    for passage in content.data_notes:
        blocks.append(rf"\paragraph{{Notes on {escaped(passage.subject)}.}} {escaped(' '.join(passage.sentences))}")
    sheets = [sheet for board in content.boards for sheet in (_leaderboard(board), *board.further)]
    sheets = [*content.joined, *content.overall, *sheets, *content.sizes, *content.ranks, *content.published]
    floats = (block for sheet in sheets for block in _floats(sheet))
    for number, block in enumerate(floats, 1):
        blocks.append(block)
        if number % FLOATS_HELD == 0:
            blocks.append(r"\clearpage")
    return "\n\n".join([*blocks, "\\wearbenchend\n"])


def _leaderboard(board: Board) -> Sheet:
    """With notes that define its rows, so that it can be pasted alone."""
    split = f"The split is “{board.standings.table.record.split}”."
    legend = [f"{names}: {meaning}" for names, meaning in legend_of([board.standings]).items()]
    columns = [column for column in board.sheet.columns if column.level < DETAIL]
    return replace(board.sheet, columns=columns, notes=[*board.sheet.notes, split, *board.absences, *legend])


def _floats(sheet: Sheet) -> Iterator[str]:
    """A wide table goes on below itself, a long one in a further float, and notes that no page would hold after it."""
    notes = " ".join(sheet.notes)
    if sheet.leaky and not notes.startswith("LEAKY"):
        notes = f"{LEAKY} {notes}"
    note_lines = len(notes) // LETTERS_ON_A_LINE
    notes_fit = note_lines <= LINES_ON_A_PAGE // 2
    pages: list[list[str]] = [[]]
    room = LINES_ON_A_PAGE - (note_lines if notes_fit else 0)
    used = 0
    for columns in in_parts(sheet.columns, LETTERS_ON_A_LINE):
        for tabular, lines in _tabulars(columns, room):
            if used + lines > room and pages[-1]:
                pages.append([])
                used = 0
            pages[-1].append(tabular)
            used += lines
    below = escaped(notes if notes_fit else sheet.notes[0])
    for number, tabulars in enumerate(pages):
        caption = f"{sheet.caption} (Continued.)" if number else sheet.caption
        yield "\n".join(
            [
                r"\begin{table}[htbp]\centering\footnotesize\setlength{\tabcolsep}{4pt}",
                rf"\caption{{{escaped(caption)}}}\smallskip",
                "\n\\par\\medskip\n".join(tabulars),
                rf"\par\smallskip\parbox{{\linewidth}}{{\raggedright {below}}}",
                r"\end{table}",
            ]
        )
    if not notes_fit:
        yield rf"\clearpage\noindent{{\footnotesize\raggedright {escaped(notes)}\par}}"


def _tabulars(columns: Sequence[TextColumn], room: int) -> Iterator[tuple[str, int]]:
    """Tabulars of at most so many lines, each with the lines that it takes."""
    titles = [textwrap.wrap(column.title, column.letters) or [""] for column in columns]
    head = " & ".join(_stacked(lines, column) for lines, column in zip(titles, columns, strict=True))
    alignment = "".join("l" if column.values is None else "r" for column in columns)
    opening = [rf"\begin{{tabular}}{{{alignment}}}\hline", rf"{head} \\ \hline"]
    rows: list[str] = []
    lines = head_lines = max(map(len, titles)) + 1
    for index in range(len(columns[0].cells)):
        height = max(len(column.cells[index]) // (column.letters + 1) + 1 for column in columns)
        if rows and lines + height > room:
            yield "\n".join([*opening, *rows, r"\hline\end{tabular}"]), lines
            rows = []
            lines = head_lines
        rows.append(" & ".join(_cell(column, index) for column in columns) + r" \\")
        lines += height
    yield "\n".join([*opening, *rows, r"\hline\end{tabular}"]), lines


def _stacked(lines: Sequence[str], column: TextColumn) -> str:
    if len(lines) == 1:
        return escaped(lines[0])
    side = "l" if column.values is None else "r"
    stack = r"\\{}".join(map(escaped, lines))
    return rf"\shortstack[{side}]{{{stack}}}"


def _cell(column: TextColumn, index: int) -> str:
    text = column.cells[index]
    if column.values is not None:
        return escaped(text.replace("-", "−"))
    if len(text) <= column.letters:
        return escaped(text)
    breakable = r"\allowbreak{}".join(map(escaped, re.split(r"(?<=[:,+/_])", text)))
    return rf"\parbox[t]{{{LETTER * column.letters:.0f}em}}{{\raggedright {breakable}\strut}}"
