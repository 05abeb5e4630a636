"""`bench check`."""

from argparse import ArgumentParser, Namespace

from .arguments import add_machine, machine


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="CARD.yaml|PLUGIN.py")
    add_machine(parser)
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="limit for one check of a plugin")


def execute(arguments: Namespace) -> int:
    return _check_plugin(arguments) if arguments.file.endswith(".py") else _check_card(arguments)


def _check_plugin(arguments: Namespace) -> int:
    from ..contract import check_plugin

    report = check_plugin(arguments.file, timeout=arguments.timeout, **machine(arguments))
    print(report)
    print(f"{len(report.failures)} of {len(report.checks)} checks failed, on the simulated data set demo.")
    return 1 if report.failures else 0


def _check_card(arguments: Namespace) -> int:
    """What was read, and what is odd about it. Findings are for the user to judge, and change no exit status."""
    from ..api import survey
    from ..data.checks.review import findings
    from ..data.checks.summary import summary

    dataset, surveys = survey(arguments.file, **machine(arguments))
    print(f"{dataset.name}{' (simulated)' if dataset.simulated else ''}")
    for heading, line in summary(dataset, surveys).items():
        print(f"  {heading:<12}{line}")
    found = [*dataset.notes, *findings(dataset, surveys)]
    print("\nFindings" if found else "\nNothing odd was found.")
    for sentence in found:
        print(f"  - {sentence}")
    return 0
