"""What a claim about many methods pays for their number: a max-T test that resamples the tools by rotation.

Where no method differs, a comparison's values over the tools point in a random direction, and its t statistic is a
function of their angle to the direction in which all tools agree. Turning all comparisons together keeps the angles
between them, so near copies count as one. It needs no more tools than one t test does.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..arrays import Array
from .intervals import ALPHA

ROTATIONS = 8000


class Comparison(Protocol):
    @property
    def value(self) -> float: ...

    @property
    def influence(self) -> Array: ...


def level_for_each(family: Sequence[Comparison]) -> float:
    """The two-sided level for each comparison at which any false claim in one direction is as rare as from one alone.

    It is 5% for one comparison or its copies, and falls to about 5% over their number for unrelated ones.
    """
    by_tool = np.array([each.value / len(each.influence) + each.influence for each in family])
    lengths = np.linalg.norm(by_tool, axis=1)
    directions = by_tool[lengths > 0] / lengths[lengths > 0, None]
    if len(directions) < 2:
        return ALPHA
    # Only the space that the comparisons span needs coordinates, however many tools there are.
    spanned = np.linalg.qr(directions.T, mode="r")
    rng = np.random.default_rng(0)
    within = rng.standard_normal((ROTATIONS, len(spanned)))
    outside = 2 * rng.standard_gamma((directions.shape[1] - len(spanned)) / 2, ROTATIONS)
    cosines = within @ spanned / np.sqrt(np.sum(within**2, axis=1) + outside)[:, None]
    cosines = np.concatenate([cosines, -cosines])
    passed = cosines > np.quantile(cosines.max(axis=1), 1 - ALPHA / 2)
    return float(ALPHA * passed.mean() / passed.any(axis=1).mean())
