"""From what the user typed or passed to a `Dataset`."""

from __future__ import annotations

import contextlib
import inspect
import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from annotated_types import Ge, Gt

from .. import registry
from ..errors import BenchError
from ..options import bind, parse
from .checks.refusals import refuse_bad_labels
from .dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd

CARD = "card.yaml"  # makes its folder in the data directory a data set, by the folder's name
CARD_SUFFIXES = (".yaml", ".yml")


def load_dataset(
    given: str | Path | pd.DataFrame | Dataset, data_dir: Path | None, cache_dir: Path, *, labels: bool = True
) -> Dataset:
    """Load a registered data set, a card or a DataFrame, under the name that its rows will have.

    labels: if false, as when predicting, a card's wear and label columns are not read, and its table may lack them.
    """
    dataset = _load(given, data_dir, cache_dir, labels)
    with _naming(given if isinstance(given, str | Path) else dataset.name):
        refuse_bad_labels(dataset.table)
    return dataset


def _load(given: str | Path | pd.DataFrame | Dataset, data_dir: Path | None, cache_dir: Path, labels: bool) -> Dataset:
    if isinstance(given, Dataset):
        return replace(given, name=given.name or "dataset")
    if isinstance(given, Path):
        return _card(given, labels)
    if not isinstance(given, str):
        return Dataset.from_frame(given)
    dataset, common = _named(given, data_dir, cache_dir, labels)
    with _naming(given):
        return adjust(dataset, **common)


def _named(given: str, data_dir: Path | None, cache_dir: Path, labels: bool) -> tuple[Dataset, dict[str, Any]]:
    """The data set that was typed, and those of its options that every data set has."""
    spec = parse(given)
    if spec.name not in registry.datasets.entries:
        if data_dir is not None and _has_card(Path(data_dir, spec.name)):
            (common,) = bind(given, spec.options, adjust)
            return replace(_card(Path(data_dir, spec.name, CARD), labels), name=given), common
        if _looks_like_path(spec.name):
            (common,) = bind(given, spec.options, adjust)
            dataset = _card(Path(spec.name).expanduser(), labels)
            options_as_typed = given.partition(spec.name)[2]
            return replace(dataset, name=dataset.name + options_as_typed), common

    entry = registry.datasets[spec.name]
    own, common = bind(given, spec.options, entry.function, adjust)
    if "folder" in inspect.signature(entry.function).parameters:
        own["folder"] = data_folder(entry.name, data_dir, cache_dir)
    dataset = entry.function(**own)
    if not isinstance(dataset, Dataset):
        raise BenchError(f'{entry.source}: "{entry.name}" must return a Dataset. Make one with Dataset.build.')
    facts = {**entry.facts, **dataset.facts}
    return replace(dataset, name=given, source=dataset.source or entry.name, facts=facts), common


@contextlib.contextmanager
def _naming(where: object) -> Iterator[None]:
    try:
        yield
    except BenchError as error:
        raise BenchError(f"{where}: {error}") from error


def adjust(
    dataset: Dataset,
    *,
    channels: tuple[str, ...] | None = None,
    states: tuple[float, ...] | None = None,
    window: Annotated[int, Ge(2)] | None = None,
    stride: Annotated[int, Ge(1)] | None = None,
    steady: bool | None = None,
    limit: Annotated[float, Gt(0)] | None = None,
    cap: Annotated[float, Gt(0)] | None = None,
) -> Dataset:
    """Apply the options that every data set has.

    channels: keep only these; of ready-made features, those named `channel__statistic`.
    states: the wear thresholds between states, in the data set's unit.
    window, stride: in samples. A new window overlaps by half unless a stride is given.
    steady: whether the idle running around each cut is dropped.
    limit: life ends where wear first reaches this, in the data set's unit.
    cap: life above this counts as this, in the unit of the clock.
    """
    if channels is not None:
        dataset = dataset.with_channels(channels)
    if limit is not None and dataset.table["wear"].isna().all():
        raise BenchError('The option "limit" needs measured wear, and this data set has none. Leave it out.')
    dataset = replace(dataset, **_given(states=states, limit=limit, cap=cap))
    if cap is not None and not dataset.has_end:
        raise BenchError(f'The option "cap" is for remaining life. {dataset.why_no_life()}')
    if cutting := _given(window=window, stride=stride, steady=steady):
        if dataset.signals is None:
            raise BenchError(f'The option "{next(iter(cutting))}" needs raw signals, and this data set has none.')
        if window is not None:
            cutting.setdefault("stride", None)
        dataset = replace(dataset, signals=replace(dataset.signals, **cutting))
    return dataset


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def data_folder(name: str, data_dir: Path | None, cache_dir: Path) -> Path:
    """Where a data set's files are, or where a download will put them."""
    downloaded = Path(cache_dir) / "data" / name
    if data_dir is None:
        return downloaded
    if not Path(data_dir).is_dir():
        raise BenchError(f"The data directory {data_dir} does not exist. Make it, or mend --data-dir or BENCH_DATA.")
    folder = Path(data_dir) / name
    if folder.exists():
        return folder
    if downloaded.exists() or not os.access(data_dir, os.W_OK):
        return downloaded
    return folder


def _looks_like_path(text: str) -> bool:
    path = Path(text)
    return bool(path.suffix) or path.name != text or _has_card(path)


def _has_card(folder: Path) -> bool:
    return os.path.isfile(folder / CARD)  # noqa: PTH113 (unlike Path.is_file, it never raises)


def _card(path: Path, labels: bool) -> Dataset:
    from .cards.card_dataset import read_card_dataset

    if path.suffix.lower() not in CARD_SUFFIXES:
        if _has_card(path):
            raise BenchError(f"{path} is a folder. Name its card: {shlex.quote(str(path / CARD))}")
        command = f"bench init {shlex.quote(str(path))}"
        raise BenchError(f"{path} is not a card (.yaml). To write one for a table or a folder, run: {command}")
    dataset = read_card_dataset(path, labels=labels)
    _, table_path, *_ = dataset.files
    return replace(dataset, source=str(table_path))
