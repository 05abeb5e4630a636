import json

import pytest
import torch
from safetensors.torch import save_file


@pytest.fixture
def tiny_vit(tmp_path):
    """Makes a folder with one block of a ViT in timm's format. Its weights are random, to keep tests quick."""

    def write(name="weights", seed=0):
        layers = {"patch_embed.proj": (64, 3, 16, 16), "norm": (64,), "blocks.0.norm1": (64,), "blocks.0.norm2": (64,)}
        layers |= {"blocks.0.attn.qkv": (192, 64), "blocks.0.attn.proj": (64, 64)}
        layers |= {"blocks.0.mlp.fc1": (256, 64), "blocks.0.mlp.fc2": (64, 256)}
        shapes = {f"{layer}.weight": shape for layer, shape in layers.items()}
        shapes |= {f"{layer}.bias": shape[:1] for layer, shape in layers.items()}
        shapes |= {"cls_token": (1, 1, 64), "pos_embed": (1, 17, 64)}
        generator, folder = torch.Generator().manual_seed(seed), tmp_path / name
        folder.mkdir(exist_ok=True)
        tensors = {key: 0.1 * torch.randn(shape, generator=generator) for key, shape in shapes.items()}
        save_file(tensors, folder / "model.safetensors")
        config = {"architecture": "vit_tiny_patch16_64", "pretrained_cfg": {"mean": [0.5] * 3, "std": [0.5] * 3}}
        (folder / "config.json").write_text(json.dumps(config))
        return folder

    return write
