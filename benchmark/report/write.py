"""Write every output of a run."""

from collections.abc import Iterable
from pathlib import Path

from ..results import Results
from ..scoring.across import across_frames
from .latex import latex_of
from .markdown import markdown_of
from .page import page_of
from .sheet import sheets_of
from .spreadsheet import write_csv
from .svg import Figure


def write_report(results: Results, folder: str | Path) -> list[Path]:
    """Save the results and their report in place of the folder's last run, and return the files."""
    ranks, pairs = across_frames(results.across)
    frames = {"leaderboard": results.leaderboard, "comparisons": results.comparisons, "per_tool": results.per_tool}
    optional = {"robustness": results.robustness, "ranks": ranks, "pairs": pairs}
    frames |= {name: frame for name, frame in optional.items() if len(frame)}
    sheets = sheets_of(results)
    texts = {"leaderboard.md": markdown_of(results, sheets), "leaderboard.tex": latex_of(results, sheets)}
    page = page_of(results, sheets)
    texts |= {"leaderboard.html": page.html, **_figure_files(page.figures)}

    def write(draft: Path) -> None:
        for name, frame in frames.items():
            write_csv(frame, draft / f"{name}.csv")
        for name, text in texts.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8", newline="\n")

    return results.save(folder, write)


def _figure_files(figures: Iterable[Figure]) -> dict[str, str]:
    files: dict[str, str] = {}
    for figure in figures:
        name = f"figures/{figure.name}.svg"
        files[name.replace(".svg", f"-{len(files)}.svg") if name in files else name] = figure.svg
    return files
