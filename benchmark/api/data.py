"""A data set in Python: its table, and its features and windows from the cache that runs use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from ..arrays import Array
from ..data.checks.summary import summary
from ..data.dataset import Dataset
from ..data.load import load_dataset as read_dataset
from ..engine.caching.requests import Request
from ..engine.planning.lineup import default_task
from ..engine.planning.stores import Stores
from ..errors import BenchError, NotApplicable
from ..learning.ragged import Ragged
from ..learning.task import CommonOptions
from ..learning.views import View, view_of
from ..options import bind, typed
from ..plugins import using
from ..study import Study
from .runs import workers

if TYPE_CHECKING:
    from ..report.figures.figure import Figure

Names = str | Sequence[str] | None  # a list, or names joined by +
SHOWN_ROWS = 10


class WindowArrays(NamedTuple):
    """The windows of every recording, in time order."""

    samples: Array  # windows × channels × samples
    rows: Array  # each window's position in the data set's table


class Data:
    """What `load_dataset` returns. It also has its `Dataset`'s attributes, such as `table`, `unit` and `signal`."""

    def __init__(self, dataset: Dataset, settings: dict[str, Any]) -> None:
        self._dataset = dataset
        self.settings_of_runs = settings  # where its cache and its plugins are

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._dataset, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *dir(self._dataset)})

    def __len__(self) -> int:
        return len(self._dataset.table)

    def __repr__(self) -> str:
        return "\n".join(f"{heading + ':':12}{line}" for heading, line in self._summary().items())

    def _repr_html_(self) -> str:
        facts = pd.Series(self._summary()).to_frame().to_html(header=False)
        table = self._dataset.table.replace("", None).dropna(axis=1, how="all")
        return f"{facts}{table.to_html(max_rows=SHOWN_ROWS, show_dimensions=True, na_rep='')}"

    def as_dataset(self) -> Dataset:
        return self._dataset

    def labels(self, task: str | None = None) -> Array:
        """Each row's number or class index, and NaN where it has none. By default, for the data set's first task."""
        with using(self._study().plugins):
            try:
                return self._dataset.labels(task or default_task(self._dataset))
            except NotApplicable as reason:
                raise BenchError(f"{self._dataset.name}: {reason}") from None

    def features(
        self,
        features: Names = None,
        *,
        channels: Names = None,
        window: int | None = None,
        stride: int | None = None,
        denoise: bool | None = None,
    ) -> pd.DataFrame:
        """What a method gets as its sensors, before scaling, with the table's rows. The options are a method's."""
        options = {"features": features, "channels": channels, "window": window, "stride": stride, "denoise": denoise}
        _, stored = self._view("features", options)
        return pd.DataFrame(stored.values[stored.start], index=self._dataset.table.index, columns=list(stored.names))

    def windows(
        self,
        *,
        channels: Names = None,
        window: int | None = None,
        stride: int | None = None,
        denoise: bool | None = None,
    ) -> WindowArrays:
        """The windows of each recording's steady cut, before scaling, and the row that each is from."""
        options = {"channels": channels, "window": window, "stride": stride, "denoise": denoise}
        view, stored = self._view("windows", options)
        return WindowArrays(*view.examples(stored))

    def plot(self) -> Figure:
        """Each tool's labels over its life. The figure shows in a notebook, and has `.save(path)`."""
        from ..data_page.lives import overview

        return overview(self._dataset)

    def _view(self, kind: str, options: dict[str, Any]) -> tuple[View, Ragged]:
        where = f"{self._dataset.name}, {kind}"
        given = {name: value for name, value in options.items() if value is not None}
        common = CommonOptions(**bind(where, given, CommonOptions)[0])
        study = self._study()
        with workers(study) as executor:
            try:
                request = Request.of(view_of(kind, asdict(common)), self._dataset, channels=common.channels)
            except NotApplicable as reason:
                raise BenchError(f"{where}: {reason}") from None
            if unused := [name for name in given if name not in request.uses]:
                raise BenchError(f'{where}: the option "{typed(unused[0])}" would change nothing. Leave it out.')
            store = Stores(study).of(self._dataset)
            return request.view, store.ragged({kind: request}, executor)[kind]

    def _study(self) -> Study:
        return Study.resolve(**self.settings_of_runs)

    def _summary(self) -> dict[str, str]:
        name = f"{self._dataset.name} (simulated)" if self._dataset.simulated else self._dataset.name
        return {"data set": name} | summary(self._dataset, None)


def load_dataset(given: Any, **settings: Any) -> Data:
    """Load a data set by its name with any options, or from a card, a DataFrame or a `Dataset`.

    settings: data_dir, cache_dir, jobs and plugins, as for `run`. `folds` and `score` use them too.
    """
    if isinstance(given, Data):
        return Data(given.as_dataset(), given.settings_of_runs | settings)
    study = Study.resolve(datasets=[given], **settings)
    if len(study.datasets) > 1:
        raise BenchError(f'"{given}" names {len(study.datasets)} data sets. Load one at a time.')
    with using(study.plugins):
        return Data(read_dataset(study.datasets[0], study.data_dir, study.cache_dir), settings)
