"""The built-in methods. Importing this package registers them."""

from . import (  # noqa: F401
    auto,
    baselines,
    boosting,
    cnn_vit,
    deep_ensemble,
    distillation,
    features,
    image_rivals,
    kernels,
    linear,
    lstm,
    series,
    series_networks,
    transfer,
    trees,
)
