"""`bench run`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from .arguments import add_machine, add_plugins, add_training

if TYPE_CHECKING:
    from ..engine.planning.plan import Plan

DEFAULT_OUT = Path("results/local")
LISTS = {
    "datasets": "names or cards (default: demo)",
    "tasks": "wear, state or fault (default: wear where there is one, else fault)",
    "methods": "default: linear knn svm forest xgboost lightgbm",
    "splits": "default: tool",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Lists take spaces or commas. Options follow a name after colons: forest:inputs=sensors+settings."
    parser.add_argument("study", nargs="?", metavar="STUDY.yaml", help="a study file, which the options override")
    for name, text in LISTS.items():
        parser.add_argument(f"--{name}", nargs="+", action="extend", metavar="NAME", help=text)
    add_training(parser)
    parser.add_argument("--seeds", type=int, metavar="N", help="training seeds (default: 1)")
    parser.add_argument("--noise", nargs="+", metavar="DB", help="also score test signals with noise at these ratios")
    add_plugins(parser)
    add_machine(parser)
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="limit for one fit, tuning included")
    parser.add_argument("--memory", type=float, metavar="GB", help="limit for one worker")
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to send the jobs to")
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"default: {DEFAULT_OUT}")
    parser.add_argument("--dry-run", action="store_true", help="list the work, and train nothing")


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
    jobs = results.record["jobs"]
    print(f"Jobs: {jobs['computed']} computed, {jobs['cached']} cached, {jobs['failed']} failed.")
    print(f"Report: {out / 'leaderboard.html'}")
    return 1 if jobs["failed"] else 0


def _print_plan(plan: Plan) -> None:
    heading = None
    for entry in plan.entries:
        *table, method = entry.names.values()
        if table != heading:
            heading, marks = table, ["simulated"] * entry.views.dataset.simulated
            marks += (
                [f"{len(entry.table.folds)} folds", "leaky" if entry.table.leak else "clean"] if entry.table else []
            )
            print(", ".join(table), f"({', '.join(marks)})" if marks else "")
        cached = sum(job.key in entry.outcomes for job in entry.jobs)
        work = f"{len(entry.jobs)} jobs, {entry.trials} trials each, {cached} cached"
        print(f"  {method:24} {f'{entry.status}: {entry.failure.reason}' if entry.failure else work}")
    jobs = [job.key in entry.outcomes for entry in plan.entries for job in entry.jobs]
    print(f"{len(jobs)} jobs: {len(jobs) - sum(jobs)} to compute, {sum(jobs)} cached.")
