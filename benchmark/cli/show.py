"""`bench show`."""

import inspect
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

from ..errors import BenchError, did_you_mean
from ..options import describe, parse, show, typed
from ..plugins import load_plugins
from ..registry import REGISTRIES, DatasetEntry, Entry, MethodEntry, MetricEntry, SplitEntry
from .arguments import add_plugins


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a method, data set, split or metric")
    add_plugins(parser)


def execute(arguments: Namespace) -> int:
    load_plugins(arguments.plugins)
    name = parse(arguments.name).name
    found = [(registry.noun, registry.entries[name]) for registry in REGISTRIES if name in registry.entries]
    if not found:
        from ..study_files import shipped_studies

        if file := shipped_studies().get(name):
            print(f"{name}: a study\n\n`bench run {name}` runs it, and `--dry-run` lists its jobs.\n")
            print(f"source:     {file}")
            return 0
        hint = did_you_mean(name, (known for registry in REGISTRIES for known in registry.entries))
        raise BenchError(f'Nothing is named "{name}".{hint} `bench list` shows all.')
    for noun, entry in found:
        print(f"{name}: a {noun}\n\n{entry.description}\n")
        facts, common = _details(entry)
        for label, value in (facts | {"source": _location(entry)}).items():
            print(f"{label + ':':12}{value}")
        if isinstance(entry, MethodEntry):
            _print_options("options", [entry.function, *entry.shared_options], {})
            _print_options("options of every method", common, {"inputs": facts["inputs"], **entry.defaults})
        elif not isinstance(entry, MetricEntry):
            _print_options("options", [entry.function, *common], {})
    return 0


def _details(entry: Entry) -> tuple[dict[str, str], list[Callable[..., Any]]]:
    """What there is to say of an entry, and what holds the options that all of its kind have."""
    from ..data.load import adjust
    from ..learning.task import CommonOptions
    from ..splits.folds import RecutOptions, SplitOptions

    if isinstance(entry, MethodEntry):
        facts = {
            "tasks": ", ".join(entry.tasks),
            "inputs": show(entry.inputs + entry.optional_inputs) or "none",
            "view": entry.view if isinstance(entry.view, str) else "chosen by its options",
            "tuning": "none" if entry.search is None else "with --trials" if entry.network else "20 trials by default",
        }
        return facts, [CommonOptions]
    if isinstance(entry, DatasetEntry):
        return dict(entry.facts), [adjust]
    if isinstance(entry, SplitEntry):
        return {}, [RecutOptions if entry.recut else SplitOptions]
    assert isinstance(entry, MetricEntry)
    return {"tasks": ", ".join(entry.tasks), "better": "higher" if entry.higher_is_better else "lower"}, []


def _print_options(title: str, functions: list[Callable[..., Any]], defaults: dict[str, Any]) -> None:
    changed = {typed(name): show(value) for name, value in defaults.items()}
    options = {name: (changed.get(name, default), kind) for f in functions for name, kind, default in describe(f)}
    if options:
        print(f"\n{title}, with their defaults:")
        for name, (default, kind) in options.items():
            print(f"  {f'{name}={default}':28} {kind}")


def _location(entry: Entry) -> str:
    code = getattr(inspect.unwrap(entry.function), "__code__", None)
    return f"{entry.source}, line {code.co_firstlineno}" if code else entry.source
