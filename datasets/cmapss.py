"""NASA's simulated turbofan engines."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from benchmark import BenchError, Dataset, reading, register_dataset

from .checksums import CMAPSS
from .github import Repository

if TYPE_CHECKING:
    import pandas as pd

REPOSITORY = Repository("edwardzjl/CMAPSSData", "ed40e40e38f95fcfb84a8f48972a3f22a46fbb1d")
SETTINGS = ["altitude", "mach", "throttle"]
SENSORS = [f"s{number}__value" for number in range(1, 22)]
SIX_CONDITIONS = ("FD002", "FD004")
DECIMALS = {"altitude": 0, "mach": 2, "throttle": 0}  # what tells the six apart; the rest is noise


@register_dataset(
    "cmapss",
    source="simulated: no real engine was measured",
    tools="100 training and 100 test engines in FD001 and FD003; about 250 of each in FD002 and FD004",
    conditions="1 in FD001 and FD003; 6 in FD002 and FD004",
    tasks="rul",
    unit="cycles",
    licence="public (NASA Prognostics Data Repository)",
    citation="A. Saxena, K. Goebel, D. Simon and N. Eklund (2008). Damage propagation modeling for aircraft engine "
    "run-to-failure simulation. PHM 2008.",
)
def cmapss(folder: Path, *, subset: Literal["FD001", "FD002", "FD003", "FD004"] = "FD001") -> Dataset:
    """Simulated turbofan engines: 21 sensors in each flight. Papers use `cmapss:cap=125` with the split `official`.

    subset: FD002 and FD004 fly under six conditions. FD003 and FD004 have two kinds of fault.
    """
    import pandas as pd

    names = [f"{part}_{subset}.txt" for part in ("train", "test", "RUL")]
    train, test, answers = paths = REPOSITORY.files({name: CMAPSS[name] for name in names}, folder)
    with reading(answers):
        left_at_last = np.loadtxt(answers, ndmin=1)
    tested = _engines(test, "test")
    if len(left_at_last) != tested["unit"].max():
        raise BenchError(
            f"{answers} must have one line for each engine of {test.name}. Replace both with whole copies."
        )
    tested["official"] = np.where(tested["rul"] == 0, "scored", "test")
    tested["rul"] += left_at_last[tested["unit"] - 1]
    flights = pd.concat([_engines(train, "train").assign(official="train"), tested], ignore_index=True)

    table = flights[["tool", "order", "rul", "official"]]
    settings = SETTINGS if subset in SIX_CONDITIONS else []
    table = table.join(flights[settings].round(DECIMALS).abs()).assign(case=table["tool"])
    varying = [name for name in SENSORS if flights[name].nunique() > 1]
    constant = len(SENSORS) - len(varying)
    return Dataset.build(
        table,
        settings=tuple(settings),
        features=flights[varying],
        clock_unit="cycles",
        simulated=True,
        source=f"cmapss {subset}",
        notes=(f"{constant} of the {len(SENSORS)} sensors never change, and are left out.",) if constant else (),
        files=tuple(paths),
    )


def _engines(path: Path, part: str) -> pd.DataFrame:
    """One row for each flight. `rul` counts down to the engine's last one."""
    import pandas as pd

    with reading(path):
        flights = pd.DataFrame(np.loadtxt(path, ndmin=2), columns=["unit", "order", *SETTINGS, *SENSORS])
    flights["unit"] = flights["unit"].astype(int)
    flights["tool"] = f"{part}-" + flights["unit"].astype(str)  # both files number their engines from 1
    flights["rul"] = flights.groupby("unit")["order"].transform("max") - flights["order"]
    return flights
