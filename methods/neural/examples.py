"""Examples as positions in a view that is stored once. Only a batch is ever copied."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from benchmark import Array, Ragged, evenly


class Batch(NamedTuple):
    x: Tensor
    context: Tensor  # the inputs beside the sensors, where they are not part of x
    y: Tensor  # a class index or a standardised number


class Scaling(NamedTuple):
    """Standardises items. The tensors have the shape of one."""

    mean: Tensor
    gain: Tensor
    reach: float


@dataclass(frozen=True)
class Examples:
    """Some rows' examples, on the device."""

    items: Tensor
    index: Tensor  # for each example, its item or its sequence of items
    owner: Tensor  # for each example, its row; it rises
    context: Tensor  # for each row
    y: Tensor  # for each row
    scaling: Scaling | None = None
    transposed: bool = False  # an item is samples × channels, and an example channels × samples

    def __len__(self) -> int:
        return len(self.index)

    @property
    def rows(self) -> Array:
        """For each example, its row."""
        return self.owner.cpu().numpy()

    @property
    def labels(self) -> Array:
        return self.y[self.owner].cpu().numpy()

    def batch(self, chosen: Tensor | slice) -> Batch:
        x = self.items[self.index[chosen]].float()
        if self.scaling:
            mean, gain, reach = self.scaling
            x.sub_(mean).mul_(gain).clamp_(-reach, reach)
        owner = self.owner[chosen]
        return Batch(x.mT if self.transposed else x, self.context[owner], self.y[owner])

    def take(self, chosen: Array) -> Examples:
        kept = torch.as_tensor(chosen, device=self.index.device)
        return replace(self, index=self.index[kept], owner=self.owner[kept])

    def of_rows(self, rows: Array) -> Examples:
        return self.take(np.flatnonzero(np.isin(self.rows, rows)))

    def thinned(self, most: int | None) -> Examples:
        return self.take(evenly(len(self), most))

    def thinned_by_row(self, most: int | None) -> Examples:
        """At most so many of each row's."""
        counts = np.bincount(self.rows)
        if most is None or counts.max(initial=0) <= most:
            return self
        begins = np.cumsum(counts) - counts
        kept = [begin + evenly(count, most) for begin, count in zip(begins, counts, strict=True)]
        return self.take(np.concatenate(kept))


def packed(like: Ragged, values: Array, counts: Array) -> Ragged:
    """A view of rows that have so many of these items each, one after another."""
    stop = np.cumsum(counts)
    return replace(like, open=lambda: values, start=stop - counts, stop=stop)
