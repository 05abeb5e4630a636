"""The plugin decorators, and the entries that they make."""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .errors import BenchError, did_you_mean

if TYPE_CHECKING:
    from .learning.views import View
    from .tasks.kind import TaskKind

OUTPUTS = ("numbers", "classes")  # in `tasks=`, each stands for every task that predicts them
INPUTS = ("sensors", "settings", "clock", "history")
ROUGH_ROWS = 1000  # with fewer, the best options are not those that are best on all the rows
VIEWS = ("features", "sequences", "windows", "scalograms")
FILE_PREFIX = "bench_plugin_"  # of the module of a plugin file
OWN_PACKAGES = ("benchmark", "benchmark_methods", "benchmark_datasets")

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
    hides: bool = field(default=False, kw_only=True)  # it is a plugin's, and a built-in has the same name

    @property
    def is_built_in(self) -> bool:
        return self.function.__module__.partition(".")[0] in OWN_PACKAGES

    @property
    def can_be_hidden(self) -> bool:
        """Whether a plugin may take its name. What scores are measured by, or set against, must stay what it says."""
        return self.is_built_in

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
class TaskEntry(Entry):
    """See `register_task`."""

    kind: TaskKind

    @property
    def can_be_hidden(self) -> bool:
        return False


@dataclass(frozen=True)
class TaskedEntry(Entry):
    """A method or a metric, which suits some tasks."""

    suits: tuple[str, ...] = field(default=OUTPUTS, kw_only=True)  # names of tasks, or of OUTPUTS

    def does(self, kind: TaskKind) -> bool:
        return kind.name in self.suits or kind.output in self.suits

    @property
    def tasks(self) -> tuple[str, ...]:
        """The registered tasks that it suits."""
        return tuple(name for name, task in tasks.entries.items() if self.does(task.kind))


@dataclass(frozen=True)
class MethodEntry(TaskedEntry):
    """See `register_method`."""

    search: Search | None = None
    view: str | Callable[[Options, str], View] = "features"
    inputs: tuple[str, ...] = ("sensors",)
    optional_inputs: tuple[str, ...] = ()
    network: bool = False
    defaults: Options = field(default_factory=dict)
    side_data: Callable[[Options], str | None] | None = None
    shared_options: tuple[Callable[..., Any], ...] = ()
    rough_rows: int = ROUGH_ROWS
    together: int = 1
    pooled: bool = False
    describe: Callable[[Options], str] | None = None
    baseline: bool = False
    developed_on: tuple[str, ...] = ()

    @property
    def can_be_hidden(self) -> bool:
        return self.is_built_in and not self.baseline


@dataclass(frozen=True)
class DatasetEntry(Entry):
    """See `register_dataset`."""

    facts: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SplitEntry(Entry):
    """See `register_split`."""

    recut: bool = False


@dataclass(frozen=True)
class MetricEntry(TaskedEntry):
    """See `register_metric`."""

    higher_is_better: bool = False

    @property
    def can_be_hidden(self) -> bool:
        return self.is_built_in and all(task.kind.metric != self.name for task in tasks.entries.values())


@dataclass(frozen=True)
class FeaturesEntry(Entry):
    """See `register_features`."""

    window: int | Callable[..., int] | None = None
    default: bool = False
    pool: Mapping[str, str] | None = None
    developed_on: tuple[str, ...] = ()

    @property
    def parameters(self) -> list[inspect.Parameter]:
        """Of its function, and of the one that gives its window."""
        functions = [self.function, *([self.window] if callable(self.window) else [])]
        return [each for function in functions for each in inspect.signature(function).parameters.values()]

    @property
    def takes_rotation(self) -> bool:
        return any(each.name in ("speed", "orders") for each in self.parameters)

    def pools(self, statistic: str) -> tuple[str, ...]:
        """The ways in which a statistic's windows become a recording's value."""
        return tuple(("mean+highest" if self.pool is None else self.pool.get(statistic, "mean")).split("+"))


@dataclass(frozen=True)
class FormatEntry(Entry):
    """See `register_format`."""

    suffixes: tuple[str, ...] = ()


