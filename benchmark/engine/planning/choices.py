"""A method as it was asked for: its entry, with its options checked and sorted into its own and the harness's."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ... import registry
from ...cache import digest
from ...data.dataset import Dataset
from ...data.load import CARD_SUFFIXES
from ...errors import BenchError, NotApplicable
from ...kinds import Refers
from ...learning.feature_sets import feature_sets
from ...learning.task import Budget, CommonOptions, Task
from ...learning.views import View, view_of
from ...options import bind, parameters, parse, referring, rewritten
from ...registry import INPUTS, MethodEntry
from ...tasks.kind import TaskKind
from ..caching.fingerprints import Fingerprints
from ..tuning import leaves_a_choice

DEFAULT_TRIALS = 20
ALL_INPUTS = "all"
LACKS = {
    "sensors": "sensors",
    "settings": "settings",
    "clock": "order or clock",
    "history": "ordered sensor recordings",
}


@dataclass(frozen=True)
class MethodChoice:
    """One leaderboard row's method."""

    name: str  # of its row
    entry: MethodEntry
    options: Mapping[str, Any] = field(default_factory=dict)  # those of the function's own that were set
    common: CommonOptions = field(default_factory=CommonOptions)
    given: frozenset[str] = frozenset()  # the common options that were set, and are not just defaults
    text: str = field(default="", compare=False)  # as typed; empty for an estimator

    @classmethod
    def of(cls, given: Any) -> MethodChoice:
        """From text, an estimator, or a pair of a name and either."""
        if isinstance(given, tuple):
            name, method = given
            return replace(cls.of(method), name=str(name))
        if not isinstance(given, str):
            return cls(type(given).__name__, _estimator_entry(given))
        spec = parse(given)
        entry = registry.methods[spec.name]
        *own, common = bind(given, spec.options, entry.function, *entry.shared_options, CommonOptions)
        options = {name: value for each in own for name, value in each.items()}
        settled = CommonOptions(**{"inputs": entry.inputs, **entry.defaults, **common})
        try:
            settled = replace(settled, features=feature_sets(settled.features))
        except BenchError as error:
            raise BenchError(f"{given}: {error}") from error
        return cls(spec.text, entry, options, settled, frozenset(common), spec.text)

    def beside(self, folder: Path) -> MethodChoice:
        """With the cards and files that its options name taken from this folder. Its name stays as it was typed."""
        options = dict(self.options)
        for refers in (Refers.DATASET, Refers.FILE):
            for name in options.keys() & referring(self._functions(), refers):
                options[name] = _beside(folder, options[name], refers)
        return replace(self, options=options)

    @property
    def summary(self) -> str:
        """What its row is, in a sentence or two."""
        summary = self.entry.describe(self.all_options()) if self.entry.describe else self.entry.summary
        return summary if self.text in ("", self.name) else f"{summary} Run as {self.text}."

    @property
    def variant_of(self) -> str:
        """Equal for rows that differ in their `channels` alone."""
        return rewritten(self.text, {"channels": None}) if "channels" in self.given else self.text or self.name

    @property
    def is_estimator(self) -> bool:
        return isinstance(self.entry.function, _Cloner)

    def trials(self, asked: int | None) -> int:
        search = self.entry.search
        if search is None or (self.options and not leaves_a_choice(search, self.options)):
            return 0
        if asked is not None:
            return asked
        return 0 if self.entry.network else DEFAULT_TRIALS

    def inputs(self, dataset: Dataset) -> tuple[str, ...]:
        """What it is to see of this data set, which may lack some of that."""
        wanted: set[str] = set(self.common.inputs)
        if ALL_INPUTS in wanted:
            wanted.update(dataset.inputs)
        if "inputs" not in self.given:
            wanted.update(name for name in self.entry.optional_inputs if name in dataset.inputs)
        return tuple(name for name in INPUTS if name in wanted)

    def channels(self, dataset: Dataset) -> tuple[str, ...]:
        """The sensors that it sees, in the data set's order."""
        if not {"sensors", "history"} & set(self.inputs(dataset)):
            return ()
        return tuple(name for name in dataset.channels if name in (self.common.channels or dataset.channels))

    def task(self, dataset: Dataset, kind: TaskKind, budget: Budget, device: str) -> Task:
        """Its task on this data set. Raises `NotApplicable` where there can be none."""
        labels, inputs = dataset.task_labels(kind.name), self.inputs(dataset)
        if not self.entry.does(kind):
            raise NotApplicable(f"It does not do the {kind.name} task, only {' and '.join(self.entry.tasks)}.")
        for needed in inputs:
            if needed not in dataset.inputs:
                raise NotApplicable(f'It needs the input "{needed}", and the data set has no {LACKS[needed]}.')
        if self.common.monotone and not (kind.trend and dataset.ordered):
            raise NotApplicable("monotone=true needs labels that rise or fall over a life, and recordings in order.")
        return Task(
            name=kind.name,
            kind=kind,
            classes=labels.classes,
            states=dataset.states,
            unit=labels.unit,
            inputs=inputs,
            view=self.view(budget, device) if "sensors" in inputs else None,
            reduce=self.common.reduce,
            lasso_alpha=self.common.lasso_alpha,
            monotone=self.common.monotone,
            limit=dataset.limit if kind.from_wear or kind.from_end else None,
            cap=dataset.cap if kind.from_end else None,
            budget=budget,
            device=device,
        )

    def view(self, budget: Budget, device: str = "cpu") -> View:
        if callable(self.entry.view):
            return self.entry.view({"device": device} | self.all_options(), budget)
        return view_of(self.entry.view, asdict(self.common), budget)

    def pooled_view(self) -> View:
        """The features that its history is made of, whatever its own view."""
        return view_of("features", asdict(self.common))

    def side_data(self) -> str | None:
        return self.entry.side_data(self.all_options()) if self.entry.side_data else None

    def all_options(self) -> dict[str, Any]:
        """Every option with its value, set or default."""
        return asdict(self.common) | self._own_options()

    def code_digest(self, code: Fingerprints) -> str:
        return digest(
            [(each.name, code.definition(each.function), code.pickled(each.search)) for each in self.entries()]
        )

    def entries(self) -> list[MethodEntry]:
        """Its own entry, then the methods that its options name, such as a backbone: their code is its code too."""
        named: list[str] = []
        for option in referring(self._functions(), Refers.METHOD):
            value = self._own_options()[option]
            named += value if isinstance(value, tuple | list) else [value]
        # A word that names no method, such as "none", is for the method itself to take or refuse.
        return [self.entry, *(registry.methods[name] for name in named if name in registry.methods.entries)]

    def plugins(self) -> list[MethodEntry]:
        """Those of its entries that are not built in."""
        return [each for each in self.entries() if not each.is_built_in]

    def _functions(self) -> tuple[Callable[..., Any], ...]:
        """What declares its own options. Where two declare one name, the later counts."""
        return () if self.is_estimator else (*self.entry.shared_options, self.entry.function)

    def _own_options(self) -> dict[str, Any]:
        defaults = {name: each.default for function in self._functions() for name, each in parameters(function).items()}
        return defaults | dict(self.options)


