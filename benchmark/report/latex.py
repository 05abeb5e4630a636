"""The tables and the methods paragraph as LaTeX that needs no package."""

import unicodedata
from collections.abc import Iterator, Sequence

from ..results import Results
from . import published
from .columns import Column, fitting
from .protocol import methods_paragraph
from .sheet import Sheet
from .words import printable

ROWS_ON_A_PAGE = 36
LETTERS_ON_A_LINE = 95  # of a table in \footnotesize, with the gaps between its columns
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
    "–": "--", "−": "$-$", "’": "'", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}",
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


def latex_of(results: Results, sheets: Sequence[Sheet]) -> str:
    paragraph, references = methods_paragraph(results)
    blocks = [OPENING, rf"\paragraph{{Methods.}} {escaped(paragraph)}"]
    blocks += [rf"\noindent {escaped(reference)}" for reference in references]
    tables = [(sheet.title, sheet.columns, " ".join([*sheet.notes, *sheet.absences])) for sheet in sheets]
    tables += [(rerun.title, rerun.columns, published.NOTE) for rerun in published.reruns_of(results)]
    for title, columns, notes in tables:
        for start in range(0, len(columns[0].cells) if columns else 1, ROWS_ON_A_PAGE):
            if len(blocks) % 16 == 0:
                blocks.append(r"\clearpage % LaTeX holds back only so many tables")
            rows = slice(start, start + ROWS_ON_A_PAGE)
            blocks.append("\n".join(_table(title, fitting(columns, LETTERS_ON_A_LINE), notes, rows)))
    return "\n\n".join([*blocks, "\\wearbenchend\n"])


def _table(title: str, columns: Sequence[Column], notes: str, rows: slice) -> Iterator[str]:
    yield r"\begin{table}[htbp]\centering\footnotesize"
    yield rf"\caption{{{escaped(title)}{', continued' * bool(rows.start)}.}}\smallskip"
    if columns:
        alignment = "".join("l" if column.values is None else "r" for column in columns)
        yield rf"\begin{{tabular}}{{{alignment}}}\hline"
        yield " & ".join(escaped(column.title) for column in columns) + r" \\ \hline"
        for cells in zip(*(_cells(column)[rows] for column in columns), strict=True):
            yield " & ".join(cells) + r" \\"
        yield r"\hline\end{tabular}"
    yield rf"\par\smallskip {escaped(notes)}"
    yield r"\end{table}"


def _cells(column: Column) -> list[str]:
    return [escaped(cell if column.values is None else cell.replace("-", "−")) for cell in column.cells]
