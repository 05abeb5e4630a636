"""The convolutional networks that the papers compare with. Each turns a batch of examples into batch × features."""

from __future__ import annotations

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..neural import Blueprint
from ..neural.backbones import as_image

BANDS = 4  # an image is halved until it has at most this many rows of frequency
SIGNAL_KERNELS = (15, 3, 3, 3)
SIGNAL_STRIDES = (4, 2, 2, 2)
SQUEEZE = 4  # of the channel attention's hidden layer
CORRUPTION = 0.1  # standard deviations of noise on an autoencoder's input
HEADS = 4


def _stage(inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int]) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel[0] // 2, kernel[1] // 2), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _dense(inputs: int, blueprint: Blueprint) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 4 * blueprint.width), nn.ReLU(), nn.Dropout(blueprint.dropout))


class Attention(nn.Module):
    """Weighs a map's channels, and then its positions, each from their mean and their maximum."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(channels // SQUEEZE, 1)
        self.channel = nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))
        self.spatial = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, x: Tensor) -> Tensor:
        by_channel = self.channel(x.mean(dim=(2, 3))) + self.channel(x.amax(dim=(2, 3)))
        x = x * by_channel.sigmoid()[:, :, None, None]
        by_position = self.spatial(torch.stack([x.mean(dim=1), x.amax(dim=1)], dim=1))
        weighed: Tensor = x * by_position.sigmoid()
        return weighed


class ImageStages(nn.Module):
    """3 × 3 convolutions that each halve an image, until `BANDS` rows are left."""

    def __init__(self, channels: int, size: int, width: int) -> None:
        super().__init__()
        self.widths = [channels]
        self.sides = [size]
        while self.sides[-1] > BANDS:
            self.widths.append(width * min(2 ** (len(self.widths) - 1), 4))
            self.sides.append(math.ceil(self.sides[-1] / 2))
        self.stages = nn.Sequential(*(_stage(*pair, (3, 3), (2, 2)) for pair in pairwise(self.widths)))
        self.width = self.widths[-1] * self.sides[-1]  # of a map's mean over time

    def forward(self, x: Tensor) -> Tensor:
        maps: Tensor = self.stages(x.contiguous(memory_format=torch.channels_last))
        return maps


class SignalStages(nn.Module):
    """A wide convolution and three narrow ones along time, as an image one pixel high: it gets faster kernels."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.width = 4 * width
        self.stages = nn.Sequential()
        widths = pairwise([channels, width, 2 * width, self.width, self.width])
        for (inputs, outputs), size, stride in zip(widths, SIGNAL_KERNELS, SIGNAL_STRIDES, strict=True):
            self.stages.append(_stage(inputs, outputs, (1, size), (1, stride)))

    def forward(self, x: Tensor) -> Tensor:
        maps: Tensor = self.stages(as_image(x))
        return maps


def _over_time(maps: Tensor) -> Tensor:
    """When something happens in a window is chance; at which frequency is not."""
    return maps.mean(dim=3).flatten(1)


class SignalCNN(nn.Module):
    """Convolutions over raw samples, and a dense layer."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.stages = SignalStages(blueprint.channels, blueprint.width)
        self.dense = _dense(self.stages.width, blueprint)

    def forward(self, x: Tensor) -> Tensor:
        features: Tensor = self.dense(_over_time(self.stages(x)))
        return features


class ImageCNN(nn.Module):
    """Convolutions over scalograms, attention if asked, and a dense layer."""

    def __init__(self, blueprint: Blueprint, attention: bool = False) -> None:
        super().__init__()
        self.stages = ImageStages(blueprint.channels, blueprint.shape[-1], blueprint.width)
        self.attention = Attention(self.stages.widths[-1]) if attention else nn.Identity()
        self.dense = _dense(self.stages.width, blueprint)

    def forward(self, x: Tensor) -> Tensor:
        features: Tensor = self.dense(_over_time(self.attention(self.stages(x))))
        return features


class Autoencoder(nn.Module):
    """Classifies from a code, from which a decoder must also restore the image without its added noise."""

    def __init__(self, blueprint: Blueprint, reconstruction: float) -> None:
        super().__init__()
        self.reconstruction = reconstruction
        self.encoder = ImageStages(blueprint.channels, blueprint.shape[-1], blueprint.width)
        self.dense = _dense(self.encoder.width, blueprint)
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise(reversed(self.encoder.widths)):
            layers += [nn.Conv2d(inputs, 4 * outputs, 1), nn.PixelShuffle(2), nn.ReLU()]
        self.decoder = nn.Sequential(*layers[:-1])

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        if not self.training:
            return self.dense(_over_time(self.encoder(x))), None
        code = self.encoder(x + CORRUPTION * torch.randn_like(x))
        restored = self.decoder(code)[:, :, : x.shape[2], : x.shape[3]]
        return self.dense(_over_time(code)), self.reconstruction * functional.mse_loss(restored.float(), x)


class SensorTransformer(nn.Module):
    """Convolutions make a token of each sensor's each frequency band, and self-attention fuses them."""

    def __init__(self, blueprint: Blueprint, depth: int) -> None:
        super().__init__()
        half = max(blueprint.width // 2, 1)
        self.stages = ImageStages(1, blueprint.shape[-1], half)
        width = HEADS * half
        tokens = blueprint.channels * self.stages.sides[-1]
        self.projection = nn.Linear(self.stages.widths[-1], width)
        self.positions = nn.Parameter(0.02 * torch.randn(1 + tokens, width))  # the first is the class token
        self.layers = nn.Sequential()
        for _ in range(depth):
            self.layers.append(
                nn.TransformerEncoderLayer(width, HEADS, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True)
            )
        self.output = nn.Sequential(nn.LayerNorm(width), nn.Dropout(blueprint.dropout))

    def forward(self, x: Tensor) -> Tensor:
        bands = self.stages(x.flatten(0, 1).unsqueeze(1)).mean(dim=3).mT
        tokens = self.projection(bands.reshape(len(x), -1, bands.shape[2]))
        encoded = self.layers(functional.pad(tokens, (0, 0, 1, 0)) + self.positions)
        features: Tensor = self.output(encoded[:, 0])
        return features


class SignalAndImage(nn.Module):
    """A branch over raw samples and one over scalograms, each with attention, under one dense layer."""

    def __init__(self, blueprint: Blueprint, size: int) -> None:
        super().__init__()
        self.size = size
        signal = SignalStages(blueprint.channels, blueprint.width)
        image = ImageStages(blueprint.channels, size, blueprint.width)
        self.signal = nn.Sequential(signal, Attention(signal.width))
        # A plain mean over the training batches, so that the planes' offset, and with it the unit, drops out at once.
        scaling = nn.BatchNorm2d(blueprint.channels, momentum=None, affine=False)
        self.image = nn.Sequential(scaling, image, Attention(image.widths[-1]))
        self.dense = _dense(signal.width + image.width, blueprint)

    def forward(self, x: Tensor) -> Tensor:
        planes = x[:, :, : self.size**2].reshape(len(x), -1, self.size, self.size)
        samples = x[:, :, self.size**2 :]
        maps = self.signal(samples), self.image(planes)
        features: Tensor = self.dense(torch.cat([_over_time(each) for each in maps], dim=1))
        return features
