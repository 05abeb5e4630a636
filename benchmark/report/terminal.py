"""The leaderboard in a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..results import Results
from .findings import findings_of
from .sheet import Column, Sheet, sheets_of
from .words import printable


def print_leaderboard(results: Results, console: Console) -> None:
    """Print each table, then the findings."""
    for sheet in sheets_of(results):
        _print_sheet(sheet, console)
    for finding in findings_of(results):
        console.print()
        say(console, finding.subject, "bold")
        for sentence in finding.sentences:
            say(console, sentence)


def say(console: Console, text: str, style: str = "") -> None:
    """Print text as it is, with no markup, and leave its wrapping to the terminal so that paths stay whole."""
    console.print(_shown(text, console), style=style, soft_wrap=True)


def print_columns(console: Console, columns: Sequence[Column], bold: Sequence[bool] = ()) -> None:
    """Print a table. Names fold where room is short, and figures never do."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for column in columns:
        figures = column.values is not None
        grid.add_column(
            _shown(column.title, console), justify="right" if figures else "left", no_wrap=figures, overflow="fold"
        )
    for index, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        grid.add_row(*(_shown(cell, console) for cell in cells), style="bold" if bold and bold[index] else None)
    console.print(grid)


def _print_sheet(sheet: Sheet, console: Console) -> None:
    console.print()
    say(console, sheet.title, "bold reverse red" if sheet.standings.table.leaky else "bold")
    if sheet.columns:
        print_columns(console, sheet.fitting(console.width), sheet.best)
    for absence in sheet.absences:
        say(console, absence, "yellow")
    for log in dict.fromkeys(entry["log"] for entry in sheet.unscored if entry.get("log")):
        say(console, f"Log: {log}", "yellow")
    for note in sheet.notes:
        say(console, note, "red" if note.startswith("LEAKY") else "dim")


def _shown(text: str, console: Console) -> Text:
    return Text(printable(text).encode(console.encoding, "replace").decode(console.encoding))
