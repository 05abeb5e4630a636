"""The bearing data of Case Western Reserve University."""

from pathlib import Path

from benchmark import Array, Dataset, Remote, Signals, Source, download, read_channels, register_dataset, some

from .checksums import CWRU

ADDRESS = "https://engineering.case.edu/sites/default/files/{}.mat"
CHANNELS = ("DE", "FE")  # drive end and fan end; the healthy files lack the base sensor
RATE, HEALTHY_RATE = 12_000, 48_000
LOADS = range(4)  # hp

# Each bearing's file at no load. The next three numbers are its other loads.
FIRST_FILES = {
    "normal": 97,
    "ball-007": 118, "ball-014": 185, "ball-021": 222,
    "inner-007": 105, "inner-014": 169, "inner-021": 209,
    "outer-007": 130, "outer-014": 197, "outer-021": 234,
}  # fmt: skip


def read(path: Path, rate: int) -> Array:
    """Variables are chosen by the file's number, since 99.mat also holds those of 98."""
    return read_channels(path, [f"X{int(path.stem):03d}_{end}_time" for end in CHANNELS], rate=rate, to_rate=RATE)


@register_dataset(
    "cwru",
    tools="10 bearings: one healthy, and three faults in three sizes",
    conditions="4 motor loads",
    tasks="fault: normal, ball, inner, outer",
    unit="none",
    licence="none stated; published openly by the Bearing Data Center",
    citation="Case Western Reserve University Bearing Data Center. https://engineering.case.edu/bearingdatacenter",
)
def cwru(folder: Path) -> Dataset:
    """Motor bearings with seeded drive-end faults: 40 vibration recordings at 12 kHz.

    The healthy recordings are resampled from 48 kHz, so that a model cannot tell them by their rate.
    """
    import pandas as pd

    if not any(folder.rglob("*.mat")):
        download([Remote(ADDRESS.format(number), sha256) for number, sha256 in CWRU.items()], folder)
    paths = {path.name: path for path in sorted(folder.rglob("*.mat"))}
    table = pd.DataFrame(
        {"recording": f"{first + load}.mat", "tool": bearing, "load": load, "label": bearing.partition("-")[0]}
        for bearing, first in FIRST_FILES.items()
        for load in LOADS
    )
    present = table["recording"].isin(paths)
    missing, table = table["recording"][~present], table[present]
    sources = [
        Source(read, paths[row.recording], (HEALTHY_RATE if row.label == "normal" else RATE,))
        for row in table.itertuples()
    ]
    partial = f"This copy has {len(table)} of the {len(CWRU)} files. It lacks {some(missing, len(CWRU))}."
    return Dataset.build(
        table,
        settings=("load",),
        signals=Signals(CHANNELS, RATE, sources, window=2048, steady=False),
        classes=("normal", "ball", "inner", "outer"),
        notes=(partial,) if len(missing) else (),
    )
