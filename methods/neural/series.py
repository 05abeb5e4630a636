"""The usual networks for time series. Each turns batch × channels × samples into batch × features."""

from __future__ import annotations

import math
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.parametrizations import weight_norm

from .backbones import as_image
from .recipes import Blueprint

INCEPTION_KERNELS = (39, 19, 9)  # the published 40, 20 and 10, made odd so that they are centred
INCEPTION_BLOCKS = 2
MODULES_IN_BLOCK = 3
HEADS = 4
FEW_TOKENS = 128  # up to here, plain attention trains twice as fast as the fused kernel, and its memory is small


def _convolution(inputs: int, outputs: int, kernel: int) -> nn.Conv2d:
    """Along the time of an image one pixel high, which keeps its length."""
    return nn.Conv2d(inputs, outputs, (1, kernel), padding=(0, kernel // 2), bias=False)


class InceptionModule(nn.Module):
    """Three convolutions after a bottleneck, beside max pooling of the input."""

    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        narrow = filters if inputs > 1 else 1
        self.bottleneck = _convolution(inputs, narrow, 1) if inputs > 1 else nn.Identity()
        self.branches = nn.ModuleList(_convolution(narrow, filters, kernel) for kernel in INCEPTION_KERNELS)
        self.pooled = nn.Sequential(nn.MaxPool2d((1, 3), 1, (0, 1)), _convolution(inputs, filters, 1))
        self.norm = nn.BatchNorm2d(4 * filters)

    def forward(self, x: Tensor) -> Tensor:
        narrow = self.bottleneck(x)
        maps = [branch(narrow) for branch in self.branches]
        return torch.relu(self.norm(torch.cat([*maps, self.pooled(x)], dim=1)))


class InceptionBlock(nn.Module):
    """Three modules with a shortcut around them."""

    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        widths = [inputs] + [4 * filters] * (MODULES_IN_BLOCK - 1)
        self.inner = nn.Sequential(*(InceptionModule(width, filters) for width in widths))
        self.shortcut = nn.Sequential(_convolution(inputs, 4 * filters, 1), nn.BatchNorm2d(4 * filters))

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.inner(x) + self.shortcut(x))


class Inception(nn.Module):
    """One network of InceptionTime (Ismail Fawaz et al. 2020): six modules, and the mean over time."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        widths = [blueprint.channels] + [4 * blueprint.width] * (INCEPTION_BLOCKS - 1)
        self.blocks = nn.Sequential(*(InceptionBlock(width, blueprint.width) for width in widths))
        self.dropout = nn.Dropout(blueprint.dropout)

    def forward(self, x: Tensor) -> Tensor:
        features: Tensor = self.dropout(self.blocks(as_image(x)).mean(dim=(2, 3)))
        return features


class TemporalBlock(nn.Module):
    """Two dilated convolutions that see only the past, with a shortcut around them."""

    def __init__(self, inputs: int, outputs: int, kernel: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.reach = (kernel - 1) * dilation
        self.convolutions = nn.ModuleList(
            weight_norm(nn.Conv2d(width, outputs, (1, kernel), dilation=(1, dilation))) for width in (inputs, outputs)
        )
        self.dropout = nn.Dropout2d(dropout)
        self.shortcut = nn.Identity() if inputs == outputs else nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        inner = x
        for convolution in self.convolutions:
            inner = self.dropout(convolution(functional.pad(inner, (self.reach, 0))).relu())
        return torch.relu(inner + self.shortcut(x))


class TemporalConvolutions(nn.Module):
    """A TCN (Bai, Kolter and Koltun 2018), with as many blocks as let its last step see the whole window."""

    def __init__(self, blueprint: Blueprint, kernel: int) -> None:
        super().__init__()
        self.blocks = nn.Sequential()
        inputs, dilation, seen = blueprint.channels, 1, 1
        while not self.blocks or seen < blueprint.shape[-1]:
            block = TemporalBlock(inputs, blueprint.width, kernel, dilation, blueprint.dropout)
            self.blocks.append(block)
            seen += 2 * block.reach
            inputs = blueprint.width
            dilation *= 2

    def forward(self, x: Tensor) -> Tensor:
        features: Tensor = self.blocks(as_image(x)).mean(dim=(2, 3))
        return features


class PatchTransformer(nn.Module):
    """One transformer reads each channel's half-overlapping patches, as in PatchTST (Nie et al. 2023)."""

    def __init__(self, blueprint: Blueprint, depth: int) -> None:
        super().__init__()
        width = blueprint.width
        self.patch = blueprint.patch
        self.stride = math.ceil(self.patch / 2)
        tokens = (blueprint.shape[-1] - self.patch) // self.stride + 1
        self.projection = nn.Linear(self.patch, width)
        self.positions = nn.Parameter(0.02 * torch.randn(tokens, width))
        self.layers = nn.Sequential()
        for _ in range(depth):
            heads = math.gcd(width, HEADS)
            layer = nn.TransformerEncoderLayer(width, heads, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True)
            self.layers.append(layer)
        self.dropout = nn.Dropout(blueprint.dropout)

    def forward(self, x: Tensor) -> Tensor:
        patches = x.flatten(0, 1).unfold(1, self.patch, self.stride)
        is_plain = self.training and len(self.positions) <= FEW_TOKENS
        with sdpa_kernel(SDPBackend.MATH) if is_plain else nullcontext():
            encoded = self.layers(self.projection(patches) + self.positions)
        features: Tensor = self.dropout(encoded.mean(dim=1).reshape(len(x), -1))
        return features
