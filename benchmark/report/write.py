"""Write every output of a run."""

from pathlib import Path

from ..results import Results
from .spreadsheet import write_csv


def write_report(results: Results, folder: str | Path) -> list[Path]:
    """Save the results and their report in place of the folder's last run, and return the files."""

    def write(draft: Path) -> None:
        write_csv(results.leaderboard, draft / "leaderboard.csv")
        write_csv(results.comparisons, draft / "comparisons.csv")
        write_csv(results.per_tool, draft / "per_tool.csv")
        if len(results.robustness):
            write_csv(results.robustness, draft / "robustness.csv")

    return results.save(folder, write)
