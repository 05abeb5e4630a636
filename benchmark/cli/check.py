"""`bench check`."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import BenchError
from .arguments import add_machine, add_plugins, machine

LONGEST_NAME = 80  # letters, in the page's file name


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="CARD.yaml|DATASET|PLUGIN.py")
    parser.add_argument(
        "--out", type=Path, metavar="FILE.html|DIR", help="the page of the data (default: check-NAME.html)"
    )
    add_plugins(parser)
    add_machine(parser)
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="limit for one check of a plugin")


def execute(arguments: Namespace) -> int:
    return _check_plugin(arguments) if arguments.file.endswith(".py") else _check_data(arguments)


def _check_plugin(arguments: Namespace) -> int:
    from ..contract import check_plugin

    report = check_plugin(arguments.file, timeout=arguments.timeout, **machine(arguments))
    print(report)
    print(f"{len(report.failures)} of {len(report.checks)} checks failed, on the simulated data set demo.")
    return 1 if report.failures else 0


def _check_data(arguments: Namespace) -> int:
    """What was read, and what is odd about it. Findings are for the user to judge, and change no exit status."""
    from ..api import survey
    from ..data.checks.finding import Finding
    from ..data.checks.review import findings
    from ..data.checks.summary import first_values, summary
    from ..data_page.lives import subject
    from ..data_page.page import data_page
    from ..plugins import using

    with using(arguments.plugins or ()):
        dataset, surveys = survey(arguments.file, plugins=arguments.plugins, **machine(arguments))
        lines = summary(dataset, surveys) | first_values(dataset)
        found = findings(dataset, surveys)
        grave = [finding for finding in found if finding.level != "note"]
        found = [*grave, *map(Finding, dataset.notes), *found[len(grave) :]]

        print(subject(dataset))
        for heading, text in lines.items():
            print(f"  {heading:<11} " + text.replace("\n", "\n" + " " * 14))
        print("\nFindings" if found else "\nNothing odd was found.")
        for finding in found:
            print("  -", *filter(None, [finding.heading, finding.text]))
        page = data_page(dataset, surveys, lines, found, arguments.cache_dir)
    _write(page, arguments.out, dataset.name)
    return 0


def _write(page: str, out: Path | None, name: str) -> None:
    path = out or Path()
    if path.suffix.lower() not in (".html", ".htm"):
        path /= "check-" + re.sub(r"\W+", "-", name)[:LONGEST_NAME].strip("-") + ".html"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        message = f"Cannot write the page {path}: {error.strerror}. Name another place with --out."
        if out:
            raise BenchError(message) from error
        print(f"\n{message}")  # the check itself is done
    else:
        print(f"\nTo see the data, open {path}")
