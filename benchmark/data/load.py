"""From what the user typed or passed to a `Dataset`."""

from __future__ import annotations

import inspect
import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from annotated_types import Ge

from .. import registry
from ..errors import BenchError
from ..options import bind, parse
from .dataset import Dataset, pick_channels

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
    if isinstance(given, Dataset):
        return replace(given, name=given.name or "dataset")
    if isinstance(given, Path):
        return _card(given, labels)
    if not isinstance(given, str):
        return Dataset.from_frame(given)
    spec = parse(given)
    registered = spec.name in registry.datasets.entries
    if data_dir and not registered and (card := Path(data_dir, spec.name, CARD)).is_file():
        (common,) = bind(given, spec.options, adjust)
        dataset = replace(_card(card, labels), name=given)
    elif registered or not _looks_like_path(spec.name):
        entry = registry.datasets[spec.name]
        own, common = bind(given, spec.options, entry.function, adjust)
        if "folder" in inspect.signature(entry.function).parameters:
            own["folder"] = data_folder(entry.name, data_dir, cache_dir)
        dataset = entry.function(**own)
        if not isinstance(dataset, Dataset):
            raise BenchError(f'{entry.source}: "{entry.name}" must return a Dataset. Make one with Dataset.build.')
        dataset = replace(dataset, name=given, facts={**entry.facts, **dataset.facts})
    else:
        (common,) = bind(given, spec.options, adjust)
        dataset = _card(Path(spec.name).expanduser(), labels)
        dataset = replace(dataset, name=dataset.name + given.partition(spec.name)[2])
    try:
        return adjust(dataset, **common)
    except BenchError as error:
        raise BenchError(f"{given}: {error}") from error


def adjust(
    dataset: Dataset,
    *,
    channels: tuple[str, ...] | None = None,
    states: tuple[float, ...] | None = None,
    window: Annotated[int, Ge(2)] | None = None,
    stride: Annotated[int, Ge(1)] | None = None,
    steady: bool | None = None,
) -> Dataset:
    """Apply the options that every data set has.

    channels: keep only these; of ready-made features, those named `channel__statistic`.
    states: the wear thresholds between states, in the data set's unit.
    window, stride: in samples. A new window overlaps by half unless a stride is given.
    steady: whether the entry and exit of each cut are dropped.
    """
    signals, features = dataset.signals, dataset.features
    if channels is not None and signals is not None:
        signals = signals.only(channels)
    elif channels is not None:
        named = [] if features is None else [name.rpartition("__")[0] for name in features if "__" in name]
        if features is None or not named:
            raise BenchError(
                "There are no channels to choose from: no signals, and no feature named channel__statistic."
            )
        pick_channels(channels, list(dict.fromkeys(named)))
        features = features[[name for name in features if name.rpartition("__")[0] in channels]]
    cutting = {"window": window, "stride": stride, "steady": steady}
    if changed := {name: value for name, value in cutting.items() if value is not None}:
        if signals is None:
            raise BenchError(f'The option "{next(iter(changed))}" needs raw signals, and this data set has none.')
        signals = replace(signals, **({"stride": None} if window else {}) | changed)  # type: ignore[arg-type]
    return replace(dataset, signals=signals, features=features, states=dataset.states if states is None else states)


def data_folder(name: str, data_dir: Path | None, cache_dir: Path) -> Path:
    """Where a data set's files are, or where a download will put them."""
    downloaded = Path(cache_dir) / "data" / name
    if data_dir is None:
        return downloaded
    if not Path(data_dir).is_dir():
        raise BenchError(f"The data directory {data_dir} does not exist. Make it, or mend --data-dir or BENCH_DATA.")
    folder = Path(data_dir) / name
    return folder if folder.exists() or (os.access(data_dir, os.W_OK) and not downloaded.exists()) else downloaded


def _looks_like_path(text: str) -> bool:
    return bool(Path(text).suffix) or Path(text).name != text or os.path.isfile(Path(text, CARD))  # noqa: PTH113 (never raises)


def _card(path: Path, labels: bool) -> Dataset:
    from .cards.card_dataset import read_card_dataset

    if path.suffix.lower() not in CARD_SUFFIXES:
        if os.path.isfile(path / CARD):  # noqa: PTH113 (never raises)
            raise BenchError(f"{path} is a folder. Name its card: {shlex.quote(str(path / CARD))}")
        command = f"bench init {shlex.quote(str(path))}"
        raise BenchError(f"{path} is not a card (.yaml). To write one for a table or a folder, run: {command}")
    return read_card_dataset(path, labels=labels)
