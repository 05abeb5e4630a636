"""Bosch's CNC machining data set."""

import re
from pathlib import Path

from benchmark import BenchError, Dataset, Signals, Source, read_channels, register_dataset, some

CHANNELS = ("x", "y", "z")
MACHINES = ("M01", "M02", "M03")
OPERATIONS = tuple(f"OP{number:02d}" for number in range(15))
SPINDLE_HERTZ = dict.fromkeys(OPERATIONS, 250) | {"OP02": 200, "OP05": 200, "OP07": 200, "OP13": 75}
CLASSES = ("good", "bad")


@register_dataset(
    "bosch",
    tools="one for each machine and operation",
    conditions="15 operations, on 3 machines",
    tasks="fault: good, bad",
    unit="none",
    download="by hand, from github.com/boschresearch/CNC_Machining",
    licence="CC BY 4.0",
    citation="M.-A. Tnani, M. Feil and K. Diepold (2022). CNC machining data set.",
)
def bosch(folder: Path) -> Dataset:
    """Milling machines in production: vibration on three axes at 2 kHz, from good and bad processes.

    `loco:by=machine` tests on a machine that was never seen.
    """
    import pandas as pd

    paths = [path for path in sorted(folder.rglob("M0?/OP??/*/[!.]*.h5")) if path.parent.name in CLASSES]
    if not paths:
        raise BenchError(
            f"{folder} has no files like M01/OP01/good/*.h5. "
            "Copy the data folder of https://github.com/boschresearch/CNC_Machining into it."
        )
    table = pd.DataFrame([path.parts[-4:-1] for path in paths], columns=["machine", "condition", "label"])
    table["tool"] = table["machine"] + "-" + table["condition"]
    table["recording"] = [f"{path.parent.name}/{path.stem}" for path in paths]
    table["capture"] = [re.sub(r"_window_\d+$", "", name) for name in table["recording"]]
    missing = sorted({*MACHINES, *OPERATIONS} - {*table["machine"], *table["condition"]})
    notes = []
    if missing:
        notes.append(f"This copy has {len(table):,} files. It lacks {some(missing, len(missing))}.")
    if (table["capture"] != table["recording"]).any():
        notes.append(f"The files are windows cut from {table['capture'].nunique():,} recordings.")
    sources = [Source(read_channels, path, (CHANNELS,)) for path in paths]
    return Dataset.build(
        table,
        signals=Signals(CHANNELS, 2000, sources, steady=False, speed=60 * table["condition"].map(SPINDLE_HERTZ)),
        classes=CLASSES,
        notes=tuple(notes),
    )
