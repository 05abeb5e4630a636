"""A method as it was asked for: its entry, with its options checked and sorted into its own and the harness's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ... import registry
from ...data.dataset import Dataset
from ...errors import BenchError, NotApplicable
from ...learning import views
from ...learning.task import Budget, CommonOptions, Task
from ...options import bind, parameters, parse
from ...registry import INPUTS, MethodEntry
from ..caching.cache import digest
from ..caching.fingerprints import OWN_PACKAGES, Fingerprints

DEFAULT_TRIALS = 20
LACKS = {
    "sensors": "sensors",
    "settings": "settings",
    "clock": "order or clock",
    "history": "ordered sensor recordings",
}


@dataclass(frozen=True)
class MethodChoice:
    """One leaderboard row's method."""

    name: str  # as typed
    entry: MethodEntry
    options: Mapping[str, Any]  # those of the function's own that were set
    common: CommonOptions
    optional_inputs: tuple[str, ...]
    stands_for: str = field(default="", compare=False)  # the text behind a name that a study gave it

    @classmethod
    def of(cls, given: Any) -> MethodChoice:
        """From text, an estimator, or a pair of a name and either."""
        if isinstance(given, tuple):
            name, method = given
            return replace(cls.of(method), name=str(name), stands_for=method if isinstance(method, str) else "")
        if not isinstance(given, str):
            return cls(type(given).__name__, _estimator_entry(given), {}, CommonOptions(), ())
        spec = parse(given)
        entry = registry.methods[spec.name]
        *own, common = bind(given, spec.options, entry.function, *entry.shared_options, CommonOptions)
        options = {name: value for each in own for name, value in each.items()}
        settled = CommonOptions(**{"inputs": entry.inputs, **entry.defaults, **common})
        return cls(spec.text, entry, options, settled, () if "inputs" in common else entry.optional_inputs)

    @property
    def summary(self) -> str:
        renamed = self.stands_for not in ("", self.name)
        return f"{self.entry.summary} Run as {self.stands_for}." if renamed else self.entry.summary

    def trials(self, asked: int | None) -> int:
        if self.entry.search is None:
            return 0
        return asked if asked is not None else 0 if self.entry.network else DEFAULT_TRIALS

    def inputs(self, dataset: Dataset) -> tuple[str, ...]:
        wanted = {*self.common.inputs, *(name for name in self.optional_inputs if name in dataset.inputs)}
        return tuple(name for name in INPUTS if name in wanted)

    def task(self, dataset: Dataset, name: str, budget: Budget, device: str) -> Task:
        """Its task on this data set. Raises `NotApplicable` where there can be none."""
        inputs = self.inputs(dataset)
        if name not in self.entry.tasks:
            raise NotApplicable(f"It does not do the {name} task, only {' and '.join(self.entry.tasks)}.")
        for needed in inputs:
            if needed not in dataset.inputs:
                raise NotApplicable(f'It needs the input "{needed}", and the data set has no {LACKS[needed]}.')
        if self.common.monotone and (name == "fault" or not dataset.ordered):
            raise NotApplicable("monotone=true needs wear or wear states, and recordings in order.")
        return Task(
            name=name,
            classes=dataset.class_names(name),
            states=dataset.states,
            unit=dataset.unit,
            inputs=inputs,
            view=self.view(budget, device) if "sensors" in inputs else None,
            reduce=self.common.reduce,
            monotone=self.common.monotone,
            budget=budget,
            device=device if self.entry.network else "cpu",
        )

    def view(self, budget: Budget, device: str = "cpu") -> views.View:
        if callable(self.entry.view):
            return self.entry.view({"device": device} | self.all_options(), budget)
        return views.view_of(self.entry.view, asdict(self.common), budget)

    def named_view(self, name: str) -> views.View:
        return views.view_of(name, asdict(self.common))

    def side_data(self) -> str | None:
        return self.entry.side_data(self.all_options()) if self.entry.side_data else None

    def all_options(self) -> dict[str, Any]:
        """Every option with its value, set or default."""
        return asdict(self.common) | self._own_options()

    def _own_options(self) -> dict[str, Any]:
        functions = (*self.entry.shared_options, self.entry.function)
        defaults = {name: each.default for function in functions for name, each in parameters(function).items()}
        return defaults | dict(self.options)

    def code_digest(self, code: Fingerprints) -> str:
        return digest(
            [(each.name, code.definition(each.function), code.pickled(each.search)) for each in self.entries()]
        )

    def entries(self) -> list[MethodEntry]:
        """Its own entry, then the methods that its options name, such as a backbone: their code is its code too."""
        values = () if self.is_estimator else self._own_options().values()
        words = (word for value in values for word in (value if isinstance(value, tuple) else [value]))
        known = registry.methods.entries
        return [self.entry, *(known[word] for word in words if isinstance(word, str) and word in known)]

    def plugins(self) -> list[MethodEntry]:
        """Those of its entries that are not built in."""
        return [each for each in self.entries() if each.function.__module__.partition(".")[0] not in OWN_PACKAGES]

    @property
    def is_estimator(self) -> bool:
        return isinstance(self.entry.function, _Cloner)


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
    tasks = {"regressor": ("numbers",), "classifier": ("classes",)}.get(kind or "", registry.OUTPUTS)
    return MethodEntry(type(estimator).__name__, _Cloner(estimator), suits=tasks)
