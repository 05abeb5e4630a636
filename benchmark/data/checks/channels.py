"""Sensors that failed, and channels that are no sensors."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...arrays import Array
from ..dataset import Dataset
from ..survey import Survey
from ..wording import counted, some
from .finding import Finding, first_few
from .inputs import agreement

CLIPPED_SHARE = 0.005
CLIPPED_SAMPLES = 10  # fewer samples than either of these can share an extreme value by chance
MOST_RECORDINGS = 0.8
FOLLOWS = 0.8  # a rank correlation


def check(dataset: Dataset, surveys: list[Survey] | None, named: set[str]) -> Iterator[Finding]:
    """named: the channels that other checks have found to leak."""
    if surveys:
        yield from _entries(dataset, surveys, named)
        yield from _times(dataset, surveys)
        yield from _faults(dataset, surveys)
        yield from _oddities(dataset, surveys)


def _entries(dataset: Dataset, surveys: list[Survey], named: set[str]) -> Iterator[Finding]:
    """Channels that were written in, not measured: constant in a recording, and yet new in each. A setting is not."""
    constant = np.mean([survey.dead for survey in surveys], axis=0) >= MOST_RECORDINGS
    means = np.array([survey.mean for survey in surveys])
    table = dataset.table
    for place in np.flatnonzero(constant):
        name, values = dataset.channels[place], pd.Series(means[:, place])
        if name in named or values.groupby(table["tool"]).nunique().median() <= 3:
            continue
        follows = agreement(table[["wear", "clock"]].rank().to_numpy(), values.rank().to_numpy())
        if (follows >= FOLLOWS).any():
            yield Finding(
                f"The channel {name} has one value in each recording, which changes as the tool wears. It may be a "
                "wear or a cut number that was written into the files. If so, list the others under channels:.",
                "warning",
                inputs=("sensors",),
                channels=(name,),
            )


def _times(dataset: Dataset, surveys: list[Survey]) -> Iterator[Finding]:
    ticking = np.array([survey.ticking for survey in surveys])
    means = np.array([survey.mean for survey in surveys])
    spreads = np.array([survey.spread for survey in surveys])
    for place in np.flatnonzero(ticking.mean(axis=0) >= MOST_RECORDINGS):
        name = dataset.channels[place]
        text = f"The channel {name} rises evenly through each recording, as a time or a count does."
        advice = "If it is no sensor, list the others under channels: in the card."
        shown = first_few(dataset.table["recording"][ticking[:, place]])[:1]
        steps = pd.Series(means[:, place]).groupby(dataset.table["tool"]).diff().abs()
        if steps.median() > np.median(spreads[:, place]):
            text += " It runs on between recordings, so it may tell methods the tool's age as if a sensor had."
            yield Finding(f"{text} {advice}", "warning", shown, ("sensors",), (name,))
        else:
            yield Finding(f"{text} {advice}", recordings=shown, channels=(name,))


def _faults(dataset: Dataset, surveys: list[Survey]) -> Iterator[Finding]:
    names = dataset.table["recording"].to_numpy()
    samples = np.array([[survey.samples] for survey in surveys])
    dead = np.array([survey.dead for survey in surveys])
    clipped = np.array([survey.clipped for survey in surveys])
    starts, stops = np.array([survey.still for survey in surveys]).transpose(2, 0, 1)
    still = stops > starts
    all_stop = ((stops == samples) | dead).all(axis=1) & still.any(axis=1)
    if all_stop.any():
        row = all_stop.argmax()
        yield Finding(
            f"All channels stop before the file's end in {all_stop.sum():,} of the {counted(len(names), 'recording')}. "
            f"See {names[row]}, from sample {starts[row].max() + 1:,} of {samples[row, 0]:,}. "
            "The recorder may have dropped out, or the file was padded. Cut that part off.",
            recordings=first_few(names[all_stop]),
        )
    is_clipped = (clipped >= CLIPPED_SHARE) & (clipped * samples >= CLIPPED_SAMPLES) & ~still
    faults = {
        "Dead (constant)": dead,
        "Dies partway (constant for a stretch)": still & ~all_stop[:, None],
        "Clipped (held at an extreme value)": is_clipped,
        "Gaps (missing samples, filled in)": np.array([survey.gaps for survey in surveys]) > 0,
    }
    for fault, found in faults.items():
        if found.any():
            yield _fault(fault, found, names, dataset.channels)


def _fault(fault: str, found: Array, names: Array, channels: tuple[str, ...]) -> Finding:
    """`found` is recordings × channels."""
    counts = found.sum(axis=0)
    worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    where = some(f"{channels[place]} in {counts[place]}" for place in worst)
    affected = names[found.any(axis=1)]
    return Finding(
        f"{fault}: {where} of the {counted(len(names), 'recording')}. See {some(affected, 3)}.",
        recordings=first_few(affected),
        channels=tuple(channels[place] for place in worst),
    )


def _oddities(dataset: Dataset, surveys: list[Survey]) -> Iterator[Finding]:
    """What the readers of files noticed."""
    details: dict[str, dict[str, str]] = defaultdict(dict)
    for name, survey in zip(dataset.table["recording"], surveys, strict=True):
        for what, detail in survey.oddities:
            details[what][name] = detail
    for what, by_recording in details.items():
        examples = some((f"{name} ({detail})" for name, detail in by_recording.items()), 3)
        text = f"{what} in {counted(len(by_recording), 'recording')}: {examples}."
        yield Finding(text, recordings=first_few(by_recording))
