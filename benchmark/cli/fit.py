"""`bench fit`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .arguments import add_machine, add_plugins, add_training


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--dataset", required=True, metavar="NAME|CARD.yaml")
    parser.add_argument("--method", required=True, metavar="NAME")
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL", help="the file to save the model in")
    parser.add_argument("--task", metavar="wear|state|fault|rul", help="default: the data set's first")
    parser.add_argument("--target", metavar="CONDITION", help="the condition that a transfer method adapts to")
    parser.add_argument("--late-cost", type=float, metavar="N", help="what a late change costs, in tools (default: 5)")
    add_training(parser)
    add_plugins(parser)
    add_machine(parser)


def execute(arguments: Namespace) -> int:
    from ..serving.fitting import fit
    from ..serving.wording import describe_model, describe_use

    card = fit(**vars(arguments)).card
    print(describe_model(card), describe_use(card), f"Saved: {arguments.out}", sep="\n")
    return 0
