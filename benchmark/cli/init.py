"""Write a commented card for a table or a folder of your own data."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="TABLE_OR_FOLDER", type=Path, help="a table, or a folder of recordings")
    parser.add_argument("--out", metavar="CARD.yaml", type=Path, help="default: card.yaml beside the table")
    parser.add_argument("--unit", help="the unit of wear, such as mm")
    parser.add_argument("--rate", type=float, help="the recordings' samples per second")
    parser.add_argument("--features", nargs="+", default=[], metavar="NAME", help="feature columns, or patterns")
    parser.add_argument("--sheet", help="the table's sheet, in a workbook with several")


def execute(arguments: Namespace) -> int:
    from ..data.cards.drafting.draft import write_card
    from ..data.cards.drafting.lines import Told
    from ..options import split_list

    told = Told(arguments.unit, arguments.rate, tuple(split_list(arguments.features)), arguments.sheet)
    card, tasks = write_card(arguments.source, arguments.out, told)
    print(f"Wrote {card}. Read it, and mend any wrong line that is marked as a guess.")
    for task in tasks:
        print(f"  - {task}")
    print(f"Then run: bench check {shlex.quote(str(card))}")
    return 0
