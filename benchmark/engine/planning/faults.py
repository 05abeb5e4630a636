"""The sensor faults under which a study's methods are scored again."""

from __future__ import annotations

from collections.abc import Iterable

from ...data.dataset import Dataset
from ...errors import BenchError, did_you_mean
from ...signals.faults import SensorFault
from ...study import ALL_SENSORS, EACH_SENSOR, Part, Study
from .contenders import Contender


def faults_of(part: Part, dataset: Dataset) -> tuple[SensorFault, ...]:
    """Those that name a sensor of this data set, or all of them."""
    noise = [SensorFault("noise", ratio) for ratio in part.noise]
    lost = [SensorFault("lost", channel=each) for name in part.lost_sensor for each in _sensors(name, dataset)]
    drifted = [SensorFault("gain", gain, each) for name, gain in part.gain_drift for each in _sensors(name, dataset)]
    return tuple(dict.fromkeys(noise + lost + drifted))


def require_sensors(where: str, names: Iterable[str], datasets: Iterable[Dataset]) -> None:
    """Refuse a sensor that none of the data sets has, since its name must be misspelt."""
    known = list(dict.fromkeys(channel for dataset in datasets for channel in dataset.channels))
    for name in names:
        if known and name not in known:
            raise BenchError(f'{where}: no channel "{name}".{did_you_mean(name, known)} There are: {", ".join(known)}.')


def named_sensors(part: Part) -> list[str]:
    names = [*part.lost_sensor, *(name for name, _ in part.gain_drift)]
    return [name for name in names if name not in (EACH_SENSOR, ALL_SENSORS)]


def refuse_unused_faults(study: Study, contenders: Iterable[Contender]) -> None:
    parts = [part for part in study.all_parts if study.runs(part)]
    suffered = {fault.kind for contender in contenders for fault in contender.faults}
    if any(part.lost_sensor for part in parts) and "lost" not in suffered:
        raise BenchError(
            "No row can be scored with a sensor lost. That needs a method that reads sensors, and raw signals or"
            " features named channel__statistic."
        )
    if any(part.gain_drift for part in parts) and "gain" not in suffered:
        raise BenchError("No row can be scored with a gain drifted. That needs a method that reads raw signals.")


def _sensors(name: str, dataset: Dataset) -> tuple[str | None, ...]:
    """None stands for all of them at once."""
    if name in dataset.channels:
        return (name,)
    return {EACH_SENSOR: dataset.channels, ALL_SENSORS: (None,)}.get(name, ())
