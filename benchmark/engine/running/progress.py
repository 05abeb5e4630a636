"""A progress bar with the time remaining. It shows on a terminal, and leaves nothing behind."""

import contextlib
import sys
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that adds to the work done."""
    if not total or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield lambda done: None
        return
    from rich import progress as bars
    from rich.console import Console

    title_column = bars.TextColumn("{task.description}", markup=False)
    columns = (title_column, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn(), "left")
    console = Console(stderr=True)
    with bars.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, speed_estimate_period=600
    ) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.advance(task, done)
