"""Simulated tables of tools' lives, for the tests of the checks."""

import numpy as np
import pandas as pd


def lives(tools=8, cuts=(12, 40), seed=0, noise=0.06, sensors=3):
    """Each tool wears out over its own number of cuts, and its sensors follow the wear with noise."""
    random = np.random.default_rng(seed)
    parts = []
    for tool in range(tools):
        cut = np.arange(1, random.integers(cuts[0], cuts[1] + 1) + 1)
        used = cut / cut[-1]
        wear = random.normal(1, 0.1) * (0.05 + 0.2 * used + 0.15 * used**4) + random.normal(0, 0.006, len(cut))
        readings = {f"s{number}": 1 + wear + random.normal(0, noise, len(cut)) for number in range(sensors)}
        parts.append(pd.DataFrame({"tool": f"T{tool}", "order": cut, "wear": wear.round(3), **readings}))
    return pd.concat(parts, ignore_index=True)


def length(frame):
    """Of each row's tool's life."""
    return frame.groupby("tool")["order"].transform("max")
