"""The CNC mill data of the University of Michigan's SMART lab."""

from pathlib import Path
from typing import Literal

import numpy as np

from benchmark import Array, BenchError, Dataset, Signals, Source, read_channels, register_dataset, some

SETTINGS = ("feedrate", "clamp_pressure")
# What the drives measure. Commands, positions and program lines describe the part, and are left out.
CHANNELS = tuple(
    f"{axis}1_{quantity}"
    for axis in "XYZS"
    for quantity in ("ActualVelocity", "ActualAcceleration", "CurrentFeedback", "DCBusVoltage", "OutputCurrent",
                     "OutputVoltage", "OutputPower")
    if axis != "Z" or quantity.startswith("Actual")  # the Z drive's electrical columns are all 0
)  # fmt: skip
UNRELIABLE_AT = {"M1_CURRENT_FEEDRATE": 50, "X1_ActualPosition": 198}  # by the publisher's own notes


def read_reliable(path: Path) -> Array:
    """Without the rows that the publisher calls unreliable. In most of those, the spindle reads as standing still."""
    columns = read_channels(path, (*CHANNELS, *UNRELIABLE_AT))
    signal, markers = columns[: len(CHANNELS)], columns[len(CHANNELS) :]
    reliable = np.not_equal(markers.T, list(UNRELIABLE_AT.values())).all(axis=1)
    return signal[:, reliable]


@register_dataset(
    "umich",
    tools="18 experiments; which of them share a cutter is not published",
    conditions="feed rate and clamp pressure",
    tasks="fault: unworn, worn",
    unit="none",
    download="by hand, from Kaggle",
    licence="CC0, as reported by mirrors",
    citation="System-level Manufacturing and Automation Research Testbed (SMART), University of Michigan (2018).",
)
def umich(folder: Path, *, rows: Literal["reliable", "all"] = "reliable") -> Dataset:
    """Milling of wax blocks with worn and unworn tools: 18 runs of drive signals at 10 Hz.

    rows: whether to keep those that the publisher calls unreliable, with a feed rate of 50 or an X position of 198.
    """
    import pandas as pd

    from benchmark import read_table

    index = min(folder.rglob("train.csv"), default=None)
    files = {path.name: path for path in folder.rglob("experiment_*.csv")}
    if index is None or not files:
        raise BenchError(
            f"{folder} must hold train.csv and experiment_01.csv to experiment_18.csv. "
            'Get them from the data set "CNC Mill Tool Wear" on Kaggle.'
        )
    listed = read_table(index, ["No", *SETTINGS, "tool_condition"])
    numbers = listed.numbers(["No", *SETTINGS]).set_axis(["tool", *SETTINGS], axis=1)
    names = numbers["tool"].map("experiment_{:02.0f}.csv".format)
    table = pd.concat([numbers, pd.DataFrame({"recording": names, "label": listed.text("tool_condition")})], axis=1)
    missing = names[~names.isin(files)]
    table = table[names.isin(files)]
    paths = [files[name] for name in table["recording"]]
    notes = ["Each experiment counts as a tool. Experiments may share a cutter, which no split here can hold out."]
    if rows == "reliable":
        sources = [Source(read_reliable, path) for path in paths]
        notes.append("Rows with a feed rate of 50 or an X position of 198 are left out: the publisher distrusts them.")
    else:
        sources = [Source(read_channels, path, (CHANNELS,)) for path in paths]
    if len(missing):
        notes.append(f"This copy lacks {some(missing, len(names))}.")
    return Dataset.build(
        table,
        settings=SETTINGS,
        signals=Signals(CHANNELS, 10, sources, window=64, steady=False),
        classes=("unworn", "worn"),
        notes=tuple(notes),
        files=(index,),
    )