AnyEntry = TypeVar("AnyEntry", bound=Entry)


@dataclass(frozen=True)
class Registry(Generic[AnyEntry]):
    """The entries of one kind, by name."""

    noun: str
    plural: str  # as `bench list` takes it
    module: str = ""  # registers the harness's own entries, and is imported when they are first needed
    added: dict[str, AnyEntry] = field(default_factory=dict)
    hidden: dict[str, AnyEntry] = field(default_factory=dict)  # the built-ins whose names plugins have taken

    @property
    def entries(self) -> dict[str, AnyEntry]:
        if self.module:
            importlib.import_module(self.module)
        return self.added

    def built_in(self, name: str) -> AnyEntry:
        """The entry that wearbench ships under this name, whatever plugins are loaded."""
        return self.hidden.get(name) or self[name]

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
            self._add(entry)
            return function

        return register

    def _add(self, entry: AnyEntry) -> None:
        known = self.added.get(entry.name)
        if known and known.source != entry.source:  # the same source may be run again, as a cell is
            shipped, plugin = (known, entry) if known.is_built_in else (entry, known)
            if plugin.is_built_in or not shipped.can_be_hidden:
                raise NameClash(
                    f'The {self.noun} "{entry.name}" is defined in both {known.source} and {entry.source}. Rename one.'
                )
            self.hidden[entry.name], entry = shipped, plugin
        elif known and known.function.__module__ == entry.function.__module__ and _is_of_plugin_file(entry):
            raise NameClash(f'The {self.noun} "{entry.name}" is defined twice in {entry.source}. Rename one.')
        self.added[entry.name] = replace(entry, hides=entry.name in self.hidden)

    def remove(self, name: str) -> None:
        """Drop a plugin's entry. A built-in that it hid comes back."""
        if name in self.hidden:
            self.added[name] = self.hidden.pop(name)
        else:
            del self.added[name]


def _is_of_plugin_file(entry: Entry) -> bool:
    return entry.function.__module__.startswith(FILE_PREFIX)


methods = Registry[MethodEntry]("method", "methods")
datasets = Registry[DatasetEntry]("data set", "datasets")
splits = Registry[SplitEntry]("split", "splits")
metrics = Registry[MetricEntry]("metric", "metrics", "benchmark.scoring.metrics")
tasks = Registry[TaskEntry]("task", "tasks", "benchmark.tasks.built_in")
features = Registry[FeaturesEntry]("feature set", "features")
formats = Registry[FormatEntry]("file format", "formats", "benchmark.data.formats.built_in")
REGISTRIES: tuple[Registry[Any], ...] = (methods, datasets, splits, metrics, tasks, features, formats)


def method_named(name: str, *, built_in: bool = False) -> MethodEntry:
    """A registered method, for one that is made of others. With `built_in`, never a plugin that hides it."""
    return methods.built_in(name) if built_in else methods[name]


def choose(noun: str, given: str | Iterable[str], known: tuple[str, ...]) -> tuple[str, ...]:
    """The given words, as a list or joined by "+", checked against the known ones and in their order."""
    words = given.split("+") if isinstance(given, str) else list(given)
    for word in words:
        if word not in known:
            raise BenchError(f'Unknown {noun} "{word}".{did_you_mean(word, known)} Choose from {", ".join(known)}.')
    return tuple(word for word in known if word in words)


