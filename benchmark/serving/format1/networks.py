"""Networks in format 1. It held their modules; today built-in ones are built again from their backbone's name."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any

from .migration import Old, build, migrates, same_as

BUILT_IN = "benchmark_methods."
DEFAULT_BACKBONES = {
    "lstm-settings": "lstm",
    "kd": "encdec",
    "del": ("del-lstm", "del-bigru", "del-cnn"),
    **dict.fromkeys(("source-only", "target-only", "finetune", "progressive", "dann", "coral"), "multiscale"),
}

# A stack kept its first learner's recipe alone. These were the others' widths at `standard`, and patches at `paper`.
WIDTHS = {
    **dict.fromkeys(("lstm", "del-lstm", "del-bigru", "del-cnn"), 64),
    **dict.fromkeys(("encdec", "pcnn-bilstm", "cnn-lstm"), 32),
    **dict.fromkeys(("multiscale", "cnn1d", "cwt-cnn", "attention-cnn", "cnn-cae", "vit-attention", "fusion-1d2d"), 16),
}
PAPER_PATCHES = {"del-lstm": 1, "del-bigru": 1, "del-cnn": 1, "multiscale": 1, "cnn-lstm": 2}
QUICK_WIDTH = 16
PAPER_WIDTH = 64

VIEWS = {
    "benchmark_methods.images.embeddings:Embeddings": "embeddings",
    "benchmark_methods.images.planes:Planes": "planes",
    "benchmark_methods.images.planes:PlanesAndSamples": "planes-and-samples",
}

same_as("benchmark_methods.images.weights:Weights", "weights")
same_as("benchmark_methods.eigenmap:FilteredEigenmap", "eigenmap")
same_as("benchmark_methods.images.vote:Vote", "vote")


@migrates(*VIEWS)
def _view(old: Old) -> Any:
    return build(VIEWS[old.kind], **old.migrated(), events=False)


@migrates("benchmark_methods.neural.examples:Encoding")
def _encoding(old: Old) -> Any:
    return build("encoding", **old.migrated(without=("wear",)), target=old["wear"])


@migrates("benchmark_methods.neural.learner:NetworkLearner")
def _network_learner(old: Old) -> Any:
    entry = old.card["entry"]
    named = _options(old).get("backbone", DEFAULT_BACKBONES[entry]) if entry in DEFAULT_BACKBONES else entry
    if entry == "del":
        return build("stack-learner", networks=_networks(old, lambda stack: _stack(old, named, stack)))
    return build("network-learner", networks=_networks(old, lambda network: _architecture(old, named, network)))


@migrates("benchmark_methods.images.fusion:FusionLearner")
def _voting_learner(old: Old) -> Any:
    neural = old.raw["neural"]

    def fused(network: Old) -> Any:
        branches = network.modules()["backbone"].modules()["branches"].modules().values()
        own = {"branches": [_form(branch.modules()["body"]) for branch in branches]}
        return _architecture(neural, "fine-tuning" if branches else "dense", network, options=own)

    return build("voting-learner", networks=_networks(neural, fused), votes=old["votes"])


def _stack(learner: Old, names: Sequence[str], stack: Old) -> Any:
    first, *others = stack.modules()["learners"].modules().values()
    learners = [_architecture(learner, names[0], first)]
    for name, network in zip(names[1:], others, strict=True):
        learners.append(_architecture(learner, name, network, **_sizes_in_stack(learner, name)))
    return build("stack-architecture", learners=learners)


def _options(old: Old) -> dict[str, Any]:
    """The card has each as Python writes it."""
    options = {}
    for name, text in old.card.get("options", {}).items():
        try:
            options[name] = ast.literal_eval(text)
        except (SyntaxError, ValueError):
            options[name] = text
    return options


def _networks(learner: Old, architecture_of: Callable[[Old], Any]) -> Any:
    members = learner.raw["networks"].modules().values()
    recipe = learner.raw["recipe"].raw
    return build(
        "networks",
        task=learner["task"],
        encoding=learner["encoding"],
        architectures=[architecture_of(network) for network in members],
        weights=[network.weights() for network in members],
        absent=learner["absent"],
        pooled=recipe["pooled"],
        embeddings=recipe["embeddings"],
    )


def _architecture(learner: Old, name: str, network: Old, **changes: Any) -> Any:
    recipe = learner.raw["recipe"].raw
    backbone = network.modules()["backbone"]
    if not backbone.kind.startswith(BUILT_IN) or name not in (*WIDTHS, "dense", "fine-tuning"):
        return build("plugin-architecture", module=learner.migrate(backbone))
    options = _options(learner)
    if name == "encdec":
        options |= {layer: backbone.modules()[layer].raw["kind"] for layer in ("encoder", "decoder")}
    values = {
        "backbone": name,
        "options": options,
        "width": recipe["width"],
        "dropout": recipe["dropout"],
        "budget": learner["task"].budget,
        "patch": recipe["patch"],
    }
    return build("architecture", **values | changes)


def _sizes_in_stack(learner: Old, name: str) -> dict[str, Any]:
    """The width and the patch of a stack's later learner, where no option set them for all."""
    budget = learner["task"].budget
    sizes: dict[str, Any] = {"width": WIDTHS.get(name), "patch": None}
    if budget == "quick":
        sizes["width"] = QUICK_WIDTH
    elif budget == "paper":
        sizes = {"width": PAPER_WIDTH, "patch": PAPER_PATCHES.get(name)}
    options = _options(learner)
    return {option: size for option, size in sizes.items() if options.get(option, "auto") == "auto"}


def _form(body: Old) -> dict[str, Any]:
    """Of a fine-tuned branch."""
    if body.kind.endswith(":TimmViT"):
        weights = body.weights()
        width, _, patch, _ = weights["patch_embed.proj.weight"].shape
        depth = len(body.modules()["blocks"].modules())
        return {"timm": {"width": width, "depth": depth, "patch": patch, "tokens": weights["pos_embed"].shape[1]}}
    config = body.modules()["model"].raw["config"].raw
    plain = {
        name: value for name, value in config.items() if isinstance(value, bool | int | float | str | list | tuple)
    }
    return {name: value for name, value in plain.items() if not name.startswith("_")} | {"model_type": body.raw["kind"]}
