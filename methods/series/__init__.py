"""Methods for time series that train no network."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from benchmark import Count, Positive, Share, register_method

if TYPE_CHECKING:
    from benchmark import Learner, Task, View

Windows = Count | Literal["auto", "all"]
KERNELS = {"quick": 840, "standard": 10_000, "paper": 10_000}
TREES = {"quick": 8, "standard": 100, "paper": 200}
TRIAL_TREES = 16
PAPER_COLUMNS = 0.1
COLUMNS = 900  # that a split chooses from: a tenth would be thousands, with long windows of several channels


def _some_windows(options: Mapping[str, Any], budget: str) -> View:
    from benchmark import view_of

    from .views import SomeWindows

    return view_of(SomeWindows, options, budget)


def _quantiles(options: Mapping[str, Any], budget: str) -> View:
    from benchmark import view_of

    from .views import Quantiles

    return view_of(Quantiles, options, budget, depth=options["depth"], divisor=options["divisor"])


@register_method("minirocket", view=_some_windows)
def minirocket(
    task: Task, kernels: Count | None = None, alpha: Positive | None = None, windows: Windows = "auto"
) -> Learner:
    """Fixed convolutions of raw windows, then a ridge model (Dempster, Schmidt and Webb 2021).

    `kernels` is the number of features: 10,000, or 840 at the quick budget. `windows` is how many of each recording
    are used: 16, or all at the paper budget. Unless `alpha` is set, it is chosen on held-out training tools.
    """
    from .ridge import MiniRocket

    return MiniRocket(task, kernels or KERNELS[task.budget], alpha)


@register_method("quant", view=_quantiles)
def quant(
    task: Task,
    depth: Count = 6,
    divisor: Count = 4,
    trees: Count | None = None,
    columns: Share | None = None,
    windows: Windows = "auto",
) -> Any:
    """Quantiles of ever shorter intervals of raw windows, then extra trees (Dempster, Schmidt and Webb 2024).

    The intervals halve `depth` times, and each has one quantile for every `divisor` samples. There are 100 trees: 8 at
    the quick budget, and 200 at paper. `windows` is how many of each recording are used: 4, or all at paper.
    `columns` is the share of the quantiles that each split chooses from: 900 of them, or a tenth at paper.
    """
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

    count = trees or TREES[task.budget]
    if task.tuning:
        count = min(count, TRIAL_TREES)
    offered = PAPER_COLUMNS if task.budget == "paper" else COLUMNS
    if columns is not None:
        offered = float(columns)
    if task.is_classification:
        return ExtraTreesClassifier(count, max_features=offered, criterion="entropy")
    return ExtraTreesRegressor(count, max_features=offered)
