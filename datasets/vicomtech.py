"""Vicomtech's turning data set."""

from dataclasses import replace
from pathlib import Path

from benchmark import Dataset, register_dataset

from .github import Repository

REPOSITORY = Repository("Vicomtech/dataset-machine-tool-wear", "fa7941101847541cdd31339d6481ee61d152d80f")
FILES = {"Dataset_Machine_tool_wear.csv": "0199bc69cae5e74be3d668244f708da78450c669be641d254b5ca6aa712dda56"}
ROWS = 2054
CHANNELS = (
    "AE", "Ax1", "Ax2", "Ay1", "Ay2", "Az1", "Az2", "F_p", "F_f", "F_c", "Micro",
    "Iu_s", "Iu_x", "Iv_s", "Iv_x", "Vu_s", "Vu_x", "Vv_s", "Vv_x", "Vw_s", "Vw_x",
    "TV50.S", "TV51.S", "TV2.S", "TV2.X", "TV2.Z", "CV3.S", "CV3.X", "CV3.Z",
    "CON.SV2.S", "CON.SV2.X", "CON.SV2.Z", "CON.G.FREAL", "CON.A.SREAL.S",
)  # fmt: skip


@register_dataset(
    "vicomtech",
    tools="13 inserts",
    conditions="1",
    tasks="wear, state, rul",
    unit="µm (not stated by the publisher, but implied by the range)",
    licence="CC BY-SA 4.0",
    citation="Vicomtech. Machine tool wear data set. https://github.com/Vicomtech/dataset-machine-tool-wear",
)
def vicomtech(folder: Path) -> Dataset:
    """Turning: 2,054 rows of ready-made features of force, vibration, sound and current, with flank wear."""
    from benchmark import read_table

    (path,) = REPOSITORY.files(FILES, folder)
    dataset = Dataset.from_frame(
        read_table(path, ["tool", "Vb"]), order="row", wear="Vb", features="*", unit="µm", states=(150, 300)
    )
    notes = ["The publisher evidently interpolated the wear between a few measurements. Every row is scored."]
    if len(dataset.table) < ROWS:
        notes.append(f"This copy has {len(dataset.table):,} of the {ROWS:,} rows.")
    return replace(dataset, limit=300, feature_channels=CHANNELS, notes=tuple(notes), files=(path,))
