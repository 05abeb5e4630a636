"""Each expected value is worked out by hand."""

from math import log, sqrt

import pytest
import torch

from benchmark_methods.neural.losses import (
    ClassLoss,
    NumberLoss,
    coral_loss,
    domain_loss,
    response_loss,
    reverse_gradient,
)


def tensor(*values):
    return torch.tensor(values, dtype=torch.float32)


def test_cross_entropy_is_a_weighted_mean():
    logits = tensor([0.5, 0.5], [0.75, 0.25]).log()
    assert ClassLoss(tensor(1, 3))(logits, tensor(0, 1)) == pytest.approx((log(2) + 3 * log(4)) / 4)


def test_wear_loss_is_the_mean_square_or_its_root():
    value, y = tensor([1], [5]), tensor(4, 1)
    assert NumberLoss()(value, y) == pytest.approx(12.5)
    assert NumberLoss(root=True)(value, y) == pytest.approx(sqrt(12.5))


def test_a_perfect_fit_has_a_finite_gradient_under_the_root():
    value = tensor([1]).requires_grad_()
    NumberLoss(root=True)(value, tensor(1)).backward()
    assert value.grad == 0


def test_only_underestimates_of_severe_wear_cost_more():
    value, y = tensor([1], [3], [0]), tensor(2, 2, 1)
    assert NumberLoss(severe=2, cost=10)(value, y) == pytest.approx((10 + 1 + 1) / 3)


def test_response_loss_is_the_divergence_from_teacher_to_student():
    student, teacher = tensor([0.5, 0.5]).log(), tensor([0.9, 0.1]).log()
    assert response_loss(student, teacher) == pytest.approx(0.9 * log(1.8) + 0.1 * log(0.2))
    # At T = 2 the odds of 9 become 3.
    assert response_loss(student, teacher, 2) == pytest.approx(4 * (0.75 * log(1.5) + 0.25 * log(0.5)), rel=1e-5)
    assert response_loss(tensor([1], [2]), tensor([3], [2])) == pytest.approx(1)


def test_coral_compares_covariances_and_ignores_means():
    source, target = tensor([1, 1], [-1, -1]), tensor([7, 5], [5, 5])  # [[2, 2], [2, 2]] and [[2, 0], [0, 0]]
    assert coral_loss(source, target) == pytest.approx(12 / 16)


def test_domain_loss_counts_both_domains_equally():
    assert domain_loss(tensor(0, 0, 0), tensor(log(3))) == pytest.approx((log(2) + log(4 / 3)) / 2)


def test_reversal_keeps_the_values_and_flips_the_gradient():
    x = tensor(1, -2).requires_grad_()
    reversed_x = reverse_gradient(x, 0.5)
    reversed_x.square().sum().backward()
    assert reversed_x.tolist() == [1, -2]
    assert x.grad.tolist() == [-1, 2]
