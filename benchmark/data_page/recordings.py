"""Figures of single recordings: their samples, with the part that is used, and their spectra."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import welch

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.formats.oddities import noticed
from ..data.survey import Survey
from ..report.figures.data import inline, part_shown
from ..report.figures.figure import Figure
from ..report.figures.theme import BLUE, FAINT
from ..signals.gaps import fill_gaps
from ..signals.steady import join_spans
from .lives import subject

STRETCHES = 240  # of a recording; each is drawn from its lowest sample to its highest
SPECTRUM_WINDOW = 512  # samples
SPECTRUM_SAMPLES = 2**18  # from the middle of the used part
MOST_CHANNELS = 12
WIDTH = 760


@dataclass(frozen=True)
class Outline:
    """As much of a recording as can be drawn. Arrays of two dimensions have a row for each channel."""

    label: str
    seconds: Array  # where each stretch starts
    duration: float
    lows: Array
    highs: Array
    span: Array  # for each stretch, which of the used parts it lies in, counted from 1; 0 if it is dropped
    hertz: Array
    decibels: Array


def outline(dataset: Dataset, row: int, survey: Survey) -> Outline:
    assert dataset.signals is not None
    rate = dataset.signals.rate
    with noticed():  # the survey has reported all that
        signal = dataset.signal(dataset.table["recording"].iloc[row])
    signal[~np.isfinite(signal)] = np.nan
    starts = np.unique(np.linspace(0, signal.shape[1], STRETCHES, endpoint=False).astype(int))
    span = np.zeros(len(starts), int)
    for number, (start, stop) in enumerate(survey.spans, 1):
        span[(starts >= start) & (starts < stop)] = number

    used = join_spans(fill_gaps(signal), [(start, stop) for start, stop in survey.spans])
    skipped = max(used.shape[1] - SPECTRUM_SAMPLES, 0) // 2
    middle = used[:, skipped : skipped + SPECTRUM_SAMPLES]
    with np.errstate(all="ignore"):  # a dead channel has no power
        hertz, power = welch(middle, rate, nperseg=min(SPECTRUM_WINDOW, middle.shape[1]))
        decibels = 10 * np.log10(power)
    return Outline(
        label=_label(dataset, row),
        seconds=starts / rate,
        duration=signal.shape[1] / rate,
        lows=np.fmin.reduceat(signal, starts, axis=1),
        highs=np.fmax.reduceat(signal, starts, axis=1),
        span=span,
        hertz=hertz[1:],
        decibels=decibels[:, 1:],
    )


def traces(dataset: Dataset, title: str, outlines: Sequence[Outline], channels: Sequence[str]) -> Figure:
    """Recordings side by side, with a row for each channel."""
    rows = []
    for number, name in enumerate(channels[:MOST_CHANNELS]):
        place = dataset.channels.index(name)
        cells = [_trace(each, place, WIDTH // len(outlines)) for each in outlines]
        if number == 0:
            for cell, each in zip(cells, outlines, strict=True):
                cell["title"] = {"text": each.label, "fontSize": 12, "offset": 4, "limit": cell["width"]}
        if number == len(channels[:MOST_CHANNELS]) - 1:
            for cell in cells:
                cell["encoding"]["x"]["title"] = "seconds"
        # Not the axis's title, which Vega-Lite pastes into the code of a tooltip.
        side = {"text": name, "orient": "left", "anchor": "middle", "fontSize": 11, "offset": 2, "limit": 120}
        rows.append({"title": side, "hconcat": cells, "resolve": {"scale": {"y": "shared"}}})
    caption = "Blue is the part that methods are given, and grey is dropped."
    caption += part_shown(len(rows), len(dataset.channels), "channels")
    return Figure(title, subject(dataset), caption, {"vconcat": rows, "spacing": 8})


def spectra(dataset: Dataset, title: str, outlines: Sequence[Outline]) -> Figure:
    """The recordings over one another, with a panel for each channel."""
    colours = {"scale": {"domain": [each.label for each in outlines]}, "legend": {"orient": "top", "columns": 1}}
    panels = []
    for place, name in enumerate(dataset.channels[:MOST_CHANNELS]):
        layers = [
            {
                "data": inline(pd.DataFrame({"hertz": each.hertz, "decibels": each.decibels[place].round(1)})),
                "mark": {"type": "line", "strokeWidth": 1},
                "encoding": {"color": {"datum": each.label, **colours}},
            }
            for each in outlines
            if np.isfinite(each.decibels[place]).any()
        ]
        encoding = {
            "x": {"field": "hertz", "type": "quantitative", "title": "Hz", "scale": {"nice": False}},
            "y": {"field": "decibels", "type": "quantitative", "title": "dB", "scale": {"zero": False}},
        }
        heading = {"text": name, "fontSize": 12, "offset": 4}
        if layers:
            panels.append({"title": heading, "width": 240, "height": 120, "encoding": encoding, "layer": layers})
    caption = "Power density of the used part." + part_shown(len(panels), len(dataset.channels), "channels")
    return Figure(title, subject(dataset), caption, {"concat": panels, "columns": 3})


def _trace(each: Outline, place: int, width: int) -> dict[str, Any]:
    frame = pd.DataFrame({"seconds": each.seconds, "low": each.lows[place], "high": each.highs[place]})

    def band(colour: str) -> dict[str, Any]:
        return {"type": "area", "color": colour, "stroke": colour, "strokeWidth": 0.7, "opacity": 1}

    used = {
        "transform": [{"filter": {"field": "span", "gt": 0}}],
        "mark": band(BLUE),
        "encoding": {"detail": {"field": "span", "type": "nominal"}},
    }
    time = {"field": "seconds", "type": "quantitative", "title": None, "axis": {"tickCount": 5}}
    return {
        "data": inline(frame.assign(span=each.span)),
        "width": width,
        "height": 80,
        "encoding": {
            "x": time | {"scale": {"domain": [0, each.duration], "nice": False}},
            "y": {
                "field": "low",
                "type": "quantitative",
                "title": None,
                "scale": {"zero": False},
                "axis": {"format": ".6~g", "minExtent": 44, "tickCount": 3},
            },
            "y2": {"field": "high"},
        },
        "layer": [{"mark": band(FAINT)}, used],
    }


def _label(dataset: Dataset, row: int) -> str:
    recording, wear, label = dataset.table[["recording", "wear", "label"]].iloc[row]
    measured = "" if np.isnan(wear) else f"wear {wear:.4g} {dataset.unit}".strip()
    return ", ".join(filter(None, [recording, measured, label]))
