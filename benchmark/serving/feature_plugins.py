"""Makes sure that a model is given the feature sets that it was trained with, and not others of the same name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .. import registry
from ..arrays import Array
from ..engine.caching.requests import Request
from ..errors import BenchError
from ..learning.feature_sets import windows_of
from ..learning.views import Sequences
from ..learning.windowing import Rotation
from .model_file import require_plugins
from .sensing import views_of


def feature_sets_of(requests: Mapping[str, Request]) -> dict[str, Sequences]:
    """Each set's name, with a view that has it."""
    return {name: view for view in views_of(requests) if isinstance(view, Sequences) for name in view.sets}


def probes_of(requests: Mapping[str, Request], channels: int) -> dict[str, Array]:
    """What each plugin's set gives for a test signal. It is judged by that, so its code may be tidied."""
    views = feature_sets_of(requests).items()
    return {name: _probe(name, view, channels) for name, view in views if not registry.features[name].is_built_in}


def require_feature_sets(card: Mapping[str, Any], content: Mapping[str, Any], model: str) -> None:
    plugins = card.get("feature_plugins", {})
    require_plugins(registry.features, plugins, model)
    for name in feature_sets_of(content["requests"]):
        if name not in plugins and not registry.features[name].is_built_in:
            source = registry.features[name].source
            raise BenchError(f'{model} needs the built-in feature set "{name}", which {source} hides. Leave that out.')
    for name, now in probes_of(content["requests"], len(card["needs"]["channels"])).items():
        then = content["probes"][name]
        if now.shape != then.shape or not np.allclose(now, then, rtol=1e-4, atol=1e-9, equal_nan=True):
            raise BenchError(
                f'The feature set "{name}" no longer gives what it gave when {model} was trained.'
                " Restore that version of it, or fit the model again. If it draws random numbers, seed them."
            )


def _probe(name: str, view: Sequences, channels: int) -> Array:
    rotation = None if view.orders is None else Rotation(view.like.rate, dict.fromkeys(view.orders, 2.5))
    windowing = replace(view.like, rotation=rotation)
    samples = 2 * windows_of(registry.features[name], windowing)[0]
    # A formula, since NumPy does not promise the same random numbers in every release.
    time = np.arange(channels * samples).reshape(channels, samples)
    signal = 0.7 + 3 * np.sin(time**2 % 1009) + np.sin(time / 7)
    return replace(view, sets=(name,), entries=()).compute(signal, windowing).astype(float)
