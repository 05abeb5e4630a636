"""Trained networks: how they predict rows, and what is saved of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import torch
from torch import Tensor, nn

from benchmark import Array, Prediction, Rows, Task, part, pool

from .devices import or_cpu, running_on
from .encoding import Encoding, StoredItems
from .examples import Batch, Examples
from .network import infer


class Buildable(Protocol):
    def build(self, sample: Batch, channel_axis: int, outputs: int) -> nn.Module: ...


@part("networks")
@dataclass(frozen=True)
class Networks:
    """One network or an ensemble, with its scaling. It holds no training row."""

    task: Task
    encoding: Encoding
    architectures: Sequence[Buildable]  # of each member
    weights: Sequence[Mapping[str, Tensor]]
    absent: Array  # marks the classes that training lacked
    pooled: int | None  # the most examples of a row that its prediction reads
    embeddings: bool
    _built: list[nn.Module] = field(default_factory=list, init=False, repr=False, compare=False)

    def members(self, examples: Examples) -> list[nn.Module]:
        """The networks, on the examples' device. They are built when they first meet one, which gives their sizes."""
        if not self._built:
            sample = examples.batch(slice(2))
            self._built.extend([self._member(number, sample) for number in range(len(self.weights))])
        return [network.to(examples.items.device) for network in self._built]

    def examples(self, rows: Rows, device: torch.device) -> Examples:
        return self.encoding.examples(rows, StoredItems.of(rows, self.task, device))

    def predict(self, rows: Rows, positions: Array) -> Prediction:
        """For the rows at these rising positions."""
        with running_on(or_cpu(self.task.device)) as device:
            examples = self.examples(rows, device).of_rows(positions).thinned_by_row(self.pooled)
            members = self.members(examples)
            prediction = predict(members, examples, self.encoding, self.absent)
            if not self.embeddings:
                return prediction
            features = infer(members[0], examples, features=True).cpu().numpy()
            return replace(prediction, embeddings=pool(features, examples.rows))

    def _member(self, number: int, sample: Batch) -> nn.Module:
        network = self.architectures[number].build(sample, self.encoding.channel_axis, len(self.task.classes) or 1)
        network.load_state_dict(self.weights[number])
        return network.eval()


def predict(
    members: Sequence[nn.Module], examples: Examples, encoding: Encoding, absent: Array, *, padded: bool = True
) -> Prediction:
    """For each row that has an example: the mean over its examples and over the members. See `infer`."""
    values = torch.stack([infer(network, examples, padded=padded) for network in members]).cpu().double()
    if encoding.target:
        return Prediction(encoding.target.undo(pool(values.mean(dim=0)[:, 0].numpy(), examples.rows)))
    probabilities = values.masked_fill(torch.from_numpy(absent), -torch.inf).softmax(dim=2).mean(dim=0)
    return Prediction.of_windows(probabilities.numpy(), examples.rows)