def _beside(folder: Path, value: Any, refers: Refers) -> Any:
    if isinstance(value, tuple):
        return tuple(_beside(folder, each, refers) for each in value)
    if not isinstance(value, str):
        return value
    path = folder / Path(value).expanduser()
    # Anything else is a name: of a data set, of weights to download, or a word such as "none".
    if refers is Refers.DATASET:
        return str(path) if parse(value).name.lower().endswith(CARD_SUFFIXES) else value
    return str(path) if path.exists() else value


@dataclass(frozen=True)
class _Cloner:
    """The method function of an estimator that was passed in Python."""

    estimator: Any

    def __call__(self, task: Task) -> Any:
        from sklearn.base import clone

        return clone(self.estimator, safe=False)

    def __repr__(self) -> str:
        return type(self.estimator).__name__


def _estimator_entry(estimator: Any) -> MethodEntry:
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise BenchError(f"{estimator!r} is not a method. Give a name, or an object with fit(X, y) and predict(X).")
    kind = estimator.__sklearn_tags__().estimator_type if hasattr(estimator, "get_metadata_routing") else None
    suits = {"regressor": ("numbers",), "classifier": ("classes",)}.get(kind or "", registry.OUTPUTS)
    return MethodEntry(type(estimator).__name__, _Cloner(estimator), suits=suits)
