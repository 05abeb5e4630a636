"""Pretrained image networks, each as a module from pictures to one vector a picture."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from benchmark import BenchError, import_extra

from ..neural.weights import CONFIG, PREPROCESSOR, TENSORS, Weights
from .timm_vit import ARCHITECTURES, TimmViT

MODEL_TYPES = ("resnet", "vit", "dinov2")
IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}

# A network without its weights, in plain values: Transformers' configuration, or under "timm" the sizes of that ViT.
Form = Mapping[str, Any]


class Pretrained(nn.Module):
    """Takes colours from 0 to 255, and scales them as the checkpoint's own training did."""

    def __init__(self, body: TimmViT | FromTransformers, mean: Sequence[float], spread: Sequence[float]) -> None:
        super().__init__()
        self.body = body
        self.mean = nn.Buffer(255 * torch.tensor(mean).view(-1, 1, 1))
        self.spread = nn.Buffer(255 * torch.tensor(spread).view(-1, 1, 1))
        self.eval()

    @classmethod
    def load(cls, weights: Weights) -> Pretrained:
        folder = weights.folder()
        try:
            config = dict(json.loads((folder / CONFIG).read_bytes()))
            return _timm(folder, config) if "pretrained_cfg" in config else _transformers(folder, config)
        except (KeyError, OSError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
            raise BenchError(f"The weights {weights.source} cannot be used: {error}") from error

    @classmethod
    def blank(cls, form: Form) -> Pretrained:
        """One of this form, whose weights and scaling are still to be set. It needs no file."""
        body = TimmViT(**form["timm"]) if "timm" in form else FromTransformers.blank(form)
        return cls(body, (0.0,) * 3, (1.0,) * 3)

    @property
    def form(self) -> Form:
        if isinstance(self.body, TimmViT):
            return {"timm": self.body.sizes}
        return dict(json.loads(self.body.model.config.to_json_string()))

    def channels_last(self) -> Pretrained:
        """With its kernels laid out as its pictures are."""
        return self.to(memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]

    def fold_norms(self) -> None:
        """Make each batch norm part of the convolution before it, which saves a sixth of a frozen ResNet's time."""
        for parent in list(self.modules()):
            for (first, convolution), (second, norm) in pairwise(list(parent.named_children())):
                if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                    setattr(parent, first, fuse_conv_bn_eval(convolution, norm))
                    setattr(parent, second, nn.Identity())

    def train(self, mode: bool = True) -> Pretrained:
        """Batch norm keeps its pretrained statistics: those of a small batch would be far noisier."""
        return super().train(False)

    def forward(self, pictures: Tensor) -> Tensor:
        x = (pictures - self.mean) / self.spread
        vectors: Tensor = self.body(x.contiguous(memory_format=torch.channels_last))
        return vectors


class FromTransformers(nn.Module):
    """A ResNet's pooled map, or a transformer's class token."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.kind = model.config.model_type

    @classmethod
    def blank(cls, form: Form) -> FromTransformers:
        transformers = import_extra("transformers", "images")
        config = transformers.AutoConfig.for_model(**form)
        return cls(transformers.AutoModel.from_config(config, trust_remote_code=False, **_how(config.model_type)))

    def forward(self, x: Tensor) -> Tensor:
        if self.kind == "resnet":
            pooled: Tensor = self.model(x).pooler_output.flatten(1)
            return pooled
        output = self.model(x, interpolate_pos_encoding=True) if self.kind == "vit" else self.model(x)
        token: Tensor = output.last_hidden_state[:, 0]
        return token


def _timm(folder: Path, config: dict[str, Any]) -> Pretrained:
    if not re.fullmatch(ARCHITECTURES, config["architecture"]):
        raise ValueError(f"{config['architecture']} is no plain ViT, and only those are read in timm's format.")
    scaling = config["pretrained_cfg"]
    return Pretrained(TimmViT.of(load_file(folder / TENSORS)), scaling["mean"], scaling["std"])


def _transformers(folder: Path, config: dict[str, Any]) -> Pretrained:
    how = _how(config.get("model_type"))
    transformers = import_extra("transformers", "images")
    transformers.logging.disable_progress_bar()  # its lock would outlive a killed worker, and be reported as a leak
    model, report = transformers.AutoModel.from_pretrained(
        folder,
        use_safetensors=True,
        trust_remote_code=False,
        use_kernels=False,  # they are code too, and would be fetched from the hub
        output_loading_info=True,
        **how,
    )
    if missing := sorted(report["missing_keys"]):  # transformers would fill them with random numbers
        raise ValueError(f"they lack {len(missing)} of the model's tensors, such as {missing[0]}. Copy them anew.")
    given = folder / PREPROCESSOR
    scaling = IMAGENET | (json.loads(given.read_bytes()) if given.is_file() else {})
    return Pretrained(FromTransformers(model), scaling["image_mean"], scaling["image_std"])


def _how(kind: str | None) -> dict[str, Any]:
    """How Transformers is to build a model of this type."""
    if kind not in MODEL_TYPES:
        raise ValueError(f'their model_type is "{kind}". Give one of {", ".join(MODEL_TYPES)}, or a timm ViT.')
    return {"dtype": torch.float32, "add_pooling_layer": False} if kind == "vit" else {"dtype": torch.float32}
