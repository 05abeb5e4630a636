"""A Vision Transformer with the layer names of timm's checkpoints, so that they load without timm or torchvision."""

from __future__ import annotations

import math
from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

ARCHITECTURES = r"vit_(tiny|small|base|large)_patch\d+_\d+"  # those with heads of this width and plain blocks
COLOURS = 3
HEAD_WIDTH = 64
EPSILON = 1e-6


class EncoderBlock(nn.Module):
    """Self-attention and a two-layer perceptron, each after a layer norm and with a shortcut around it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(width, EPSILON)
        self.norm2 = nn.LayerNorm(width, EPSILON)
        self.attn = nn.ModuleDict({"qkv": nn.Linear(width, 3 * width), "proj": nn.Linear(width, width)})
        layers = {"fc1": nn.Linear(width, 4 * width), "act": nn.GELU(), "fc2": nn.Linear(4 * width, width)}
        self.mlp = nn.Sequential(OrderedDict(layers))

    def forward(self, x: Tensor, kept: int | None = None) -> Tensor:
        """The first `kept` tokens, which attend to all."""
        projected = self.attn["qkv"](self.norm1(x)).unflatten(2, (3, -1, HEAD_WIDTH))
        query, key, value = projected.permute(2, 0, 3, 1, 4)  # each batch × heads × tokens × width
        attended = _attend(query[:, :, :kept], key, value)
        x = x[:, :kept] + self.attn["proj"](attended.transpose(1, 2).flatten(2))
        tokens: Tensor = x + self.mlp(self.norm2(x))
        return tokens


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.is_cpu and query.dtype == torch.bfloat16:  # there the fused kernel takes twice as long as its parts
        return (query / math.sqrt(HEAD_WIDTH) @ key.mT).softmax(dim=-1) @ value
    return functional.scaled_dot_product_attention(query, key, value)


class TimmViT(nn.Module):
    """Gives the class token."""

    def __init__(self, width: int, depth: int, patch: int, tokens: int) -> None:
        super().__init__()
        self.sizes = {"width": width, "depth": depth, "patch": patch, "tokens": tokens}
        self.patch_embed = nn.ModuleDict({"proj": nn.Conv2d(COLOURS, width, patch, patch)})
        self.cls_token = nn.Parameter(torch.zeros(1, 1, width))
        self.pos_embed = nn.Parameter(torch.zeros(1, tokens, width))
        self.blocks = nn.ModuleList(EncoderBlock(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width, EPSILON)

    @classmethod
    def of(cls, tensors: dict[str, Tensor]) -> TimmViT:
        """Its sizes are those of the tensors, and it takes every one of them but the head's."""
        width, _, patch, _ = tensors["patch_embed.proj.weight"].shape
        depth = sum(name.endswith("attn.qkv.weight") for name in tensors)
        with torch.device("meta"):
            network = cls(width, depth, patch, tensors["pos_embed"].shape[1])
        body = {name: tensor.float() for name, tensor in tensors.items() if not name.startswith("head.")}
        network.load_state_dict(body, assign=True)
        return network

    def forward(self, x: Tensor) -> Tensor:
        patches = self.patch_embed["proj"](x)
        patches = (patches + self._positions(patches.shape[2:])).flatten(2).mT
        class_token = self.cls_token + self.pos_embed[:, :1]
        x = torch.cat([class_token.expand(len(x), -1, -1), patches], dim=1)
        *first, last = self.blocks
        for block in first:
            x = block(x)
        token: Tensor = self.norm(last(x, kept=1))[:, 0]
        return token

    def _positions(self, grid: torch.Size) -> Tensor:
        """The patches' position embeddings, resized for an image of another size than it was trained on."""
        side = math.isqrt(self.pos_embed.shape[1] - 1)
        trained = self.pos_embed[:, 1:].mT.reshape(1, -1, side, side)
        return trained if grid == (side, side) else functional.interpolate(trained, grid, mode="bicubic")