def _one_or_more(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _suited(given: str | Iterable[str]) -> tuple[str, ...]:
    return choose("task", given, (*tasks.entries, *OUTPUTS))


def register_method(
    name: str,
    *,
    search: Search | None = None,
    view: str | Callable[[Options, str], View] = "features",
    inputs: str | Iterable[str] = ("sensors",),
    optional_inputs: str | Iterable[str] = (),
    tasks: str | Iterable[str] = OUTPUTS,
    network: bool = False,
    defaults: Options | None = None,
    side_data: Callable[[Options], str | None] | None = None,
    shared_options: Iterable[Callable[..., Any]] = (),
    rough_rows: int = ROUGH_ROWS,
    together: int = 1,
    pooled: bool = False,
    describe: Callable[[Options], str] | None = None,
    baseline: bool = False,
    developed_on: str | Iterable[str] = (),
) -> Callable[[Function], Function]:
    """Register `function(task, **options)`, which returns a scikit-learn estimator or a `Learner`.

    search: takes an Optuna trial and returns values for some of the options; or a grid, {option: values}.
    view: the form in which it takes sensors: a name, or `view(options, budget)` that returns a `View`.
    inputs: what it sees. A data set that lacks one is skipped.
    optional_inputs: what it also sees where the data set has it.
    tasks: their names, or "numbers" or "classes" for every task that predicts those.
    network: it is not tuned unless `--trials` is given, and it may use a GPU.
    defaults: its own defaults for the options that every method has, such as `features` or `reduce`.
    side_data: takes the options and returns the name or card of another data set, given to it as `task.side`.
    shared_options: dataclasses whose fields are options too. Those that are set reach the function's `**options`.
    rough_rows: from twice as many rows, a search's first round learns from this many, or a fifth. Fewer choose worse.
    together: up to this many folds and seeds form one job, for a learner with `fit_together(learners, rows)`.
    pooled: it gets `rows.features` as well, whatever its view.
    describe: takes the options, and says in a sentence what such a row is. By default, the docstring's first line.
    baseline: it joins every table whose data set has its inputs, and reads no sensor.
    developed_on: the data sets that it was designed with in view. Its scores on those are marked.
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
        suits=_suited(tasks),
        network=network,
        defaults=defaults or {},
        side_data=side_data,
        shared_options=tuple(shared_options),
        rough_rows=rough_rows,
        together=together,
        pooled=pooled,
        describe=describe,
        baseline=baseline,
        developed_on=_one_or_more(developed_on),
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
    name: str, *, tasks: str | Iterable[str] = OUTPUTS, higher_is_better: bool = False
) -> Callable[[Function], Function]:
    """Register `function(y_true, y_pred)`, which returns a number, or NaN where it is undefined.

    The function may also name `probabilities`, `y_low`, `y_high` or `classes` as parameters.
    """
    suits = _suited(tasks)
    return metrics.decorator(lambda function: MetricEntry(name, function, higher_is_better, suits=suits))


def register_features(
    name: str,
    *,
    window: int | Callable[..., int] | None = None,
    default: bool = False,
    pool: Mapping[str, str] | None = None,
    developed_on: str | Iterable[str] = (),
) -> Callable[[Function], Function]:
    """Register `function(windows, rate)`, which returns {statistic: windows × channels}.

    `windows` is windows × channels × samples. The function may also name `speed` (revolutions a minute) and `orders`
    ({name: events per revolution}) as parameters. It then applies to data sets that give those, unless the parameter
    has a default. By naming `statistics`, it gets the built-in `Statistics` of its windows.

    window: a length of its own, in samples; or a function of `rate`, `speed` or `orders` that returns one.
    default: methods get it without being asked, wherever it applies.
    pool: how each statistic's windows become a recording's value: mean, highest, lowest, or several joined by +. Those
        that it leaves out take the mean. By default, all take the mean and the highest, which keeps a short event.
    developed_on: the data sets that it was designed with in view. On those, every row that uses it is marked.
    """
    for ways in (pool or {}).values():
        choose("pool", ways, ("mean", "highest", "lowest"))
    if "+" in name:
        raise BenchError(f'"{name}" cannot name a feature set, since + joins them.')
    in_view = _one_or_more(developed_on)
    return features.decorator(lambda function: FeaturesEntry(name, function, window, default, pool, in_view))


def register_format(name: str, *, suffixes: str | Iterable[str]) -> Callable[[Function], Function]:
    """Register `function(path, wanted)`, which reads the signal files that end in one of `suffixes`.

    It returns `Samples`.
    """
    endings = tuple(each.lower() for each in _one_or_more(suffixes))
    return formats.decorator(lambda function: FormatEntry(name, function, endings))
