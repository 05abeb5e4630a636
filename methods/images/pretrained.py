"""Pretrained image networks, each as a module from pictures to one vector a picture."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from benchmark import BenchError, import_extra

from .timm_vit import ARCHITECTURES, TimmViT
from .weights import CONFIG, PREPROCESSOR, TENSORS, Weights

MODEL_TYPES = ("resnet", "vit", "dinov2")
IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}


class Pretrained(nn.Module):
    """Takes colours from 0 to 255, and scales them as the checkpoint's own training did."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        folder = weights.folder()
        try:
            config = dict(json.loads((folder / CONFIG).read_bytes()))
            self.body, mean, spread = (_timm if "pretrained_cfg" in config else _transformers)(folder, config)
        except (KeyError, OSError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
            raise BenchError(f"The weights {weights.source} cannot be used: {error}") from error
        self.mean, self.spread = (nn.Buffer(255 * torch.tensor(each).view(-1, 1, 1)) for each in (mean, spread))
        self.eval()

    def train(self, mode: bool = True) -> Pretrained:
        """Batch norm keeps its pretrained statistics: those of a small batch would be far noisier."""
        return super().train(False)

    def forward(self, pictures: Tensor) -> Tensor:
        x = ((pictures - self.mean) / self.spread).contiguous(memory_format=torch.channels_last)
        vectors: Tensor = self.body(x)
        return vectors


class FromTransformers(nn.Module):
    """A ResNet's pooled map, or a transformer's class token."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self.kind = model, model.config.model_type

    def forward(self, x: Tensor) -> Tensor:
        output = self.model(x, interpolate_pos_encoding=True) if self.kind == "vit" else self.model(x)
        vectors: Tensor = output.pooler_output.flatten(1) if self.kind == "resnet" else output.last_hidden_state[:, 0]
        return vectors


def _timm(folder: Path, config: dict[str, Any]) -> tuple[nn.Module, Any, Any]:
    if not re.fullmatch(ARCHITECTURES, config["architecture"]):
        raise ValueError(f"{config['architecture']} is no plain ViT, and only those are read in timm's format.")
    return TimmViT(load_file(folder / TENSORS)), config["pretrained_cfg"]["mean"], config["pretrained_cfg"]["std"]


def _transformers(folder: Path, config: dict[str, Any]) -> tuple[nn.Module, Any, Any]:
    if (kind := config.get("model_type")) not in MODEL_TYPES:
        raise ValueError(f'their model_type is "{kind}". Give one of {", ".join(MODEL_TYPES)}, or a timm ViT.')
    transformers = import_extra("transformers", "images")
    transformers.logging.disable_progress_bar()  # its lock would outlive a killed worker, and be reported as a leak
    model, report = transformers.AutoModel.from_pretrained(
        folder,
        use_safetensors=True,
        trust_remote_code=False,
        use_kernels=False,  # they are code too, and would be fetched from the hub
        dtype=torch.float32,
        output_loading_info=True,
        **({"add_pooling_layer": False} if kind == "vit" else {}),
    )
    if missing := sorted(report["missing_keys"]):  # transformers would fill them with random numbers
        raise ValueError(f"they lack {len(missing)} of the model's tensors, such as {missing[0]}. Copy them anew.")
    given = folder / PREPROCESSOR
    scaling = IMAGENET | (json.loads(given.read_bytes()) if given.is_file() else {})
    return FromTransformers(model), scaling["image_mean"], scaling["image_std"]
