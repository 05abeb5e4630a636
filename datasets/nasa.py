"""The NASA milling data set."""

from pathlib import Path
from typing import Literal

import numpy as np

from benchmark import Array, BenchError, Dataset, Remote, Signals, download, reading, register_dataset

ARCHIVE = Remote(
    "https://phm-datasets.s3.amazonaws.com/NASA/3.+Milling.zip",
    "bdba8d52ec1a1baab24c2be58480e6ac62508c8cc1f8219f47ebde8fc9ebc474",
    mirror=Remote(
        "https://data.nasa.gov/docs/legacy/mill.zip", "de9c8685cb0e07b4f39459dc282b49192a3ad660e9577ff99b68dc9994e35d27"
    ),
)
CHANNELS = ("smcAC", "smcDC", "vib_table", "vib_spindle", "AE_table", "AE_spindle")
SOMETIMES_MISSING = "AE_spindle"  # so it does not help to find the steady cut, which is then the same in every copy
COLUMNS = {"case": "tool", "run": "order", "time": "clock", "VB": "wear", "DOC": "depth", "feed": "feed"}
MATERIALS = {1: "cast iron", 2: "steel"}
RUNS = 167
SPEED = 826  # rpm
INSERTS = 6
RATE = 250  # Hz

# Runs are listed as {case: runs}.
CORRUPT = {2: [1], 12: [1]}  # values near 1e34; 15,360 samples in place of 9,000
OMITTED = {"lstm": {12: [12]}, "del": {1: [16, 17], 2: [5, 6], 7: [4], 8: [3], 12: [1, 12]}}
SMOOTHED_BY_DEL = {
    3: [9], 7: [8], 8: [4], 10: [2, 10], 11: [10, 21], 12: [3, 7],
    13: [3, 6, 8, 9, 13, 14], 14: [1, 2, 3, 6, 10], 15: [1, 2, 3, 4, 6, 7],
}  # fmt: skip
SMOOTHING_SAMPLES = 20
FULL_LOAD = 0.95  # of the spindle current's rise from idle. Below it, the tool is entering or leaving the work


@register_dataset(
    "nasa",
    tools="16 sets of inserts, one for each case",
    conditions="8: depth of cut, feed and material",
    tasks="wear, state, rul",
    unit="mm",
    licence="public (NASA Prognostics Data Repository)",
    citation="A. Agogino and K. Goebel (2007). Milling data set. BEST lab, UC Berkeley.",
)
def nasa(folder: Path, *, omit: tuple[int, ...] = (), paper: Literal["lstm", "del"] | None = None) -> Dataset:
    """Face milling: 167 runs of motor current, vibration and acoustic emission at 250 Hz, with flank wear.

    omit: further runs to leave out, by their place in mill.mat, counted from 0.
    paper: prepare the runs as that paper did. `lstm` omits run 105; `del` omits 8 runs, smooths 26, and
        uses only the regular cut of each.
    """
    import pandas as pd
    from scipy.io import loadmat
    from scipy.ndimage import uniform_filter1d

    if not any(folder.rglob("mill.mat")):
        download([ARCHIVE], folder)
    path = min(folder.rglob("mill.mat"), default=folder / "mill.mat")
    with reading(path):
        runs = loadmat(path, simplify_cells=True)["mill"]
        channels = tuple(name for name in CHANNELS if name in runs[0])
        signals = [np.array([run[name] for name in channels], dtype=float) for run in runs]
        table = pd.DataFrame([{new: float(run[old]) for old, new in COLUMNS.items()} for run in runs])
        table["material"] = [MATERIALS[run["material"]] for run in runs]
    if unknown := set(omit) - set(table.index):
        raise BenchError(f"nasa: there is no run {min(unknown)} to omit. They are numbered 0 to {len(table) - 1}.")
    table["recording"] = [f"case{run['case']:.0f}-run{run['run']:.0f}" for run in runs]

    def among(listed: dict[int, list[int]]) -> set[int]:
        return {place for place, run in enumerate(runs) if run["run"] in listed.get(run["case"], ())}

    corrupt = among(CORRUPT)
    omitted = ({*omit} | among(OMITTED.get(paper or "", {}))) - corrupt
    smoothed = among(SMOOTHED_BY_DEL) if paper == "del" else set()
    for place in smoothed:
        signals[place] = uniform_filter1d(signals[place], SMOOTHING_SAMPLES, axis=1)
    kept = sorted(set(table.index) - corrupt - omitted)
    sources = [signals[place] for place in kept]
    regular = [_regular_cut(runs[place]["smcDC"]) for place in kept] if paper == "del" else None
    in_every_copy = tuple(name for name in channels if name != SOMETIMES_MISSING)
    notes = {
        f"This copy lacks the channel {', '.join(sorted({*CHANNELS} - {*channels}))}.": channels != CHANNELS,
        f"This copy has {len(runs)} of the {RUNS} runs.": len(runs) < RUNS,
        f"Left out as corrupt: {', '.join(table['recording'][sorted(corrupt)])}.": corrupt,
        f"Left out on request: {', '.join(table['recording'][sorted(omitted)])}.": omitted,
        f"{len(smoothed)} runs are smoothed by a {SMOOTHING_SAMPLES}-point moving average, as in `del`.": smoothed,
    }
    return Dataset.build(
        table.loc[kept],
        settings=("depth", "feed", "material"),
        signals=Signals(
            channels,
            RATE,
            sources,
            window=1000,
            steady_from=in_every_copy,
            speed=SPEED,
            orders={"teeth": INSERTS},
            marked=regular,
        ),
        unit="mm",
        states=(0.2, 0.7),
        limit=0.3,
        notes=tuple(note for note, applies in notes.items() if applies),
        files=(path,),
    )


def _regular_cut(current: Array) -> tuple[int, int]:
    """The samples between entry and exit. The usual steady cut keeps their impacts, and a smoothed run's whole ramp."""
    from scipy.ndimage import uniform_filter1d

    rise = uniform_filter1d(current, RATE)
    rise -= rise.min()
    loaded = np.flatnonzero(rise >= FULL_LOAD * np.median(rise[rise >= rise.max() / 2]))
    return int(loaded[0]), int(loaded[-1]) + 1
