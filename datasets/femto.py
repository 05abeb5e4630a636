"""The bearings of FEMTO-ST's PRONOSTIA rig, from the IEEE PHM 2012 challenge."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmark import (
    Array,
    BenchError,
    Count,
    Dataset,
    Signals,
    Source,
    download,
    reading,
    register_dataset,
    some,
)

from .bearings import fault_orders
from .github import Repository

REPOSITORY = Repository("wkzs111/phm-ieee-2012-data-challenge-dataset", "577c77f1d8d284e2eadc8e17fe49d58907d7ad01")
CHANNELS = ("horizontal", "vertical")  # acceleration in g
RATE = 25_600
SECONDS_APART = 10
CHECKSUMMED_EVERY = 25
CONDITIONS = {"1": (1800, 4000), "2": (1650, 4200), "3": (1500, 5000)}  # rpm and N, by a bearing's first digit
ORDERS = fault_orders(elements=13, element_diameter=3.5, pitch_diameter=25.6)


class Bearing(NamedTuple):
    snapshots: int
    cutoff: int | None = None  # the last snapshot that the challenge showed of a test bearing

    def numbers(self, every: int) -> list[int]:
        return sorted({*range(1, self.snapshots, every), self.snapshots})

    @property
    def folder(self) -> str:
        return "Learning_set" if self.cutoff is None else "Full_Test_Set"


BEARINGS = {
    "Bearing1_1": Bearing(2803), "Bearing1_2": Bearing(871), "Bearing1_3": Bearing(2375, 1802),
    "Bearing1_4": Bearing(1428, 1139), "Bearing1_5": Bearing(2463, 2302), "Bearing1_6": Bearing(2448, 2302),
    "Bearing1_7": Bearing(2259, 1502),
    "Bearing2_1": Bearing(911), "Bearing2_2": Bearing(797), "Bearing2_3": Bearing(1955, 1202),
    "Bearing2_4": Bearing(751, 612), "Bearing2_5": Bearing(2311, 2002), "Bearing2_6": Bearing(701, 572),
    "Bearing2_7": Bearing(230, 172),
    "Bearing3_1": Bearing(515), "Bearing3_2": Bearing(1637), "Bearing3_3": Bearing(434, 352),
}  # fmt: skip


def read(path: Path) -> Array:
    """The first four columns are the time of day. Some files have semicolons in place of commas."""
    with reading(path):
        lines = path.read_text(encoding="ascii").replace(";", ",").splitlines()
        return np.loadtxt(lines, delimiter=",", usecols=(4, 5), ndmin=2).T


@register_dataset(
    "femto",
    tools="17 bearings, each run until it failed",
    conditions="3: speed and radial load",
    tasks="rul",
    unit="s",
    licence="none stated; published for the challenge",
    citation="P. Nectoux et al. (2012). PRONOSTIA: an experimental platform for bearings accelerated degradation "
    "tests. IEEE PHM 2012.",
)
def femto(folder: Path, *, every: Count | None = None) -> Dataset:
    """Bearings run to failure: 0.1 s of vibration at 25.6 kHz, every 10 s. Life ends at the last snapshot.

    every: use the first snapshot, every so many after it, and the last. By default, all that the folder has; into an
        empty one, every 25th is downloaded (80 MB). `every=1` needs 2 GB.
    """
    import pandas as pd

    found = _snapshots(folder)
    if every or not found:
        _download_missing(found, every or CHECKSUMMED_EVERY, folder)
        found = _snapshots(folder)
    wanted = [(name, number) for name, bearing in BEARINGS.items() for number in bearing.numbers(every or 1)]
    present = [snapshot for snapshot in wanted if snapshot in found]
    if not present:
        raise BenchError(
            f"{folder} has no files like Bearing1_1/acc_00001.csv. Put them there, from "
            f"https://github.com/{REPOSITORY.name}, or remove the folder to have them downloaded."
        )

    table = pd.DataFrame(present, columns=["tool", "order"])
    table["recording"] = [f"{name}/{found[name, number].stem}" for name, number in present]
    table["clock"] = (table["order"] - 1) * SECONDS_APART
    table["rul"] = [(BEARINGS[name].snapshots - number) * SECONDS_APART for name, number in present]
    table[["speed", "load"]] = [CONDITIONS[name.removeprefix("Bearing")[0]] for name, _ in present]
    shown = table["order"] <= table["tool"].map({name: bearing.cutoff for name, bearing in BEARINGS.items()})
    scored = table["order"] == table["order"].where(shown).groupby(table["tool"]).transform("max")
    tested = table["tool"].isin([name for name, bearing in BEARINGS.items() if bearing.cutoff])
    table["official"] = np.select([scored, tested], ["scored", "test"], "train")

    notes = []
    if len(present) < len(wanted):
        notes.append(f"This copy has {len(present):,} of the {len(wanted):,} snapshots.")
    if absent := sorted(BEARINGS.keys() - set(table["tool"])):
        notes.append(f"This copy lacks {some(absent, len(absent))}.")
    sources = [Source(read, found[snapshot]) for snapshot in present]
    return Dataset.build(
        table,
        settings=("speed", "load"),
        signals=Signals(CHANNELS, RATE, sources, window=2560, steady=False, speed=table["speed"], orders=ORDERS),
        clock_unit="s",
        notes=tuple(notes),
    )


def _snapshots(folder: Path) -> dict[tuple[str, int], Path]:
    """By bearing and number. The challenge's Test_set repeats the start of its Full_Test_Set, and either will do."""
    paths = sorted(folder.rglob("Bearing?_?/acc_[0-9][0-9][0-9][0-9][0-9].csv"), reverse=True)
    return {(path.parent.name, int(path.stem.removeprefix("acc_"))): path for path in paths}


def _download_missing(found: dict[tuple[str, int], Path], every: int, folder: Path) -> None:
    lines = files(__package__).joinpath("femto.sha256").read_text(encoding="ascii").splitlines()
    checksums = {path: sha256 for sha256, path in map(str.split, lines)}
    missing = [
        f"{bearing.folder}/{name}/acc_{number:05d}.csv"
        for name, bearing in BEARINGS.items()
        for number in bearing.numbers(every)
        if (name, number) not in found
    ]
    download([REPOSITORY.remote(path, checksums.get(path)) for path in missing], folder, own_copy="keep")
