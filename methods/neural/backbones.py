"""The networks of the papers. Each turns a batch of examples into batch × features."""

from __future__ import annotations

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from .gru import LeanGRU
from .recipes import Blueprint

RECURRENT: dict[str, type[nn.RNN | nn.GRU | nn.LSTM]] = {"rnn": nn.RNN, "gru": LeanGRU, "lstm": nn.LSTM}


class FeatureSteps(nn.Module):
    """Any example as steps × `width` features. A signal is read a patch at a time, up to its last whole patch."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        has_steps = blueprint.channel_axis == len(blueprint.shape)
        self.patch = None if has_steps else blueprint.patch
        self.width = self(torch.zeros(1, *blueprint.shape)).shape[2]

    def forward(self, x: Tensor) -> Tensor:
        if self.patch is None:
            return x
        steps = x.shape[-1] // self.patch
        samples = x.flatten(1, -2).mT  # batch × samples × channels
        return samples[:, : steps * self.patch].reshape(len(x), steps, -1)


class Layer(nn.Module):
    """One layer over steps: rnn, gru or lstm, each also with bi before it; cnn, transformer or fc."""

    def __init__(self, kind: str, inputs: int, units: int, dropout: float = 0.0) -> None:
        super().__init__()
        both_ways = kind.startswith("bi")
        self.kind = kind
        self.width = 2 * units if both_ways else units
        self.inner: nn.Module
        if kind == "transformer":
            self.width = inputs
            self.inner = nn.TransformerEncoderLayer(inputs, math.gcd(inputs, 4), 2 * units, dropout, batch_first=True)
        elif kind == "cnn":
            self.inner = nn.Conv1d(inputs, units, 3, padding=1)
        elif kind == "fc":
            self.inner = nn.Linear(inputs, units)
        else:
            recurrent = RECURRENT[kind.removeprefix("bi")]
            self.inner = recurrent(inputs, units, batch_first=True, bidirectional=both_ways)

    def forward(self, x: Tensor) -> Tensor:
        if self.kind == "cnn":
            return torch.relu(self.inner(x.mT).mT)
        if self.kind == "fc":
            return torch.relu(self.inner(x))
        if self.kind == "transformer":
            encoded: Tensor = self.inner(x + _positions(x))
            return encoded
        states: Tensor = self.inner(x)[0]
        return states

    def summary(self, x: Tensor) -> Tensor:
        """One vector: the state after the last step, in each direction; without a state, the mean output."""
        if self.kind.removeprefix("bi") not in RECURRENT:
            return self.forward(x).mean(dim=-2)
        _, final = self.inner(x)
        states = final[0] if isinstance(final, tuple) else final  # an LSTM gives its cells too
        return torch.cat(states.unbind(), dim=-1)


class Recurrent(nn.Module):
    """Stacked recurrent layers, with dropout between them and after the last."""

    def __init__(self, blueprint: Blueprint, kind: str, units: list[int]) -> None:
        super().__init__()
        self.steps = FeatureSteps(blueprint)
        self.dropout = nn.Dropout(blueprint.dropout)
        self.layers = nn.ModuleList()
        width = self.steps.width
        for size in units:
            layer = Layer(kind, width, max(size, 1))
            self.layers.append(layer)
            width = layer.width

    def forward(self, x: Tensor) -> Tensor:
        x = self.steps(x)
        *first, last = self.layers
        for layer in first:
            x = self.dropout(layer(x))
        assert isinstance(last, Layer)
        features: Tensor = self.dropout(last.summary(x))
        return features


class Convolutional(nn.Module):
    """Convolutions that each halve the length, the mean over time, and a dense layer."""

    def __init__(self, blueprint: Blueprint, depth: int) -> None:
        super().__init__()
        width = blueprint.width
        self.steps = FeatureSteps(blueprint)
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise([self.steps.width, *[width] * depth]):
            convolution = nn.Conv2d(inputs, outputs, (1, 3), padding=(0, 1))
            self.layers.extend([convolution, nn.MaxPool2d((1, 2), ceil_mode=True), nn.ReLU(inplace=True)])
        self.dense = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Dropout(blueprint.dropout))

    def forward(self, x: Tensor) -> Tensor:
        maps = self.layers(as_image(self.steps(x).mT))
        features: Tensor = self.dense(maps.mean(dim=(2, 3)))
        return features


class EncoderDecoder(nn.Module):
    """A linear projection to one width, an encoder over the steps, and a decoder that sums them up."""

    def __init__(self, blueprint: Blueprint, encoder: str, decoder: str) -> None:
        super().__init__()
        width, dropout = blueprint.width, blueprint.dropout
        self.steps = FeatureSteps(blueprint)
        self.dropout = nn.Dropout(dropout)
        self.projection = nn.Linear(self.steps.width, width)
        units = math.ceil(width / 2) if encoder.startswith("bi") else width
        self.encoder = Layer(encoder, width, units, dropout)
        self.decoder = Layer(decoder, self.encoder.width, width, dropout)

    def forward(self, x: Tensor) -> tuple[Tensor, None, Tensor]:
        encoded = self.encoder(self.projection(self.steps(x)))
        summary = self.decoder.summary(self.dropout(encoded))
        return self.dropout(summary), None, encoded


class Parallel(nn.Module):
    """Convolutions with kernels of 3, 5 and 7, side by side, with batch norm and ReLU. Gives steps × features."""

    def __init__(self, channels: int, filters: int, pool: int = 1) -> None:
        super().__init__()
        self.pool = pool
        self.width = 3 * filters
        self.branches = nn.ModuleList(nn.Conv1d(channels, filters, size, bias=False) for size in (3, 5, 7))
        self.norm = nn.BatchNorm2d(self.width)

    def forward(self, x: Tensor) -> Tensor:
        # The same sums as three convolutions, made by one: narrow kernels are padded with zeros.
        kernels = [functional.pad(weight, [(7 - weight.shape[2]) // 2] * 2) for weight in self.branches.parameters()]
        maps = functional.conv2d(as_image(x), torch.cat(kernels).unsqueeze(2), padding=(0, 3))
        steps: Tensor = self.norm(maps).relu_().squeeze(2).mT
        if self.pool == 1:
            return steps
        whole = steps[:, : steps.shape[1] // self.pool * self.pool]
        return whole.reshape(len(x), -1, self.pool, self.width).sum(dim=2) / self.pool


class MultiScale(nn.Module):
    """Parallel convolutions, a BiLSTM, and additive attention over its steps."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.parallel = Parallel(blueprint.channels, blueprint.width, blueprint.patch)
        self.recurrent = Layer("bilstm", self.parallel.width, blueprint.width)
        width = self.recurrent.width
        self.attention = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))
        self.dropout = nn.Dropout(blueprint.dropout)

    def forward(self, x: Tensor) -> Tensor:
        steps = self.recurrent(self.parallel(x))
        shares = self.attention(steps).float().softmax(dim=1)
        features: Tensor = self.dropout((shares * steps).sum(dim=1))
        return features


