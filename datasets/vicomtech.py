"""Vicomtech's turning data set."""

from dataclasses import replace
from pathlib import Path

from benchmark import BenchError, Dataset, register_dataset

FILE = "Dataset_Machine_tool_wear.csv"
ROWS = 2054


@register_dataset(
    "vicomtech",
    tools="13 inserts",
    conditions="1",
    tasks="wear, state",
    unit="µm (not stated by the publisher, but implied by the range)",
    licence="CC BY-SA 4.0",
    citation="Vicomtech. Machine tool wear data set. https://github.com/Vicomtech/dataset-machine-tool-wear",
)
def vicomtech(folder: Path) -> Dataset:
    """Turning: 2,054 rows of ready-made features of force, vibration, sound and current, with flank wear."""
    from benchmark import read_table

    path = min(folder.rglob(FILE), default=None)
    if path is None:
        raise BenchError(f"{folder} has no {FILE}. Get it from https://github.com/Vicomtech/dataset-machine-tool-wear")
    dataset = Dataset.from_frame(
        read_table(path, ["tool", "Vb"]), order="row", wear="Vb", features="*", unit="µm", states=(150, 300)
    )
    notes = ["The publisher evidently interpolated the wear between a few measurements. Every row is scored."]
    if len(dataset.table) < ROWS:
        notes.append(f"This copy has {len(dataset.table):,} of the {ROWS:,} rows.")
    return replace(dataset, limit=300, notes=tuple(notes), files=(path,))
