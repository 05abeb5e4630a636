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


class Steps(nn.Module):
    """Any example as steps × `width` features. A signal is read a patch at a time, up to its last whole patch."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.patch = None if blueprint.channel_axis == len(blueprint.shape) else blueprint.patch
        self.length, self.width = self(torch.zeros(1, *blueprint.shape)).shape[1:]

    def forward(self, x: Tensor) -> Tensor:
        if self.patch is None:
            return x
        steps = x.shape[-1] // self.patch
        return x.flatten(1, -2).mT[:, : steps * self.patch].reshape(len(x), steps, -1)


class Layer(nn.Module):
    """One layer over steps: rnn, gru or lstm, each also with bi before it; cnn, transformer or fc."""

    def __init__(self, kind: str, inputs: int, units: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.kind, self.width = kind, units * (2 if kind.startswith("bi") else 1)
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
            self.inner = recurrent(inputs, units, batch_first=True, bidirectional=kind.startswith("bi"))

    def forward(self, x: Tensor) -> Tensor:
        if self.kind == "cnn":
            return torch.relu(self.inner(x.mT).mT)
        if self.kind == "fc":
            return torch.relu(self.inner(x))
        steps: Tensor = self.inner(x + _positions(x)) if self.kind == "transformer" else self.inner(x)[0]
        return steps

    def summary(self, x: Tensor) -> Tensor:
        """One vector: the state after the last step, in each direction; without a state, the mean output."""
        if self.kind.removeprefix("bi") not in RECURRENT:
            return self.forward(x).mean(dim=-2)
        final = self.inner(x)[1]
        return torch.cat((final[0] if isinstance(final, tuple) else final).unbind(), dim=-1)


class Recurrent(nn.Module):
    """Stacked recurrent layers, with dropout between them and after the last."""

    def __init__(self, blueprint: Blueprint, kind: str, units: list[int]) -> None:
        super().__init__()
        self.steps, self.dropout, self.layers = Steps(blueprint), nn.Dropout(blueprint.dropout), nn.ModuleList()
        width = self.steps.width
        for size in units:
            self.layers.append(layer := Layer(kind, width, max(size, 1)))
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
        self.steps, width = Steps(blueprint), blueprint.width
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise([self.steps.width, *[width] * depth]):
            convolution = nn.Conv2d(inputs, outputs, (1, 3), padding=(0, 1))
            self.layers.extend([convolution, nn.MaxPool2d((1, 2), ceil_mode=True), nn.ReLU(inplace=True)])
        self.dense = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Dropout(blueprint.dropout))

    def forward(self, x: Tensor) -> Tensor:
        features: Tensor = self.dense(self.layers(_image(self.steps(x).mT)).mean(dim=(2, 3)))
        return features


class EncoderDecoder(nn.Module):
    """A linear projection to one width, an encoder over the steps, and a decoder that sums them up."""

    def __init__(self, blueprint: Blueprint, encoder: str, decoder: str) -> None:
        super().__init__()
        width, dropout = blueprint.width, blueprint.dropout
        self.steps, self.dropout = Steps(blueprint), nn.Dropout(dropout)
        self.projection = nn.Linear(self.steps.width, width)
        self.encoder = Layer(encoder, width, math.ceil(width / 2) if encoder.startswith("bi") else width, dropout)
        self.decoder = Layer(decoder, self.encoder.width, width, dropout)

    def forward(self, x: Tensor) -> tuple[Tensor, None, Tensor]:
        encoded = self.encoder(self.projection(self.steps(x)))
        return self.dropout(self.decoder.summary(self.dropout(encoded))), None, encoded


class Parallel(nn.Module):
    """Convolutions with kernels of 3, 5 and 7, side by side, with batch norm and ReLU. Gives steps × features."""

    def __init__(self, channels: int, filters: int, pool: int = 1) -> None:
        super().__init__()
        self.pool, self.width = pool, 3 * filters
        self.branches = nn.ModuleList(nn.Conv1d(channels, filters, size, bias=False) for size in (3, 5, 7))
        self.norm = nn.BatchNorm2d(self.width)

    def forward(self, x: Tensor) -> Tensor:
        # The same sums as three convolutions, made by one: narrow kernels are padded with zeros.
        kernels = [functional.pad(weight, [(7 - weight.shape[2]) // 2] * 2) for weight in self.branches.parameters()]
        image = self.norm(functional.conv2d(_image(x), torch.cat(kernels).unsqueeze(2), padding=(0, 3))).relu_()
        steps: Tensor = image.squeeze(2).mT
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
        features: Tensor = self.dropout((self.attention(steps).float().softmax(dim=1) * steps).sum(dim=1))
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
        self.recurrent, self.dropout = Layer("lstm", width, width), nn.Dropout(blueprint.dropout)

    def forward(self, x: Tensor) -> Tensor:
        steps = self.front(_image(x)).squeeze(2).mT
        features: Tensor = self.dropout(self.recurrent.summary(steps))
        return features


def _image(signal: Tensor) -> Tensor:
    """An image one pixel high with its channels last: it gets the fastest kernels, and needs no copy on the way."""
    return signal.unsqueeze(2).contiguous(memory_format=torch.channels_last)


def _positions(x: Tensor) -> Tensor:
    """The sinusoidal code of each step's position."""
    step, column = (torch.arange(size, device=x.device) for size in x.shape[1:])
    angle: Tensor = step[:, None] / 10_000 ** (column // 2 * 2 / x.shape[2])
    return (angle + column % 2 * math.pi / 2).sin()
