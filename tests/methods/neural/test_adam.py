import torch

from benchmark_methods.neural.adam import Moments, adam_step


def test_its_steps_are_those_of_pytorchs_adam():
    torch.manual_seed(0)
    ours = [torch.randn(3, 4), torch.randn(5)]
    theirs = [weight.clone() for weight in ours]
    moments = [Moments.of(weight) for weight in ours]
    optimiser = torch.optim.Adam(theirs, 0.1, weight_decay=0.04)
    for _ in range(6):
        for weight in theirs:
            weight.grad = torch.randn_like(weight)
        adam_step(ours, [weight.grad.clone() for weight in theirs], moments, rate=0.1, l2=0.02)
        optimiser.step()
    torch.testing.assert_close(ours, theirs)
