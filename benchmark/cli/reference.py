"""`bench reference`: show the published leaderboard, pack results into one, or check that it still holds."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import BenchError
from ..records import SHIPPED_REFERENCE as SHIPPED
from .arguments import add_machine, add_plugins

WHICH = "a packed file, or a run's folder (default: the reference that ships with wearbench)"


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action=_show, against=SHIPPED)
    actions = parser.add_subparsers(title="actions")

    show = actions.add_parser("show", help="list its tables, and print its overall rankings (the default)")
    show.add_argument("against", nargs="?", default=SHIPPED, metavar="FILE", help=WHICH)

    pack = actions.add_parser("pack", help="turn results into one small file, to publish or to send")
    pack.add_argument("sources", nargs="+", metavar="DIR", help="a run's folder; then any further rows to add to it")
    pack.add_argument("--out", type=Path, required=True, metavar="FILE.json.gz")
    pack.set_defaults(action=_pack)

    check = actions.add_parser("check", help="train a sample of its rows again, and fail if one has moved")
    check.add_argument("against", nargs="?", default=SHIPPED, metavar="FILE", help=WHICH)
    check.add_argument("--sample", type=int, default=8, metavar="N", help="how many rows (default: 8)")
    check.add_argument("--seed", type=int, default=0, metavar="N", help="draws another sample")
    check.add_argument("--seconds", type=float, default=10, metavar="S", help="only rows this quick (default: 10)")
    check.add_argument("--tolerance", type=float, default=0.001, metavar="SHARE", help="of an error (default: 0.001)")
    for name in ("datasets", "tasks", "methods"):
        check.add_argument(f"--{name}", nargs="+", action="extend", metavar="NAME", help="draw only from these")
    add_plugins(check)
    add_machine(check)
    check.set_defaults(action=_check)


def execute(arguments: Namespace) -> int:
    return int(arguments.action(arguments))


def _show(arguments: Namespace) -> int:
    from rich.console import Console

    from ..api.joining import by_hand
    from ..plugins import using
    from ..report.terminal import print_sheets
    from ..report.text.joined import tables_sheet
    from ..report.text.overall import overall_sheet
    from ..results.reference import Reference

    reference = Reference.find(arguments.against)
    results = reference.results
    with using(()):
        tables = tables_sheet(results, by_hand(reference))
    print_sheets([tables, *map(overall_sheet, results.tables.rankings)], Console())
    return 0


def _pack(arguments: Namespace) -> int:
    from ..data.wording import counted
    from ..plugins import using
    from ..results.reference import Reference

    out: Path = arguments.out
    if not out.name.endswith(".json.gz"):
        raise BenchError(f"Cannot pack into {out}. End the name with .json.gz.")
    first, *further = arguments.sources
    with using(()):
        reference = Reference.find(first)
        for source in further:
            reference = reference.plus(Reference.find(source), source)
    reference.save(out)
    rows = counted(sum(entry.status == "ok" for entry in reference.record.entries), "row")
    print(f"{out}: {rows} in {counted(len(reference.record.tables), 'table')}, {out.stat().st_size / 1000:,.0f} kB.")
    return 0


def _check(arguments: Namespace) -> int:
    from rich.console import Console

    from ..api.recheck import recheck
    from ..report.terminal import say
    from ..study import Study

    if min(arguments.sample - 1, arguments.seed, arguments.tolerance) < 0:
        raise BenchError("--sample must be at least 1, and --seed and --tolerance at least 0.")
    study = Study.resolve(**{name: value for name, value in vars(arguments).items() if name in Study.model_fields})
    checked = recheck(study, sample=arguments.sample, seed=arguments.seed, seconds=arguments.seconds)
    moved = [row for row in checked if not row.change <= arguments.tolerance]
    console = Console()
    for row in checked:
        detail = row.trouble or f"now {row.now:.6g}; a tool's error changed by up to {row.change:.2%}"
        verdict = "MOVED" if row in moved else "same "
        say(console, f"{verdict} {', '.join(row.entry.key)}: published {row.published:.6g}, {detail}")
    remedy = " If the code was meant to change them, run the study again and pack it." if moved else ""
    say(console, f"{len(moved)} of {len(checked)} rows moved.{remedy}")
    return 1 if moved else 0
