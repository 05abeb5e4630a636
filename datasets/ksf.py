"""The turning data of the KSF Institute."""

from pathlib import Path

from benchmark import Dataset, register_dataset

from .github import Repository

REPOSITORY = Repository(
    "sudomanuel/minimum-data-tool-wear-prognosis", "24b45b5c3d3408561a4b967114e165e61d9f0950", "data/input/derived"
)
FILES = {"features_experiment.csv": "9ba0092c5e072829d68b35750a2de687376ccefdc95c5d86509529566b4bbf62"}
COLUMNS = {"experiment_id": "experiment", "within_tool_order": "order", "vb_um": "wear", "vc": "vc", "fz": "fz"}
COPIED_TOOL = "T11"
FILLED_IN = (71, 72, 92, 93)  # experiments


@register_dataset(
    "ksf",
    tools="17 inserts",
    conditions="17: cutting speed, feed and cooling, with one insert for each",
    tasks="wear, rul",
    unit="µm",
    licence="MIT",
    citation="KSF Institute, in https://github.com/sudomanuel/minimum-data-tool-wear-prognosis",
)
def ksf(folder: Path) -> Dataset:
    """Turning: 163 cycles of ready-made vibration features, with flank wear. One insert has half the rows."""
    from benchmark import read_table

    (path,) = REPOSITORY.files(FILES, folder)
    read = read_table(path, ["tool_id", *COLUMNS])
    table = read.numbers(list(COLUMNS)).rename(columns=COLUMNS)
    table = table.assign(tool=read.text("tool_id"), cooling=read.text("cooling"))
    features = read.numbers([name for name in read.names if name.startswith(("A_", "R_"))])
    # The publisher writes A_rms__mean, where the sensor is A. Here the sensor stands before the two underscores.
    features.columns = [name.replace("__", "_").replace("_", "__", 1) for name in features]
    measured = (table["tool"] != COPIED_TOOL) & ~table["experiment"].isin(FILLED_IN)
    return Dataset.build(
        table[measured].drop(columns="experiment"),
        settings=("vc", "fz", "cooling"),
        features=features[measured],
        unit="µm",
        limit=150,
        labels_interpolated=True,
        notes=(
            f"Left out: tool {COPIED_TOOL}, whose rows are copies, and experiments 71, 72, 92 and 93, whose features "
            "were filled in.",
            "The labels were evidently edited never to fall, and about half look interpolated. Every row is scored.",
        ),
        files=(path,),
    )
