"""Compare methods across data sets, from any table of scores."""

import argparse
import json
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scores", type=Path, metavar="SCORES.csv", help="the data set, then a column for each method")
    parser.add_argument("--lower-is-better", action="store_true", help="for errors such as RMSE")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def execute(arguments: argparse.Namespace) -> int:
    from rich.console import Console

    from ..report.scores_file import read_scores
    from ..report.terminal import print_ranking
    from ..scoring.across import rank_methods

    scores = read_scores(arguments.scores)
    for name in scores.left_out:
        print(f'The row "{name}" sums up the others, and was left out.', file=sys.stderr)
    ranking = rank_methods(scores.methods, scores.values if arguments.lower_is_better else -scores.values)
    if arguments.json:
        figures = {
            "mean_ranks": ranking.mean_ranks,
            "friedman": {"statistic": ranking.statistic, "p": ranking.p},
            "critical_difference": ranking.critical_difference,
            "pairs": [vars(pair) for pair in ranking.pairs],
        }
        print(json.dumps(figures, indent=2))
    else:
        print_ranking(ranking, len(scores.values), Console(), lower_is_better=arguments.lower_is_better)
    return 0
