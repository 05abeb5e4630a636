"""`bench check`."""

from argparse import ArgumentParser, Namespace

from .arguments import add_machine


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="CARD.yaml|PLUGIN.py")
    add_machine(parser)


def execute(arguments: Namespace) -> int:
    from .check_card import check_card

    return check_card(arguments.file, arguments)
