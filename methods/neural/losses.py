"""Every loss that a network is trained on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from .network import Output

Objective = Callable[[Tensor, Tensor], Tensor]  # of a network's value and the labels


@dataclass(frozen=True)
class ClassLoss:
    """Cross-entropy, as a mean that is weighted by class."""

    weights: Tensor | None = None

    def __call__(self, logits: Tensor, y: Tensor) -> Tensor:
        return functional.cross_entropy(logits, y.long(), self.weights)


@dataclass(frozen=True)
class NumberLoss:
    """Mean squared error, or its root. Underestimating a label of `severe` or more counts `cost` times."""

    root: bool = False
    severe: float = float("inf")
    cost: float = 1.0

    def __call__(self, value: Tensor, y: Tensor) -> Tensor:
        error = value[:, 0] - y
        squares = error.square()
        if self.cost != 1:
            squares = torch.where((y >= self.severe) & (error < 0), squares * self.cost, squares)
        if self.root:
            return (squares.mean() + 1e-12).sqrt()  # the root has no slope at 0
        return squares.mean()


def supervised_loss(output: Output, y: Tensor, objective: Objective) -> Tensor:
    """The loss of the first `len(y)` outputs, and the backbone's own."""
    loss = objective(output.value[: len(y)], y)
    return loss if output.penalty is None else loss + output.penalty


def response_loss(student: Tensor, teacher: Tensor, temperature: float = 1.0) -> Tensor:
    """KL(teacher ‖ student) of the softened classes, times T² so that T leaves the gradient's size alone.

    For a number, it is that between two unit Gaussians about the predictions.
    """
    if student.shape[1] == 1:
        return (student - teacher).square().mean() / 2
    learnt = (student / temperature).log_softmax(dim=1)
    taught = (teacher / temperature).log_softmax(dim=1)
    return functional.kl_div(learnt, taught, reduction="batchmean", log_target=True) * temperature**2


def coral_loss(source: Tensor, target: Tensor) -> Tensor:
    """Squared distance between the two domains' feature covariances (Sun and Saenko 2016)."""
    return (source.T.cov() - target.T.cov()).square().sum() / (4 * source.shape[1] ** 2)


def domain_loss(source: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy of a critic's logits for "this is the target", with both domains counting equally."""
    return (functional.softplus(source).mean() + functional.softplus(-target).mean()) / 2


def reverse_gradient(features: Tensor, strength: float) -> Tensor:
    """The same values, whose gradient is multiplied by −strength."""
    return features.detach() - strength * (features - features.detach())
