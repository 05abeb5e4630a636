"""These tests download the real weights from Hugging Face, about 130 MB, the first time."""

import json
import shutil

import pytest
import skimage.data
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from benchmark import BenchError
from benchmark_methods.cnn_vit import RESNET, VIT
from benchmark_methods.images.pretrained import Pretrained
from benchmark_methods.neural.weights import Weights

IMAGENET_CATS = [281, 282, 285]  # tabby, tiger cat, Egyptian cat


def photograph(name, size=224):
    image = torch.from_numpy(getattr(skimage.data, name)()).permute(2, 0, 1)[None].float()
    return functional.interpolate(image, (size, size), mode="area")


def embed(source, pictures):
    with torch.no_grad():
        return Pretrained.load(Weights.of(str(source)))(pictures)


def tensors_of(source):
    return load_file(Weights.of(str(source)).folder() / "model.safetensors")


@pytest.mark.parametrize(("name", "head", "width"), [(RESNET, "classifier.1", 512), (VIT, "head", 384)])
def test_the_real_weights_see_a_cat_in_a_photograph_of_one(name, head, width):
    vector, tensors = embed(name, photograph("cat")), tensors_of(name)
    probabilities = functional.linear(vector, tensors[f"{head}.weight"], tensors[f"{head}.bias"]).softmax(dim=1)
    assert vector.shape == (1, width)
    assert probabilities[0, IMAGENET_CATS].sum() > 0.9


def test_the_timm_vit_matches_transformers_vit_with_the_same_weights(tmp_path):
    renames = {
        "blocks.": "encoder.layer.",
        "norm1": "layernorm_before",
        "norm2": "layernorm_after",
        "attn.proj": "attention.output.dense",
        "mlp.fc1": "intermediate.dense",
        "mlp.fc2": "output.dense",
        "norm.": "layernorm.",
        "patch_embed.proj": "embeddings.patch_embeddings.projection",
        "cls_token": "embeddings.cls_token",
        "pos_embed": "embeddings.position_embeddings",
    }
    converted = {}
    for key, tensor in tensors_of(VIT).items():
        for old, new in renames.items():
            key = key.replace(old, new)
        parts = ("query", "key", "value") if "qkv" in key else ("",)
        for part, values in zip(parts, tensor.chunk(len(parts)), strict=True):
            converted[key.replace("attn.qkv", f"attention.attention.{part}")] = values.clone()
    save_file(converted, tmp_path / "model.safetensors")
    sizes = {"hidden_size": 384, "num_attention_heads": 6, "intermediate_size": 1536, "layer_norm_eps": 1e-6}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "vit", **sizes}))
    (tmp_path / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.5] * 3}))
    for size in (224, 64):
        picture = photograph("coffee", size)
        torch.testing.assert_close(embed(VIT, picture), embed(tmp_path, picture), atol=2e-4, rtol=0)


@pytest.mark.slow
def test_dinov2_puts_a_cat_nearer_its_mirror_image_than_a_cup():
    cat = photograph("cat")
    own, mirrored, cup = embed("facebook/dinov2-small", torch.cat([cat, cat.flip(3), photograph("coffee")]))
    assert torch.cosine_similarity(own, mirrored, dim=0) > 0.9 > 0.3 > torch.cosine_similarity(own, cup, dim=0)


def test_a_picture_is_embedded_the_same_whatever_is_beside_it_even_in_training():
    network, cat = Pretrained.load(Weights.of(RESNET)).train(), photograph("cat", 64)
    beside_cup, beside_black = (network(torch.cat([cat, other]))[0] for other in (photograph("coffee", 64), 0 * cat))
    assert torch.equal(beside_cup, beside_black)


@pytest.mark.parametrize(
    ("name", "key"), [(RESNET, "resnet.embedder.embedder.convolution.weight"), (VIT, "blocks.3.mlp.fc1.weight")]
)
def test_a_missing_tensor_is_never_filled_with_random_numbers(name, key, tmp_path):
    shutil.copy(Weights.of(name).folder() / "config.json", tmp_path)
    save_file({each: value for each, value in tensors_of(name).items() if each != key}, tmp_path / "model.safetensors")
    with pytest.raises(BenchError, match=key.removeprefix("resnet.")):
        embed(tmp_path, photograph("cat"))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "need the files model.safetensors"),
        ("model.safetensors", "cut short", "cannot be used"),
        ("config.json", "{", "cannot be used"),
        ("config.json", '{"model_type": "bert"}', "Give one of resnet, vit, dinov2"),
        ("config.json", '{"architecture": "resnet50", "pretrained_cfg": {}}', "no plain ViT"),
    ],
)
def test_a_folder_that_cannot_be_used_is_named(tiny_vit, file, content, message):
    folder = tiny_vit()
    (folder / file).unlink() if content is None else (folder / file).write_text(content)
    with pytest.raises(BenchError, match=message) as raised:
        embed(folder, photograph("cat"))
    assert str(folder) in str(raised.value)


def test_weights_that_changed_since_a_model_was_fitted_are_refused(tiny_vit):
    weights = Weights.of(str(tiny_vit()))
    tiny_vit(seed=1)
    with pytest.raises(BenchError, match="not the files"):
        Pretrained.load(weights)
