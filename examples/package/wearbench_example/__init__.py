"""One plugin of each kind. Heavy libraries are imported inside the functions, so that `bench list` stays quick."""

import numpy as np

from benchmark import Dataset, Fold, Positive, register_dataset, register_method, register_metric, register_split
from benchmark_methods.neural import register_backbone


@register_method("huber", tasks="wear", search=lambda trial: {"alpha": trial.suggest_float("alpha", 1, 1e3, log=True)})
def huber(task, alpha: Positive = 30.0):
    """A linear model that gives little weight to outlying wear measurements."""
    from sklearn.linear_model import HuberRegressor

    return HuberRegressor(alpha=alpha)


@register_backbone("small-cnn")
def small_cnn(blueprint, kernel: int = 9):
    """One convolution over raw windows, averaged over time."""
    from torch import nn

    return nn.Sequential(
        nn.Conv1d(blueprint.channels, blueprint.width, kernel, stride=4, padding=kernel // 2),
        nn.ReLU(),
        nn.AdaptiveAvgPool1d(1),
        nn.Flatten(),
    )


@register_dataset("drills", source="simulated: no real drill was measured", unit="mm")
def drills(*, tools: int = 6, holes: int = 10):
    """Simulated drills, with two ready-made features that rise with wear."""
    import pandas as pd

    rng = np.random.default_rng(0)
    tool, hole = np.divmod(np.arange(tools * holes), holes)
    wear = 0.03 * (hole + 1) * rng.uniform(0.7, 1.3, tools)[tool]
    table = pd.DataFrame({"tool": [f"D{each + 1}" for each in tool], "order": hole + 1, "wear": wear})
    features = pd.DataFrame({"thrust": rng.normal(200 + 300 * wear, 8), "torque": rng.normal(1 + 2 * wear, 0.1)})
    return Dataset.build(table, features=features, unit="mm", simulated=True)


@register_split("halves")
def halves(recordings):
    """Train on one half of the tools and test on the other, then the other way round."""
    tools = recordings.groups("tool")
    first = tools.isin(tools.unique()[::2])
    yield Fold("odd", train=~first, test=first)
    yield Fold("even", train=first, test=~first)


@register_metric("worst_miss", tasks="wear")
def worst_miss(y_true, y_pred):
    """The most by which wear was underestimated."""
    return float(np.max(y_true - y_pred, initial=0))
