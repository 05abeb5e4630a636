"""The bearing data of Paderborn University."""

import re
from pathlib import Path

import numpy as np

from benchmark import Array, BenchError, Dataset, Remote, Signals, Source, download, reading, register_dataset, some

from .checksums import PADERBORN

ADDRESS = "https://groups.uni-paderborn.de/kat/BearingDataCenter/{}.rar"
CHANNELS = ("vibration_1", "phase_current_1", "phase_current_2")
FILE_NAME = re.compile(r"N(\d\d)_M(\d\d)_F(\d\d)_(K\w\d\d)_\d+")
FILES_PER_BEARING = 80  # 4 conditions × 20 repeats
TRUNCATED = "N15_M01_F10_KA08_2"
FAULTS = {"K0": "normal", "KI": "inner", "KA": "outer", "KB": "inner+outer"}  # by the start of a bearing's code
ARTIFICIAL = {"KA01", "KA03", "KA05", "KA06", "KA07", "KA08", "KA09", "KI01", "KI03", "KI05", "KI07", "KI08"}


def read(path: Path) -> Array:
    from scipy.io import loadmat

    with reading(path):
        (struct,) = (value for name, value in loadmat(path, simplify_cells=True).items() if not name.startswith("__"))
        found = {channel["Name"]: channel["Data"] for channel in struct["Y"]}
        samples = min(len(found[name]) for name in CHANNELS)
        return np.array([found[name][:samples] for name in CHANNELS])


@register_dataset(
    "paderborn",
    tools="32 bearings: 6 healthy, 12 with artificial damage and 14 with real damage",
    conditions="4: speed, torque and radial force",
    tasks="fault: normal, inner, outer, inner+outer",
    unit="none",
    licence="CC BY-NC 4.0",
    citation="C. Lessmeier et al. (2016). KAt-DataCenter, Paderborn University.",
)
def paderborn(folder: Path, *, bearings: tuple[str, ...] = ()) -> Dataset:
    """Bearings in an electric drive: vibration and motor current at 64 kHz. The whole download is 5 GB.

    bearings: use, and download, only these, such as K001+KA04+KI04.
    """
    import pandas as pd

    codes = bearings or tuple(PADERBORN)
    if unknown := [code for code in codes if code not in PADERBORN]:
        raise BenchError(f"paderborn: there is no bearing {some(unknown)}. There are: {', '.join(PADERBORN)}.")
    if not any(folder.rglob("N*.mat")):
        download([Remote(ADDRESS.format(code), PADERBORN[code]) for code in codes], folder)
    paths = {path.stem: path for path in sorted(folder.rglob("N*.mat"))}
    rows = [
        {
            "recording": name,
            "tool": (code := parts[4]),
            "speed": int(parts[1]) * 100,  # rpm
            "torque": int(parts[2]) / 10,  # Nm
            "force": int(parts[3]) * 100,  # N
            "label": FAULTS[code[:2]],
            "origin": "none" if code.startswith("K0") else "artificial" if code in ARTIFICIAL else "real",
        }
        for name in paths
        if (parts := FILE_NAME.fullmatch(name)) and parts[4] in codes and name != TRUNCATED
    ]
    if not rows:
        raise BenchError(
            f"{folder} has no file of {some(codes)}. Unpack {ADDRESS.format(codes[0])} and its like there."
        )
    table = pd.DataFrame(rows)
    short = [code for code in codes if (table["tool"] == code).sum() < FILES_PER_BEARING - (code in TRUNCATED)]
    notes = {
        f"This copy has {len(table):,} recordings. Some or all are missing for {some(short, len(codes))}.": short,
        f"Left out as truncated: {TRUNCATED}.mat.": TRUNCATED in paths and "KA08" in codes,
    }
    sources = [Source(read, paths[name]) for name in table["recording"]]
    return Dataset.build(
        table,
        settings=("speed", "torque", "force"),
        signals=Signals(CHANNELS, 64_000, sources, window=4096, steady=False),
        classes=tuple(fault for fault in FAULTS.values() if fault in set(table["label"])),
        notes=tuple(note for note, applies in notes.items() if applies),
    )
