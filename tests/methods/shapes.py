"""Simulated tools of many shapes, for testing defaults on data unlike the public sets."""

from dataclasses import dataclass, replace

import numpy as np

from benchmark import Ragged, Rows

LIMIT = 0.3  # mm


@dataclass(frozen=True)
class Shape:
    """A simulated shop. Effects and scatters are standard deviations of logarithms."""

    tools: int = 10
    cuts: int = 20  # that an average tool takes to reach the limit
    conditions: int | None = 4  # None gives each tool its own
    settings: int = 2
    useful_settings: int = 2
    effect: float = 0.35  # of the settings on the rate of wear
    scatter: float = 0.2  # of that rate, between tools under one condition
    to_limit: bool = True  # a tool is taken out soon after the limit, and not after a fixed number of cuts
    sudden: bool = False  # the edge chips at a random cut
    used: bool = False  # tools arrive partly worn, so the clock says little
    features: int = 40
    useful_features: int = 8
    noise: float = 0.15  # of a feature, from cut to cut; wear at the limit moves it by about 0.5
    offsets: float = 0.1  # of a feature, between tools
    loading: float = 0.2  # of the settings on a feature
    steps: bool = False  # a feature jumps at some wear, and is level otherwise
    spikes: float = 0.0  # the share of recordings that a knock disturbs
    remounted: float = 0.0  # the share of tools on which one sensor has quite another gain


SHAPES = {
    "plain": Shape(),
    "few tools": Shape(tools=4, cuts=40, conditions=2),
    "no settings": Shape(settings=0, tools=6, cuts=60, scatter=0.3),
    "a condition for each tool": Shape(tools=12, cuts=10, conditions=None, settings=3, useful_settings=3),
    "few tools, a condition for each": Shape(tools=5, cuts=25, conditions=None, settings=3, loading=0.1, offsets=0.03),
    "useless settings": Shape(conditions=None, settings=4, useful_settings=0, scatter=0.3, to_limit=False),
    "one useful setting": Shape(tools=16, conditions=None, settings=6, useful_settings=1, effect=0.5, scatter=0.08),
    "useless sensors": Shape(useful_features=0, features=100, offsets=0.3),
    "nothing helps": Shape(conditions=None, useful_settings=0, useful_features=0, used=True, cuts=60, to_limit=False),
    "sudden failure": Shape(sudden=True, conditions=None, tools=14, offsets=0.03, noise=0.08),
    "used tools": Shape(used=True, offsets=0.03, tools=12, useful_features=20),
    "alike tools": Shape(scatter=0.03, to_limit=False, tools=12),
    "one good feature": Shape(features=200, useful_features=1, noise=0.04, offsets=0.02, loading=0.03, scatter=0.3),
    "features that jump": Shape(steps=True, tools=8, conditions=None, useful_features=16, scatter=0.3, offsets=0.05),
    "knocks": Shape(spikes=0.06, tools=8, conditions=None, useful_features=14, scatter=0.3, offsets=0.05),
    "remounted sensors": Shape(remounted=0.25, tools=7, conditions=None, useful_features=20, scatter=0.3, offsets=0.05),
}


def simulate(shape, seed=0, new_tools=30):
    """Training rows, and the rows of new tools from the same shop."""
    rng = np.random.default_rng(seed)
    count = shape.tools + new_tools
    conditions = rng.uniform(-1.7, 1.7, (shape.conditions or count, shape.settings))
    settings = conditions[np.arange(count) % len(conditions)]
    useful = settings[:, : shape.useful_settings]
    rates = np.exp(shape.effect * useful.sum(axis=1) / np.sqrt(useful.shape[1] or 1))
    curves = [_wear(shape, rate * rng.lognormal(0, shape.scatter), rng) for rate in rates]
    tool = np.repeat(np.arange(count), [len(curve) for curve in curves])
    order = np.concatenate([np.arange(1.0, len(curve) + 1) for curve in curves])
    wear = np.concatenate(curves)
    features = _features(shape, wear, tool, settings, rng)
    measured = np.abs(wear + rng.normal(0, 0.008, len(wear)))
    rows = Rows.new(np.char.mod("T%05d", tool), np.arange(len(tool)).astype(str), order)
    named = {f"s{index}": column[tool] for index, column in enumerate(settings.T)}
    rows = with_features(replace(rows, y=measured, wear=measured, clock=order, settings=named), features)
    return rows.take(tool < shape.tools), rows.take(tool >= shape.tools)


def with_features(rows, features):
    names = tuple(f"f{index}" for index in range(features.shape[1]))
    start = np.arange(len(features))
    return replace(rows, pooled=Ragged(lambda: features, start, start + 1, names))


def _wear(shape, rate, rng):
    """One tool's wear after each cut: a quick run-in, a steady rise, and an accelerating end."""
    life = shape.cuts / rate
    start = rng.uniform(0, 0.9) if shape.used else 0
    cuts = shape.cuts / 6 if shape.used else shape.cuts
    if shape.to_limit:
        cuts = life * (rng.uniform(1, 1.2) - start)
    spent = start + np.arange(1, max(3, round(cuts)) + 1) / life
    wear = LIMIT * (0.2 * (1 - np.exp(-spent / 0.08)) + 0.55 * spent + 0.25 * np.minimum(spent**4, spent**2))
    if shape.sudden:
        wear += rng.uniform(0.1, 0.3) * (spent > rng.uniform(0.5, 1.3))
    return wear


def _features(shape, wear, tool, settings, rng):
    """Positive features. The useful ones follow wear along curves of their own, and all share some of their noise."""
    size = shape.features
    gains = np.where(np.arange(size) < shape.useful_features, rng.uniform(0.25, 0.75, size), 0)
    response = gains * (wear[:, None] / LIMIT) ** rng.choice([0.5, 1, 2], size)
    if shape.steps:
        response = 1.5 * gains * (wear[:, None] / LIMIT > rng.uniform(0.2, 1.1, size))
    loading = settings @ rng.normal(0, shape.loading, (shape.settings, size)) / np.sqrt(shape.settings or 1)
    sensor = rng.integers(3, size=size)

    def scatter(count, spread):
        return spread * (rng.normal(size=(count, size)) + rng.normal(size=(count, 3))[:, sensor]) / np.sqrt(2)

    of_tool = loading + scatter(len(settings), shape.offsets)
    of_cut = scatter(len(wear), shape.noise)
    if shape.remounted:
        gains = rng.normal(0, 2, (len(settings), 3))
        of_tool += (gains * (rng.random(gains.shape) < shape.remounted / 3))[:, sensor]
    if shape.spikes:
        of_cut += (rng.random((len(wear), 1)) < shape.spikes) * rng.exponential(1.5, of_cut.shape)
    return np.exp(response + of_tool[tool] + of_cut)
