"""The leaderboard in a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..results import Results
from ..scoring.across import Ranking
from . import published
from .columns import Column, fitting
from .findings import findings_of, ranking_sentence
from .sheet import Sheet, sheets_of
from .words import printable

LEAST_LETTERS = 14  # that a name keeps on each line, however narrow the terminal


def print_leaderboard(results: Results, console: Console) -> None:
    """Print each table, any published figures, then the findings."""
    for sheet in sheets_of(results):
        _print_sheet(sheet, console)
    for rerun in published.reruns_of(results):
        console.print()
        say(console, rerun.title, "bold")
        _print_columns(console, rerun.columns)
        say(console, published.NOTE, "dim")
    for finding in findings_of(results):
        console.print()
        say(console, finding.subject, "bold")
        for sentence in finding.sentences:
            say(console, sentence)


def print_ranking(ranking: Ranking, datasets: int, console: Console, *, lower_is_better: bool) -> None:
    """Print the mean ranks and their verdict, then the test of each pair."""

    def figures(title: str, values: Sequence[float], form: str) -> Column:
        return Column(title, [format(value, form) for value in values], values)

    ranked, pairs = ranking.ranked, ranking.pairs
    say(console, f"{'Lower' if lower_is_better else 'Higher'} scores count as better.")
    ranks = figures("mean rank", [ranking.mean_ranks[method] for method in ranked], ".3f")
    _print_columns(console, [Column("method", ranked), ranks], [method in ranking.groups[0] for method in ranked])
    say(console, ranking_sentence(ranking, datasets))
    say(
        console,
        f"Friedman's statistic: {ranking.statistic:.3f}. Critical difference: {ranking.critical_difference:.3f}.",
    )
    console.print()
    say(console, "For reference, Wilcoxon's signed-rank test of each pair:")
    names = [Column("a", [pair.a for pair in pairs]), Column("b", [pair.b for pair in pairs])]
    p, p_holm = [pair.p for pair in pairs], [pair.p_holm for pair in pairs]
    _print_columns(console, [*names, figures("p", p, ".3g"), figures("p (Holm)", p_holm, ".3g")])


def say(console: Console, text: str, style: str = "") -> None:
    """Print text as it is, with no markup, and leave its wrapping to the terminal so that paths stay whole."""
    console.print(_shown(text, console), style=style, soft_wrap=True)


def _print_columns(console: Console, columns: Sequence[Column], bold: Sequence[bool] = ()) -> None:
    """Print a table. Names and long titles fold where room is short, and figures never do."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for column in columns:
        figures, longest = column.values is not None, max(map(len, column.cells), default=0)
        grid.add_column(
            _shown(column.title, console),
            justify="right" if figures else "left",
            no_wrap=figures and len(column.title) <= LEAST_LETTERS,
            overflow="fold",
            min_width=longest if figures else min(longest, LEAST_LETTERS),
        )
    for index, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        grid.add_row(*(_shown(cell, console) for cell in cells), style="bold" if bold and bold[index] else None)
    console.print(grid, crop=False)


def _print_sheet(sheet: Sheet, console: Console) -> None:
    console.print()
    say(console, sheet.title, "bold reverse red" if sheet.standings.table.leaky else "bold")
    if sheet.columns:
        _print_columns(console, fitting(sheet.columns, console.width), sheet.best)
    for absence in sheet.absences:
        say(console, absence, "yellow")
    for note in sheet.notes:
        say(console, note, "red" if note.startswith("LEAKY") else "dim")


def _shown(text: str, console: Console) -> Text:
    return Text(printable(text).encode(console.encoding, "replace").decode(console.encoding))
