"""`bench run`."""

from __future__ import annotations

import itertools
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.wording import counted
from .arguments import add_machine, add_plugins, add_training

if TYPE_CHECKING:
    from ..engine.planning.contenders import Contender
    from ..engine.planning.plan import Plan

DEFAULT_OUT = Path("results/local")
LISTS = {
    "datasets": "names or cards (default: demo)",
    "tasks": "wear, state, fault or rul (default: the first that a data set has)",
    "methods": "default: linear knn svm forest xgboost lightgbm",
    "splits": "default: tool",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Lists take spaces or commas. Options follow a name after colons: forest:inputs=sensors+settings."
    parser.add_argument("study", nargs="?", metavar="STUDY.yaml", help="a study file, which the options override")
    for name, text in LISTS.items():
        parser.add_argument(f"--{name}", nargs="+", action="extend", metavar="NAME", help=text)
    parser.add_argument(
        "--against", metavar="reference", help="rank the methods among the published rows, on their data sets and folds"
    )
    parser.add_argument("--tiers", type=int, metavar="N", help="run only the first N tiers of a study file's parts")
    add_training(parser)
    parser.add_argument("--seeds", type=int, metavar="N", help="training seeds (default: 1)")
    parser.add_argument("--late-cost", type=float, metavar="N", help="what a late change costs, in tools (default: 5)")
    _add_probes(parser)
    add_plugins(parser)
    add_machine(parser)
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="limit for one fit, tuning included")
    parser.add_argument("--memory", type=float, metavar="GB", help="limit for one worker")
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to send the jobs to")
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"default: {DEFAULT_OUT}")
    parser.add_argument("--dry-run", action="store_true", help="list the work, and train nothing")


def _add_probes(parser: ArgumentParser) -> None:
    """Further ways to test the same trained models."""
    parser.add_argument("--noise", nargs="+", metavar="DB", help="also score test signals with noise at these ratios")
    parser.add_argument(
        "--lost-sensor",
        nargs="+",
        metavar="CHANNEL",
        help='also score with this sensor dead; "each" takes them in turn',
    )
    parser.add_argument(
        "--gain-drift",
        nargs="+",
        metavar="[CHANNEL=]GAIN",
        help="also score with each sensor's gain times this, such as 1.2; or force=1.2, or all=1.2",
    )
    parser.add_argument(
        "--importance", action="store_const", const=True, help="measure what each channel and input adds, by shuffling"
    )


def execute(arguments: Namespace) -> int:
    from rich.console import Console

    from .. import api
    from ..report.terminal import print_leaderboard
    from ..study import Study

    settings = {name: value for name, value in vars(arguments).items() if name in Study.model_fields}
    study = Study.resolve(arguments.study, **settings)
    if arguments.dry_run:
        _print_plan(api.dry_run(study))
        return 0
    out = study.out or DEFAULT_OUT
    results = api.run_study(study.model_copy(update={"out": out}))
    print_leaderboard(results, Console())
    jobs = results.record.jobs
    print(f"Jobs: {jobs.computed} computed, {jobs.cached} cached, {jobs.failed} failed.")
    print(f"Report: {out / 'leaderboard.html'}")
    return 1 if jobs.failed else 0


def _print_plan(plan: Plan) -> None:
    for heading, contenders in itertools.groupby(plan.contenders, _heading):
        print(heading)
        for contender in contenders:
            print(f"  {contender.method.name:24} {_work(contender)}")
    total = sum(len(contender.fits) for contender in plan.contenders)
    missing = sum(len(contender.missing) for contender in plan.contenders)
    print(f"{total} jobs: {missing} to compute, {total - missing} cached.")


def _heading(contender: Contender) -> str:
    marks = ["simulated"] if contender.store.dataset.simulated else []
    if contest := contender.contest:
        marks += [counted(len(contest.folds), "fold"), "leaky" if contest.leak else "clean"]
    table = "{dataset}, {task}, {split}".format(**contender.names)
    return f"{table} ({', '.join(marks)})" if marks else table


def _work(contender: Contender) -> str:
    if contender.failure:
        return f"{contender.status}: {contender.failure.reason}"
    cached = len(contender.fits) - len(contender.missing)
    return f"{len(contender.fits)} jobs, {contender.trials} trials each, {cached} cached"
