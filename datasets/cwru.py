"""The bearing data of Case Western Reserve University: the usual ten bearings, and all the faulty ones."""

from pathlib import Path

from benchmark import Array, Count, Dataset, Remote, Signals, Source, download, read_channels, register_dataset, some

from .checksums import CWRU

ADDRESS = "https://engineering.case.edu/sites/default/files/{}.mat"
CHANNELS = ("DE", "FE")  # drive end and fan end; the healthy files lack the base sensor
RATE, HEALTHY_RATE = 12_000, 48_000
SPEEDS = (1797, 1772, 1750, 1730)  # rpm, at loads of 0 to 3 hp
ORDERS = {
    "drive": {"inner": 5.4152, "outer": 3.5848, "ball": 4.7135, "cage": 0.39828},
    "fan": {"inner": 4.9469, "outer": 3.0530, "ball": 3.9874, "cage": 0.3817},
}
FACTS = {
    "conditions": "4 motor loads",
    "unit": "none",
    "licence": "none stated; published openly by the Bearing Data Center",
    "citation": "Case Western Reserve University Bearing Data Center. https://engineering.case.edu/bearingdatacenter",
}

# The files of one bearing at the four loads, with None where there is none.
Series = tuple[int | None, ...]
HEALTHY: Series = (97, 98, 99, 100)

# By end, fault and size in mils. An outer fault has a series for each of 6, 3 and 12 o'clock.
FAULTY: dict[tuple[str, str, int], list[Series]] = {
    ("drive", "ball", 7): [(118, 119, 120, 121)],
    ("drive", "ball", 14): [(185, 186, 187, 188)],
    ("drive", "ball", 21): [(222, 223, 224, 225)],
    ("drive", "inner", 7): [(105, 106, 107, 108)],
    ("drive", "inner", 14): [(169, 170, 171, 172)],
    ("drive", "inner", 21): [(209, 210, 211, 212)],
    ("drive", "outer", 7): [(130, 131, 132, 133), (144, 145, 146, 147), (156, 158, 159, 160)],
    ("drive", "outer", 14): [(197, 198, 199, 200)],
    ("drive", "outer", 21): [(234, 235, 236, 237), (246, 247, 248, 249), (258, 259, 260, 261)],
    ("fan", "ball", 7): [(282, 283, 284, 285)],
    ("fan", "ball", 14): [(286, 287, 288, 289)],
    ("fan", "ball", 21): [(290, 291, 292, 293)],
    ("fan", "inner", 7): [(278, 279, 280, 281)],
    ("fan", "inner", 14): [(274, 275, 276, 277)],
    ("fan", "inner", 21): [(270, 271, 272, 273)],
    ("fan", "outer", 7): [(294, 295, 296, 297), (298, 299, 300, 301), (302, 305, 306, 307)],
    ("fan", "outer", 14): [(313, None, None, None), (310, 309, 311, 312)],
    ("fan", "outer", 21): [(315, None, None, None), (None, 316, 317, 318)],
}


def read(path: Path, rate: int, samples: int | None = None) -> Array:
    """Variables are chosen by the file's number, since 99.mat also holds those of 98."""
    variables = [f"X{int(path.stem):03d}_{end}_time" for end in CHANNELS]
    return read_channels(path, variables, rate=rate, to_rate=RATE)[:, :samples]


@register_dataset(
    "cwru",
    tools="10 bearings: one healthy, and three faults in three sizes",
    tasks="fault: normal, ball, inner, outer",
    **FACTS,
)
def cwru(folder: Path) -> Dataset:
    """Motor bearings with seeded drive-end faults: 40 vibration recordings at 12 kHz.

    The healthy recordings are resampled from 48 kHz, so that a model cannot tell them by their rate.
    """
    listed = [("normal", "drive", "normal", HEALTHY)]
    for (end, fault, size), (at_six, *_) in FAULTY.items():
        if end == "drive":
            listed.append((f"{fault}-{size:03d}", end, fault, at_six))
    return _dataset(folder, listed, classes=("normal", "ball", "inner", "outer"))


@register_dataset(
    "cwru-faults",
    tools="18 bearings: three faults in three sizes, at each end of the motor",
    tasks="fault: ball, inner, outer",
    **FACTS,
)
def cwru_faults(folder: Path, *, seconds: Count | None = None) -> Dataset:
    """Motor bearings with seeded faults at the drive end or the fan end: 97 vibration recordings at 12 kHz.

    Each class has six bearings, so all can be tested on unseen ones. An outer fault's positions count as one bearing.

    seconds: use only the start of each recording.
    """
    listed = [
        (f"{end}-{fault}-{size:03d}", end, fault, series)
        for (end, fault, size), positions in FAULTY.items()
        for series in positions
    ]
    return _dataset(folder, listed, classes=("ball", "inner", "outer"), samples=seconds and seconds * RATE)


def _dataset(
    folder: Path, listed: list[tuple[str, str, str, Series]], classes: tuple[str, ...], samples: int | None = None
) -> Dataset:
    """Of the series that are listed, each with its bearing, end and label."""
    import pandas as pd

    table = pd.DataFrame(
        {"recording": f"{number}.mat", "tool": bearing, "end": end, "load": load, "label": label}
        for bearing, end, label, series in listed
        for load, number in enumerate(series)
        if number is not None
    )
    if not any(path.name in set(table["recording"]) for path in folder.rglob("*.mat")):
        numbers = sorted(int(Path(name).stem) for name in table["recording"])
        download([Remote(ADDRESS.format(number), CWRU[number]) for number in numbers], folder)
    paths = {path.name: path for path in sorted(folder.rglob("*.mat"))}
    present = table["recording"].isin(paths)
    missing = table["recording"][~present]
    partial = f"This copy has {present.sum()} of the {len(table)} files. It lacks {some(missing, len(missing))}."

    table = table[present]
    sources = [
        Source(read, paths[row.recording], (HEALTHY_RATE if row.label == "normal" else RATE, samples))
        for row in table.itertuples()
    ]
    speeds = [SPEEDS[load] for load in table["load"]]
    orders = {name: [ORDERS[end][name] for end in table["end"]] for name in ORDERS["drive"]}
    return Dataset.build(
        table,
        settings=("load",),
        signals=Signals(CHANNELS, RATE, sources, window=2048, steady=False, speed=speeds, orders=orders),
        classes=classes,
        source="cwru",
        notes=(partial,) if len(missing) else (),
    )
