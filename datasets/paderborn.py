"""The bearing data of Paderborn University."""

import re
from pathlib import Path

import numpy as np

from benchmark import Array, BenchError, Dataset, Remote, Signals, Source, download, reading, register_dataset, some

from .bearings import fault_orders
from .checksums import PADERBORN

ADDRESS = "https://groups.uni-paderborn.de/kat/BearingDataCenter/{}.rar"
CHANNELS = ("vibration_1", "phase_current_1", "phase_current_2")
FILE_NAME = re.compile(r"N\d\d_M\d\d_F\d\d_K[0IAB]\d\d_\d+")
FILES_PER_BEARING = 80  # 4 conditions × 20 repeats
TRUNCATED = "N15_M01_F10_KA08_2"
TRUNCATED_BEARING = "KA08"
FAULTS = {"K0": "normal", "KI": "inner", "KA": "outer", "KB": "inner+outer"}  # by the start of a bearing's code
ARTIFICIAL = {"KA01", "KA03", "KA05", "KA06", "KA07", "KA08", "KA09", "KI01", "KI03", "KI05", "KI07", "KI08"}
MADE_BY_FAG = {"KA04", "KA15", "KB24", "KB27", "KI16", "KI21"}  # their pitch diameter is 28.55 mm, not 29.05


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
    at_hand = {name.split("_")[3] for name in _files(folder)}
    missing = [Remote(ADDRESS.format(code), PADERBORN[code]) for code in codes if code not in at_hand]
    download(missing, folder, own_copy="add" if bearings else "keep")
    paths = _files(folder)
    rows = [row for row in map(_described, paths) if row["tool"] in codes and row["recording"] != TRUNCATED]
    if not rows:
        raise BenchError(
            f"{folder} has no file of {some(codes)}. Unpack {ADDRESS.format(codes[0])} and its like there."
        )
    table = pd.DataFrame(rows)
    counts = table["tool"].value_counts()
    expected = {code: FILES_PER_BEARING - 1 if code == TRUNCATED_BEARING else FILES_PER_BEARING for code in codes}
    short = [code for code in codes if counts.get(code, 0) < expected[code]]
    notes = []
    if short:
        notes.append(
            f"This copy has {len(table):,} recordings. Some or all are missing for {some(short, len(codes))}. "
            "A bearing that has none is downloaded when it is named under bearings=."
        )
    if TRUNCATED in paths and TRUNCATED_BEARING in codes:
        notes.append(f"Left out as truncated: {TRUNCATED}.mat.")
    sources = [Source(read, paths[name]) for name in table["recording"]]
    pitch_diameter = np.where(table["tool"].isin(MADE_BY_FAG), 28.55, 29.05)
    orders = fault_orders(elements=8, element_diameter=6.75, pitch_diameter=pitch_diameter)
    return Dataset.build(
        table,
        settings=("speed", "torque", "force"),
        signals=Signals(CHANNELS, 64_000, sources, window=4096, steady=False, speed=table["speed"], orders=orders),
        classes=tuple(fault for fault in FAULTS.values() if fault in set(table["label"])),
        notes=tuple(notes),
    )


def _files(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.rglob("N*.mat")) if FILE_NAME.fullmatch(path.stem)}


def _described(name: str) -> dict[str, str | float]:
    """What a name such as N15_M07_F10_KA01_1 says."""
    speed, torque, force, code, _ = name.split("_")
    label = FAULTS[code[:2]]
    damage = "artificial" if code in ARTIFICIAL else "real"
    return {
        "recording": name,
        "tool": code,
        "speed": int(speed[1:]) * 100,  # rpm
        "torque": int(torque[1:]) / 10,  # Nm
        "force": int(force[1:]) * 100,  # N
        "label": label,
        "origin": "none" if label == "normal" else damage,
    }
