"""`bench show`."""

import contextlib
import inspect
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..errors import BenchError, did_you_mean
from ..options import describe, parse, show, typed
from ..plugins import load_plugins
from ..registry import (
    REGISTRIES,
    DatasetEntry,
    Entry,
    FeaturesEntry,
    FormatEntry,
    MethodEntry,
    MetricEntry,
    SplitEntry,
    TaskEntry,
)
from .arguments import add_plugins


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="anything that `bench list` shows, or a study that ships")
    add_plugins(parser)


def execute(arguments: Namespace) -> int:
    from ..study_files import shipped_studies

    load_plugins(arguments.plugins)
    name = parse(arguments.name).name
    sections = [_section(each.noun, each.entries[name]) for each in REGISTRIES if name in each.entries]
    if file := shipped_studies().get(name):
        how = f"`bench run {name}` runs it, and `--dry-run` lists its jobs."
        sections.append(f"{name}: a study\n\n{how}\n\nsource:     {file}")
    if not sections:
        hint = did_you_mean(name, (known for registry in REGISTRIES for known in registry.entries))
        raise BenchError(f'Nothing is named "{name}".{hint} `bench list` shows all.')
    print("\n\n\n".join(sections))
    return 0


def _section(noun: str, entry: Entry) -> str:
    facts = _facts(entry) | {"source": _location(entry)}
    if entry.hides:
        facts["hides"] = f"the built-in {noun} of this name"
    listed = "\n".join(f"{label + ':':11} {value}" for label, value in facts.items())
    blocks = [f"{entry.name}: a {noun}", entry.description, listed, *_options(entry)]
    return "\n\n".join(filter(None, blocks))


def _facts(entry: Entry) -> dict[str, str]:
    match entry:
        case MethodEntry():
            return {
                "tasks": ", ".join(entry.tasks),
                "inputs": _inputs(entry),
                "view": entry.view if isinstance(entry.view, str) else "chosen by its options",
                "tuning": _tuning(entry),
            }
        case DatasetEntry():
            return dict(entry.facts)
        case MetricEntry():
            return {"tasks": ", ".join(entry.tasks), "better": "higher" if entry.higher_is_better else "lower"}
        case TaskEntry():
            return {"predicts": entry.kind.output, "ranked by": entry.kind.metric}
        case FeaturesEntry():
            return {"used": "by default, where it applies" if entry.default else f"with features={entry.name}"}
        case FormatEntry():
            return {"suffixes": " ".join(entry.suffixes)}
    return {}


def _inputs(entry: MethodEntry) -> str:
    return show(entry.inputs + entry.optional_inputs) or "none"


def _tuning(entry: MethodEntry) -> str:
    if entry.search is None:
        return "none"
    return "with --trials" if entry.network else "20 trials by default"


def _options(entry: Entry) -> list[str]:
    """Its own options, and those that all of its kind have."""
    from ..data.load import adjust
    from ..learning.task import CommonOptions
    from ..splits.folds import RecutOptions, SplitOptions

    match entry:
        case MethodEntry():
            common = _table("options of every method", [CommonOptions], {"inputs": _inputs(entry), **entry.defaults})
            return [_table("options", [entry.function, *entry.shared_options], {}), common]
        case DatasetEntry():
            return [_table("options", [entry.function, adjust], {})]
        case SplitEntry():
            return [_table("options", [entry.function, RecutOptions if entry.recut else SplitOptions], {})]
    return []


def _table(title: str, functions: Sequence[Callable[..., Any]], defaults: Mapping[str, Any]) -> str:
    changed = {typed(name): show(value) for name, value in defaults.items()}
    lines: dict[str, str] = {}
    for function in functions:
        for name, kind, default in describe(function):
            setting = f"{name}={changed.get(name, default)}"
            lines.setdefault(name, f"  {setting:28} {kind}")
    return "\n".join([f"{title}, with their defaults:", *lines.values()]) if lines else ""


def _location(entry: Entry) -> str:
    """A backbone's method is made by the harness, so its line is that of the class or function that it was made of."""
    candidates = [entry.function, *(entry.shared_options if isinstance(entry, MethodEntry) else ())]
    for candidate in map(inspect.unwrap, candidates):
        with contextlib.suppress(OSError, TypeError):  # it has no source
            if inspect.getsourcefile(candidate) == entry.source:
                return f"{entry.source}, line {inspect.getsourcelines(candidate)[1]}"
    return entry.source
