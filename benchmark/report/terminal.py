"""The leaderboard in a terminal."""

from rich.console import Console

from ..results import Results


def print_leaderboard(results: Results, console: Console) -> None:
    console.print(results.leaderboard.dropna(axis=1, how="all").to_string(), markup=False)
