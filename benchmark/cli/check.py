"""`bench check`."""

from argparse import ArgumentParser, Namespace

from .arguments import add_machine


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="CARD.yaml|PLUGIN.py")
    add_machine(parser)
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="limit for one check of a plugin")


def execute(arguments: Namespace) -> int:
    if not arguments.file.endswith(".py"):
        from .check_card import check_card

        return check_card(arguments.file, arguments)
    from ..contract import check_plugin

    settings = {name: getattr(arguments, name) for name in ("jobs", "data_dir", "cache_dir", "timeout")}
    report = check_plugin(arguments.file, **{name: value for name, value in settings.items() if value is not None})
    print(report)
    print(f"{len(report.failures)} of {len(report.checks)} checks failed, on the simulated data set demo.")
    return 1 if report.failures else 0
