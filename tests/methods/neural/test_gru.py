import pytest
import torch
from torch import nn

from benchmark_methods.neural.gru import LeanGRU


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize("shape", [(4, 7, 3), (1, 1, 3)])
def test_its_states_and_gradients_are_those_of_pytorchs_gru(both, shape):
    torch.manual_seed(0)
    lean, plain = (kind(3, 5, batch_first=True, bidirectional=both).double() for kind in (LeanGRU, nn.GRU))
    plain.load_state_dict(lean.state_dict())
    x = torch.randn(shape, dtype=torch.double, requires_grad=True)
    emphasis = torch.randn(*shape[:2], 5 * (1 + both), dtype=torch.double)

    def found(layer):
        states = layer(x)[0]
        return states, torch.autograd.grad((states * emphasis).sum(), [x, *layer.parameters()])

    torch.testing.assert_close(found(lean), found(plain))
