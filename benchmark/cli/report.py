"""Write the report of stored results again, or merge several runs into one. Nothing is trained."""

import argparse
from pathlib import Path

MERGED = Path("results/merged")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="the --out folder of a run")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help=f"default: the run's own folder, or {MERGED} for several"
    )
    parser.add_argument(
        "--figures",
        nargs="+",
        default=[],
        choices=["svg", "pdf", "png"],
        metavar="FORMAT",
        help="write every figure as svg, pdf or png; default: the main ones, as svg",
    )


def execute(arguments: argparse.Namespace) -> int:
    from rich.console import Console

    from ..report.terminal import print_leaderboard, say
    from ..report.write import write_report
    from ..results import Results
    from ..results.merge import merge

    folders: list[Path] = list(dict.fromkeys(arguments.folders))
    runs = {str(folder): Results.load(folder) for folder in folders}
    results = merge(runs) if len(runs) > 1 else runs[str(folders[0])]
    out = arguments.out or (MERGED if len(runs) > 1 else folders[0])
    write_report(results, out, figures=arguments.figures)
    console = Console()
    print_leaderboard(results, console)
    console.print()
    say(console, f"Report: {out / 'leaderboard.html'}")
    return 0
