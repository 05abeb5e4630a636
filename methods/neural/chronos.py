"""The encoder of Chronos-Bolt (Ansari et al. 2024), with the layer names of its checkpoints."""

from __future__ import annotations

import json
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from benchmark import BenchError, import_extra

from .weights import CONFIG, TENSORS, Weights

REGISTER = 1  # the token that follows the patches


class PatchEmbedding(nn.Module):
    """Two dense layers, with a linear shortcut."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.hidden_layer = nn.Linear(inputs, hidden)
        self.output_layer = nn.Linear(hidden, outputs)
        self.residual_layer = nn.Linear(inputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        embedded: Tensor = self.output_layer(self.hidden_layer(x).relu()) + self.residual_layer(x)
        return embedded


class ChronosEncoder(nn.Module):
    """From standardised batch × channels × samples to batch × channels × width: the mean of each one's tokens."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        transformers = import_extra("transformers", "chronos")
        own = config["chronos_config"]
        if not own["use_reg_token"] or config["dense_act_fn"] != "relu":
            raise ValueError("they are not of the form that Chronos-Bolt was published in.")
        self.patch = own["input_patch_size"]
        self.stride = own["input_patch_stride"]
        self.context = own["context_length"]
        self.input_patch_embedding = PatchEmbedding(2 * self.patch, config["d_ff"], config["d_model"])
        t5 = transformers.T5EncoderModel(transformers.T5Config.from_dict(config))
        self.shared = t5.get_input_embeddings()
        self.encoder = t5.get_encoder()

    @classmethod
    def load(cls, weights: Weights) -> ChronosEncoder:
        folder = weights.folder()
        try:
            network = cls(json.loads((folder / CONFIG).read_bytes()))
            tensors = load_file(folder / TENSORS)
            tensors["encoder.embed_tokens.weight"] = tensors["shared.weight"]
            network.load_state_dict({name: tensors[name] for name in network.state_dict()})
        except (KeyError, OSError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
            raise BenchError(f"The weights {weights.source} cannot be used as Chronos-Bolt's: {error}") from error
        return network.eval()

    def forward(self, x: Tensor) -> Tensor:
        """A window that is longer than the model's context is read in pieces."""
        series = x.flatten(0, 1).to(self.shared.weight.dtype)
        pieces = torch.split(series, self.context, dim=1)
        tokens = torch.cat([self.tokens(piece) for piece in pieces], dim=1)
        return tokens.float().mean(dim=1).view(*x.shape[:2], -1)

    def tokens(self, series: Tensor) -> Tensor:
        """Each patch is given its values and which of them are present. The first is filled up from the left."""
        both = functional.pad(torch.stack([series, torch.ones_like(series)], dim=1), (-series.shape[1] % self.patch, 0))
        patches = both.unfold(2, self.patch, self.stride).transpose(1, 2).flatten(2)
        register = self.shared.weight[REGISTER].expand(len(series), 1, -1)
        embedded = torch.cat([self.input_patch_embedding(patches), register], dim=1)
        encoded: Tensor = self.encoder(inputs_embeds=embedded).last_hidden_state
        return encoded
