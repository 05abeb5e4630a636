"""Every loss that a network is trained on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

Objective = Callable[[Tensor, Tensor], Tensor]  # of a network's value and the labels


@dataclass(frozen=True)
class ClassLoss:
    """Cross-entropy, as a mean that is weighted by class."""

    weights: Tensor

    def __call__(self, logits: Tensor, y: Tensor) -> Tensor:
        return functional.cross_entropy(logits, y.long(), self.weights)


@dataclass(frozen=True)
class WearLoss:
    """Mean squared error, or its root. Underestimating wear of `severe` or more counts `cost` times."""

    root: bool = False
    severe: float = float("inf")
    cost: float = 1.0

    def __call__(self, value: Tensor, y: Tensor) -> Tensor:
        error = value[:, 0] - y
        squares = error.square()
        if self.cost != 1:
            squares = torch.where((y >= self.severe) & (error < 0), squares * self.cost, squares)
        return (squares.mean() + 1e-12).sqrt() if self.root else squares.mean()  # the root has no slope at 0


def response_loss(student: Tensor, teacher: Tensor, temperature: float = 1.0) -> Tensor:
    """KL(teacher ‖ student) of the softened classes, times T² so that T leaves the gradient's size alone.

    For wear, it is that between two unit Gaussians about the predictions.
    """
    if student.shape[1] == 1:
        return (student - teacher).square().mean() / 2
    learnt, taught = ((logits / temperature).log_softmax(dim=1) for logits in (student, teacher))
    return functional.kl_div(learnt, taught, reduction="batchmean", log_target=True) * temperature**2


def coral_loss(source: Tensor, target: Tensor) -> Tensor:
    """Squared distance between the two domains' feature covariances (Sun and Saenko 2016)."""
    first, second = (part.T.cov(correction=int(len(part) > 1)) for part in (source, target))
    return (first - second).square().sum() / (4 * source.shape[1] ** 2)


def domain_loss(source: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy of a critic's logits for "this is the target", with both domains counting equally."""
    return (functional.softplus(source).mean() + functional.softplus(-target).mean()) / 2


def reverse_gradient(features: Tensor, strength: float) -> Tensor:
    """The same values, whose gradient is multiplied by −strength."""
    return features.detach() - strength * (features - features.detach())
