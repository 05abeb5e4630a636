"""Finds what a plugin registers, and checks each thing in the way of its kind."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .. import registry
from ..api import workers
from ..engine.running.calls import Executor
from ..errors import BenchError
from ..study import Study
from . import others
from .checks import Check, Report
from .methods import method_checks

SECONDS = 120  # for one check, unless a timeout is given
SPLIT = "tool:test=T1+T6"

Checker = Callable[[str, Study, Executor], Iterator[Check]]
CHECKERS: tuple[tuple[registry.Registry[Any], Checker], ...] = (
    (registry.methods, method_checks),
    (registry.features, others.feature_checks),
    (registry.tasks, others.task_checks),
    (registry.datasets, others.dataset_checks),
    (registry.formats, others.format_checks),
    (registry.splits, others.split_checks),
    (registry.metrics, others.metric_checks),
)


def check_plugin(file: str | Path, **settings: Any) -> Report:
    """Check all that a plugin file registers. `settings` are those of `benchmark.run`, such as `timeout`."""
    study = _study(plugins=[Path(file)], **settings)
    source = str(Path(file).expanduser().resolve())
    checks: list[Check] = []
    with workers(study) as executor:
        for kind, checker in CHECKERS:
            for name in [name for name, entry in kind.entries.items() if entry.source == source]:
                checks += checker(name, study, executor)
    if not checks:
        raise BenchError(f"{file} registers nothing. Put @register_method(NAME) above a function in it.")
    return Report(tuple(checks))


def check_method(method: Any, **settings: Any) -> Report:
    """Check one method: a name with any options, as in `benchmark.run`, or an estimator."""
    study = _study(**settings)
    with workers(study) as executor:
        return Report(tuple(method_checks(method, study, executor)))


def _study(**settings: Any) -> Study:
    fixed = {"datasets": "demo", "splits": SPLIT, "methods": "dummy", "trials": 0}
    given = {name: value for name, value in settings.items() if value is not None}
    return Study.resolve(None, **{"timeout": SECONDS, "budget": "quick", "device": "cpu", **given, **fixed})
