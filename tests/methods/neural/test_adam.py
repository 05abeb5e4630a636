import torch

from benchmark_methods.neural import Recipe
from benchmark_methods.neural.adam import Adam


def test_its_steps_are_those_of_pytorchs_adam_even_where_a_weight_has_no_gradient():
    torch.manual_seed(0)
    ours = [torch.randn(3, 4), torch.randn(5)]
    theirs = [weight.clone() for weight in ours]
    optimisers = Adam(ours, Recipe(rate=0.1, l2=0.02)), torch.optim.Adam(theirs, 0.1, weight_decay=0.04)
    for step in range(6):
        for place, (own, other) in enumerate(zip(ours, theirs, strict=True)):
            own.grad = other.grad = None if (step, place) == (2, 1) else torch.randn_like(own)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs)