class ParallelResidual(nn.Module):
    """Parallel convolutions over steps of features, then a BiLSTM with a shortcut around it."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.parallel = Parallel(blueprint.channels, blueprint.width)
        self.recurrent = Layer("bilstm", self.parallel.width, blueprint.width)
        self.shortcut = nn.Linear(self.parallel.width, self.recurrent.width)
        self.dropout = nn.Dropout(blueprint.dropout)

    def forward(self, x: Tensor) -> Tensor:
        steps = self.parallel(x.mT)
        features: Tensor = self.dropout(self.recurrent.summary(steps) + self.shortcut(steps.mean(dim=1)))
        return features


class ConvolutionalLSTM(nn.Module):
    """One convolution with batch norm, max pooling, and an LSTM."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        width = blueprint.width
        convolution = nn.Conv2d(blueprint.channels, width, (1, 5), padding=(0, 2), bias=False)
        self.front = nn.Sequential(convolution, nn.BatchNorm2d(width), nn.MaxPool2d((1, blueprint.patch)), nn.ReLU())
        self.recurrent = Layer("lstm", width, width)
        self.dropout = nn.Dropout(blueprint.dropout)

    def forward(self, x: Tensor) -> Tensor:
        steps = self.front(as_image(x)).squeeze(2).mT
        features: Tensor = self.dropout(self.recurrent.summary(steps))
        return features


def as_image(signal: Tensor) -> Tensor:
    """An image one pixel high with its channels last: it gets the fastest kernels, and needs no copy on the way."""
    return signal.unsqueeze(2).contiguous(memory_format=torch.channels_last)


def _positions(x: Tensor) -> Tensor:
    """The sinusoidal code of each step's position."""
    step = torch.arange(x.shape[1], device=x.device)
    column = torch.arange(x.shape[2], device=x.device)
    angle: Tensor = step[:, None] / 10_000 ** (column // 2 * 2 / x.shape[2])
    return (angle + column % 2 * math.pi / 2).sin()
