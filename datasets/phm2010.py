"""The data of the PHM Society's 2010 challenge."""

from pathlib import Path
from typing import Literal

from benchmark import BenchError, Dataset, Signals, Source, read_channels, register_dataset, some

CUTTERS = (1, 4, 6)  # 2, 3 and 5 have no labels
FLUTES = ("flute_1", "flute_2", "flute_3")
CHANNELS = ("force_x", "force_y", "force_z", "vib_x", "vib_y", "vib_z", "ae_rms")
SPEED = 10_400  # rpm
WHERE = "Get the data set rabahba/phm-data-challenge-2010 from Kaggle, and unpack it into the folder phm2010"


@register_dataset(
    "phm2010",
    tools="3 ball-nose cutters with labels: c1, c4 and c6",
    conditions="1",
    tasks="wear, state, rul",
    unit="µm",
    download="by hand, from Kaggle",
    licence="none stated; published for the challenge",
    citation="PHM Society (2010). 2010 PHM Society Conference Data Challenge.",
)
def phm2010(folder: Path, *, flutes: Literal["max", "mean"] = "max") -> Dataset:
    """Milling: 945 cuts of force, vibration and acoustic emission at 50 kHz, with the wear of three flutes.

    flutes: whether wear is the largest of the three or their mean. Papers differ.
    """
    import pandas as pd

    from benchmark import read_table

    files = {path.name: path for path in sorted(folder.rglob("c*.csv"))}
    labels = {cutter: files[name] for cutter in CUTTERS if (name := f"c{cutter}_wear.csv") in files}
    if not labels:
        raise BenchError(f"{folder} has no c1_wear.csv, c4_wear.csv or c6_wear.csv. {WHERE}.")
    parts = []
    for cutter, path in labels.items():
        numbers = read_table(path, ["cut", *FLUTES]).numbers(["cut", *FLUTES])
        cut = numbers.columns[0]  # as the file spells it
        wear = numbers.drop(columns=cut).agg(flutes, axis=1, skipna=False)
        names = [f"c_{cutter}_{number:03.0f}.csv" for number in numbers[cut]]
        parts.append(pd.DataFrame({"recording": names, "tool": f"c{cutter}", "order": numbers[cut], "wear": wear}))
    table = pd.concat(parts, ignore_index=True)
    present = table["recording"].isin(files)
    notes = [f"Wear is the {'largest' if flutes == 'max' else 'mean'} of the three flutes."]
    if absent := [f"c{cutter}_wear.csv" for cutter in CUTTERS if cutter not in labels]:
        notes.append(f"This copy lacks {some(absent)}.")
    signals = None
    if not present.any():
        notes.append(f"This copy has no signal files, so only methods without sensors can run. {WHERE}.")
    else:
        if not present.all():
            notes.append(f"This copy lacks {(~present).sum()} signal files: {some(table['recording'][~present])}.")
        table = table[present]
        sources = [Source(read_channels, files[name], (CHANNELS,)) for name in table["recording"]]
        signals = Signals(CHANNELS, 50_000, sources, window=4096, speed=SPEED, orders={"teeth": len(FLUTES)})
    return Dataset.build(
        table,
        signals=signals,
        unit="µm",
        states=(100, 125),
        limit=150,
        notes=tuple(notes),
        files=tuple(labels.values()),
    )
