"""A small simulation of milling, which needs no download. Its scores say nothing about real tools."""

from __future__ import annotations

import numpy as np

from benchmark import Array, BenchError, Dataset, Signals, register_dataset

RATE = 2000.0  # Hz
SPINDLE = 31.0  # Hz
TEETH = 3
CONDITIONS = ((0.10, 1.0), (0.10, 1.5), (0.15, 1.0), (0.15, 1.5))  # feed in mm a tooth, depth in mm
SENSORS = ("force", "vibration", "current")
FAULTS = ("normal", "chatter", "chipped")
MOST_VALUES = 2**29  # 4 GB of samples


@register_dataset(
    "demo",
    source="simulated: no real tool was measured",
    tools="8",
    conditions="4",
    tasks="wear, state, fault, rul",
    unit="mm",
    licence="MIT",
)
def demo(*, seed: int = 0, tools: int = 8, recordings: int = 12, samples: int = 1536, sensors: int = 3) -> Dataset:
    """Simulated milling: tools that wear at their own rates, under four conditions.

    seed: another seed gives other tools.
    tools: how many; they take the four conditions in turn.
    recordings: cuts in an average tool's life.
    samples: the length of a recording, with its entry and exit.
    sensors: force, vibration and current, then further sensors of the same kinds.
    """
    import pandas as pd

    _check_sizes(seed, tools, recordings, samples, sensors)
    rows, sources = [], []
    for tool in range(tools):
        rng = np.random.default_rng([seed, tool])
        feed, depth = CONDITIONS[tool % len(CONDITIONS)]
        chip, width = (feed / 0.125) ** 0.4, (depth / 1.25) ** 0.5  # each about 1
        cuts = max(2, round(recordings * rng.uniform(0.85, 1.15) / (chip * width) ** 0.5))
        wear = _wear_curve(cuts, rng)
        measured = np.round(np.abs(wear + rng.normal(0, 0.005, cuts)), 3)
        if cuts > 4 and tool % 3 != 2:
            measured[rng.integers(1, cuts - 1)] = np.nan
        faults = rng.permutation(np.resize([0, 1, 2, 0], cuts))
        gains = rng.lognormal(0, 0.04, (sensors, 1))
        for cut in range(cuts):
            fault = FAULTS[faults[cut]]
            sources.append(gains * _recording(wear[cut], chip, width, fault, (sensors, samples), rng))
            rows.append((f"T{tool + 1}", cut + 1, (cut + 1) * 0.3 / feed, feed, depth, measured[cut], fault))
    names = tuple(SENSORS[i % 3] + (f"_{i // 3 + 1}" if i >= 3 else "") for i in range(sensors))
    return Dataset.build(
        pd.DataFrame(rows, columns=["tool", "order", "clock", "feed", "depth", "wear", "label"]),
        settings=("feed", "depth"),
        signals=Signals(names, RATE, sources, window=256),
        unit="mm",
        states=(0.15, 0.25),
        limit=0.3,
        classes=FAULTS,
        simulated=True,
        source=f"demo {seed} {recordings} {samples} {sensors}",  # more tools leave the first ones as they are
    )


def _check_sizes(seed: int, tools: int, recordings: int, samples: int, sensors: int) -> None:
    least = {"seed": (seed, 0), "tools": (tools, 1), "recordings": (recordings, 2)}
    for name, (value, bound) in (least | {"samples": (samples, 16), "sensors": (sensors, 1)}).items():
        if value < bound:
            raise BenchError(f"demo: {name} is {value}, but must be at least {bound}.")
    if tools * recordings * max(samples * sensors, 512) > MOST_VALUES:
        raise BenchError("demo: these sizes need over 4 GB. Lower tools, recordings, samples or sensors.")


def _wear_curve(cuts: int, rng: np.random.Generator) -> Array:
    """Flank wear in mm after each cut: a quick run-in, a steady rise, and an accelerating end."""
    life = np.arange(1, cuts + 1) / cuts
    run_in, steady, end = np.array([0.07, 0.2, 0.16]) * rng.lognormal(0, 0.15, 3)
    return np.asarray(run_in * (1 - np.exp(-life / 0.1)) + steady * life + end * life**5)


def _recording(
    wear: float, chip: float, width: float, fault: str, shape: tuple[int, int], rng: np.random.Generator
) -> Array:
    """One cut, channels × samples: idle, entry, steady cutting, exit, idle."""
    sensors, samples = shape
    time = np.arange(samples) / RATE
    entry, leave = rng.uniform(0.07, 0.12), rng.uniform(0.88, 0.93)
    engaged = np.interp(np.linspace(0, 1, samples), [entry, entry + 0.05, leave - 0.05, leave], [0, 1, 1, 0])

    def tone(hertz: float) -> Array:
        return np.asarray(np.sin(2 * np.pi * (hertz * time + rng.random())))

    load = chip * width
    worn = wear / 0.4 * rng.lognormal(0, 0.05)  # as this cut's patch of the workpiece shows it
    tooth = tone(TEETH * SPINDLE)
    harmonic = tone(3 * TEETH * SPINDLE)
    ringing = tone(900 - 240 * width)  # the flank rubs, and excites a mode that moves with the depth
    trouble = {"normal": np.zeros(samples), "chatter": tone(rng.uniform(420, 450)), "chipped": tone(SPINDLE)}[fault]
    cutting = (
        load * (1 + 0.7 * worn + 0.3 * tooth + (0.04 + 0.25 * worn) * harmonic + 0.22 * trouble),
        chip**2 * (0.4 * tooth + 0.4 * worn * harmonic + (0.1 + 0.8 * worn) * ringing + 0.45 * trouble),
        width**2 * (0.6 + 0.35 * worn + (0.06 + 0.1 * worn) * tooth),
    )
    kinds = np.arange(sensors) % len(SENSORS)
    idle = np.array([0, 0, 0.3])[kinds, None]
    noise = np.array([0.03, 0.06, 0.015])[kinds, None] * (1 + engaged * (0.5 + 2 * worn))
    return np.asarray(idle + engaged * np.array(cutting)[kinds] + noise * rng.standard_normal(shape))
