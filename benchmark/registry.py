"""The four plugin decorators, and the entries that they make."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .errors import BenchError, did_you_mean

if TYPE_CHECKING:
    from .learning.views import View

TASKS = ("wear", "state", "fault")
INPUTS = ("sensors", "settings", "clock", "history")
VIEWS = ("features", "sequences", "windows", "scalograms")
FILE_PREFIX = "bench_plugin_"  # of the module of a plugin file

Options = Mapping[str, Any]
Search = Callable[[Any], Options] | Mapping[str, Sequence[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])


class NameClash(BenchError):
    """Two plugins want one name."""


@dataclass(frozen=True)
class Entry:
    """A named function. Its parameters with defaults are its options, and its docstring is its description."""

    name: str
    function: Callable[..., Any]

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    @property
    def source(self) -> str:
        """The file that defines it; in a notebook, the module."""
        module = inspect.getmodule(self.function)
        return getattr(module, "__file__", None) or self.function.__module__


@dataclass(frozen=True)
class MethodEntry(Entry):
    """See `register_method`."""

    search: Search | None = None
    view: str | Callable[[Options, str], View] = "features"
    inputs: tuple[str, ...] = ("sensors",)
    optional_inputs: tuple[str, ...] = ()
    tasks: tuple[str, ...] = TASKS
    network: bool = False
    defaults: Options = field(default_factory=dict)
    side_data: Callable[[Options], str | None] | None = None
    shared_options: tuple[Callable[..., Any], ...] = ()
    together: int = 1


@dataclass(frozen=True)
class DatasetEntry(Entry):
    """See `register_dataset`."""

    facts: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SplitEntry(Entry):
    """See `register_split`."""

    recut: bool = False


@dataclass(frozen=True)
class MetricEntry(Entry):
    """See `register_metric`."""

    tasks: tuple[str, ...] = TASKS
    higher_is_better: bool = False


AnyEntry = TypeVar("AnyEntry", bound=Entry)


@dataclass(frozen=True)
class Registry(Generic[AnyEntry]):
    """The entries of one kind, by name."""

    noun: str
    plural: str  # as `bench list` takes it
    entries: dict[str, AnyEntry] = field(default_factory=dict)

    def __getitem__(self, name: str) -> AnyEntry:
        if name not in self.entries:
            hint = did_you_mean(name, self.entries)
            raise BenchError(f'Unknown {self.noun} "{name}".{hint} `bench list {self.plural}` shows all.')
        return self.entries[name]

    def decorator(self, make: Callable[[Callable[..., Any]], AnyEntry]) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            entry = make(function)
            if not entry.name or set(entry.name) & set(":,"):
                raise BenchError(f'{entry.source}: "{entry.name}" cannot name a {self.noun}. Use no colon or comma.')
            known = self.entries.get(entry.name)
            if known is not None and known.source != entry.source:  # the same source may be run again, as a cell is
                raise NameClash(
                    f'The {self.noun} "{entry.name}" is defined in both {known.source} and {entry.source}. Rename one.'
                )
            if known and known.function.__module__ == function.__module__ and FILE_PREFIX in function.__module__:
                raise NameClash(f'The {self.noun} "{entry.name}" is defined twice in {entry.source}. Rename one.')
            self.entries[entry.name] = entry
            return function

        return register


methods = Registry[MethodEntry]("method", "methods")
datasets = Registry[DatasetEntry]("data set", "datasets")
splits = Registry[SplitEntry]("split", "splits")
metrics = Registry[MetricEntry]("metric", "metrics")
REGISTRIES: tuple[Registry[Any], ...] = (methods, datasets, splits, metrics)


def choose(noun: str, given: str | Iterable[str], known: tuple[str, ...]) -> tuple[str, ...]:
    """The given words, as a list or joined by "+", checked against the known ones and in their order."""
    words = given.split("+") if isinstance(given, str) else list(given)
    for word in words:
        if word not in known:
            raise BenchError(f'Unknown {noun} "{word}".{did_you_mean(word, known)} Choose from {", ".join(known)}.')
    return tuple(word for word in known if word in words)


def register_method(
    name: str,
    *,
    search: Search | None = None,
    view: str | Callable[[Options, str], View] = "features",
    inputs: str | Iterable[str] = ("sensors",),
    optional_inputs: str | Iterable[str] = (),
    tasks: str | Iterable[str] = TASKS,
    network: bool = False,
    defaults: Options | None = None,
    side_data: Callable[[Options], str | None] | None = None,
    shared_options: Iterable[Callable[..., Any]] = (),
    together: int = 1,
) -> Callable[[Function], Function]:
    """Register `function(task, **options)`, which returns a scikit-learn estimator or a `Learner`.

    search: takes an Optuna trial and returns values for some of the options; or a grid, {option: values}.
    view: the form in which it takes sensors: a name, or `view(options, budget)` that returns a `View`.
    inputs: what it sees. A data set that lacks one is skipped.
    optional_inputs: what it also sees where the data set has it.
    network: it is not tuned unless `--trials` is given, and it may use a GPU.
    defaults: its own defaults for the options that every method has, such as `features` or `reduce`.
    side_data: takes the options and returns the name or card of another data set, given to it as `task.side`.
    shared_options: dataclasses whose fields are options too. Those that are set reach the function's `**options`.
    together: up to this many folds and seeds form one job, for a learner with `fit_together(learners, rows)`.
    """
    if isinstance(view, str):
        choose("view", [view], VIEWS)
    make = functools.partial(
        MethodEntry,
        name,
        search=search,
        view=view,
        inputs=choose("input", inputs, INPUTS),
        optional_inputs=choose("input", optional_inputs, INPUTS),
        tasks=choose("task", tasks, TASKS),
        network=network,
        defaults=defaults or {},
        side_data=side_data,
        shared_options=tuple(shared_options),
        together=together,
    )
    return methods.decorator(make)


def register_dataset(name: str, **facts: str) -> Callable[[Function], Function]:
    """Register `function(folder, **options)`, which returns a `Dataset`.

    `folder` is the data set's own folder in the data directory; a function that needs none leaves it out.
    `facts` (tools, conditions, tasks, unit, licence, citation, ...) are printed by `bench show` and stored with a run.
    """
    return datasets.decorator(lambda function: DatasetEntry(name, function, facts))


def register_split(name: str, *, recut: bool = False) -> Callable[[Function], Function]:
    """Register `function(recordings, **options)`, which yields `Fold`s.

    recut: each window becomes a row of its own first, and the split gains the options `window` and `stride`.
    """
    return splits.decorator(lambda function: SplitEntry(name, function, recut))


def register_metric(
    name: str, *, tasks: str | Iterable[str] = TASKS, higher_is_better: bool = False
) -> Callable[[Function], Function]:
    """Register `function(y_true, y_pred)`, which returns a number, or NaN where it is undefined.

    The function may also name `probabilities`, `y_low`, `y_high` or `classes` as parameters.
    """
    suited = choose("task", tasks, TASKS)
    return metrics.decorator(lambda function: MetricEntry(name, function, suited, higher_is_better))
