"""Lenses that set a recording's features against each other."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchmark import Array, Rows, Scaler, Task, part

from ..sampling import sample
from .through import LENS_ROWS, feature_names, label_columns, with_features

RATIOS = 24
NUMERATORS = 256  # the features that follow the label best, for which a partner is looked for
OWN_NOISE = 0.02  # added to what two features do not share, or the rounding between near copies would look telling


@part("lens-contrasts")
@dataclass(frozen=True)
class Contrasts:
    """Beside each feature, how far it stands out from the recording's others, and some differences of two.

    Of logarithms these are ratios, which a louder machine or a closer sensor does not change.
    """

    scaler: Scaler
    pairs: Array  # 2 × pairs

    @classmethod
    def fit(cls, rows: Rows, task: Task, pairs: int = 0, draw: int = 0) -> Contrasts:
        """Each `draw` takes other pairs."""
        scaler = Scaler.fit(rows.features[rows.labelled], feature_names(rows))
        count = len(scaler.names)
        possible = count * (count - 1) // 2
        drawn = np.random.default_rng([task.seed, draw]).choice(possible, min(pairs, possible), replace=False)
        # Pair number k is a feature and the one that stands 1 + k // count places further on, in a ring.
        gap, first = np.divmod(drawn, count)
        return cls(scaler, np.array([first, (first + gap + 1) % count]))

    def __call__(self, rows: Rows) -> Rows:
        own = self.scaler.apply(rows.features)
        standing_out = own - np.median(own, axis=1, keepdims=True)
        first, second = self.pairs
        names = self.scaler.names
        every_name = [*names, *(f"contrast__{name}" for name in names), *_pair_names(names, self.pairs)]
        return with_features(rows, np.hstack([own, standing_out, own[:, first] - own[:, second]]), every_name)


@part("lens-ratios")
@dataclass(frozen=True)
class Ratios:
    """Beside the features, a few of them with a partner's share taken out, as of logarithms in a ratio.

    A feed force follows wear and the material's hardness. The cutting force follows the hardness alone, so their ratio
    follows wear better than either. Each feature gets the partner with which it explains most of the label.
    """

    scaler: Scaler
    pairs: Array  # 2 × pairs
    shares: Array  # of each partner

    @classmethod
    def fit(cls, rows: Rows, task: Task) -> Ratios:
        used = sample(rows, LENS_ROWS)
        scaler = Scaler.fit(rows.features[used], feature_names(rows))
        features = scaler.apply(rows.features[used])
        with_label = features.T @ label_columns(rows.y[used], task)[:, 0] / len(used)
        numerators = _largest(np.abs(with_label), NUMERATORS)
        alike = features[:, numerators].T @ features / len(used)
        own = with_label[numerators, None]
        explained = (own**2 + with_label**2 - 2 * own * with_label * alike) / (1 + OWN_NOISE - alike**2)
        partners = explained.round(9).argmax(axis=1)
        best = _largest(explained.max(axis=1), RATIOS)
        best = best[numerators[best] != partners[best]]
        return cls(scaler, np.array([numerators[best], partners[best]]), alike[best, partners[best]])

    def __call__(self, rows: Rows) -> Rows:
        own = self.scaler.apply(rows.features)
        first, second = self.pairs
        ratios = own[:, first] - self.shares * own[:, second]
        names = self.scaler.names
        return with_features(rows, np.hstack([rows.features, ratios]), [*names, *_pair_names(names, self.pairs)])


def _largest(values: Array, count: int) -> Array:
    """Their positions. Rounding error breaks no tie, so that a label's unit changes nothing."""
    return np.argsort(-values.round(9), kind="stable")[:count]


def _pair_names(names: tuple[str, ...], pairs: Array) -> list[str]:
    return [f"{names[one]} / {names[other]}" for one, other in pairs.T]
