"""The leaderboard in a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..scoring.across import Ranking
from .text.columns import Sheet, TextColumn, fitting, in_parts, names
from .text.content import Board, Content
from .text.findings import Passage
from .text.notes import ALARMS
from .text.ranks import ranking_sentence
from .text.words import printable

if TYPE_CHECKING:
    from ..results import Results

FILE_WIDTH = 120  # letters on a line, where the output goes to a file or another program
PLAIN = str.maketrans({"µ": "u", "μ": "u", "²": "2", "·": "|", "–": "-", "−": "-", "×": "x", "“": '"', "”": '"'})


def print_leaderboard(results: Results, console: Console) -> None:
    """Print each table, any published figures, what the checks found, the findings, and then the overall rankings.

    What matters most comes last, where a terminal leaves it in view.
    """
    content = Content(results)
    for board in content.boards:
        _print_board(board, console)
    print_sheets([*content.sizes, *content.published], console)
    for passage in content.data_notes:
        _print_passage(replace(passage, subject=f"Data checks: {passage.subject}"), console)
    for passage in content.findings:
        _print_passage(replace(passage, subject=f"Findings: {passage.subject}"), console)
    # The ranking of a single table has been printed above.
    rankings = zip(content.overall, results.tables.rankings, strict=True)
    print_sheets([*(sheet for sheet, each in rankings if len(each.pool.members) > 1), *content.joined], console)


def print_sheets(sheets: Iterable[Sheet], console: Console) -> None:
    for sheet in sheets:
        _print_heading(sheet, console)
        for columns in in_parts(sheet.columns, _room(console)):
            _print_columns(console, columns, sheet.starred)
        _print_notes(sheet, console)


def print_ranking(ranking: Ranking, datasets: int, console: Console, *, lower_is_better: bool) -> None:
    """Print the mean ranks and their verdict, then the test of each pair."""

    def figures(title: str, values: Sequence[float], form: str) -> TextColumn:
        return TextColumn(title, [format(value, form) for value in values], values)

    say(console, f"{'Lower' if lower_is_better else 'Higher'} scores count as better.")
    ranks = figures("mean rank", [ranking.mean_ranks[method] for method in ranking.ranked], ".3f")
    best = ranking.groups[0]
    _print_columns(console, [names(ranking.ranked), ranks], [method in best for method in ranking.ranked])
    say(console, ranking_sentence(ranking, datasets))
    say(
        console,
        f"Friedman's statistic: {ranking.statistic:.3f}. Critical difference: {ranking.critical_difference:.3f}.",
    )
    console.print()
    say(console, "For reference, Wilcoxon's signed-rank test of each pair:")
    pairs = [
        TextColumn("a", [pair.a for pair in ranking.pairs]),
        TextColumn("b", [pair.b for pair in ranking.pairs]),
        figures("p", [pair.p for pair in ranking.pairs], ".3g"),
        figures("p (Holm)", [pair.p_holm for pair in ranking.pairs], ".3g"),
    ]
    _print_columns(console, pairs)


def say(console: Console, text: str, style: str = "") -> None:
    """Print text as it is, with no markup, and leave its wrapping to the terminal so that paths stay whole."""
    console.print(_shown(text, console), style=style, soft_wrap=True)


def _room(console: Console) -> int:
    return console.width if console.is_terminal else max(console.width, FILE_WIDTH)


def _print_board(board: Board, console: Console) -> None:
    sheet = board.sheet
    _print_heading(sheet, console)
    for columns in in_parts(fitting(sheet.columns, _room(console)), _room(console)):
        _print_columns(console, columns, sheet.starred)
    for absence in board.absences:
        say(console, absence, "yellow")
    _print_notes(sheet, console)
    print_sheets(board.of_tests, console)


def _print_heading(sheet: Sheet, console: Console) -> None:
    console.print()
    say(console, sheet.heading, "bold reverse red" if sheet.leaky else "bold")


def _print_notes(sheet: Sheet, console: Console) -> None:
    for note in sheet.notes:
        say(console, note, "red" if note.startswith(ALARMS) else "dim")


def _print_passage(passage: Passage, console: Console) -> None:
    console.print()
    say(console, passage.subject, "bold")
    for sentence in passage.sentences:
        say(console, sentence, "red" if sentence.startswith(ALARMS) else "")


def _print_columns(console: Console, columns: Sequence[TextColumn], bold: Sequence[bool] = ()) -> None:
    """Print a table. Only long titles and very long names fold."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for column in columns:
        justify: Literal["left", "right"] = "left" if column.values is None else "right"
        grid.add_column(
            _shown(column.title, console),
            justify=justify,
            overflow="fold",
            min_width=column.letters,
            max_width=column.letters,
        )
    for index, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        grid.add_row(*(_shown(cell, console) for cell in cells), style="bold" if bold and bold[index] else None)
    console.print(grid, crop=False)


def _shown(text: str, console: Console) -> Text:
    """The text in letters that this console has."""
    text = printable(text)
    if not console.encoding.startswith("utf"):
        text = text.translate(PLAIN)
    return Text(text.encode(console.encoding, "replace").decode(console.encoding))
