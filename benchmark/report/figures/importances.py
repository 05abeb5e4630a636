"""What a method relied on: by shuffling, and by its own account."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ...scoring.table import Table
from ..text.further import importance_label, mean_importances
from .charts import bars, method_subject
from .figure import Chart, Figure

MOST_BARS = 12


def permutation_importances(table: Table, method: str) -> Iterator[Figure]:
    means = mean_importances(table)
    if means.empty or method not in set(means["method"]):
        return
    by_group = means[means["method"] == method].groupby("group", sort=False)
    lists = {f"{group}s": dict(zip(rows["name"], rows["increase"], strict=True)) for group, rows in by_group}
    caption = "How much worse the tested tools score when one is shuffled. Two that say the same can both be near 0."
    chart = _stacked(lists, importance_label(table), "~r")
    yield Figure("Permutation importance", method_subject(table, method), caption, chart)


def own_importances(table: Table, method: str) -> Iterator[Figure]:
    told = (fit.get("importances", {}) for fit in table.diagnostics.get(method, ()))
    fits = [weights for weights in told if sum(weights.values()) > 0]
    if not fits:
        return
    features: Counter[str] = Counter()
    for weights in fits:
        total = sum(weights.values()) * len(fits)
        features.update({name: weight / total for name, weight in weights.items()})
    channels: Counter[str] = Counter()
    for name, share in features.items():
        plain = name.removeprefix("history__")
        channels[plain.rpartition("__")[0] or plain] += share
    lists = {"channels and settings": channels, "features": features}
    if channels.keys() == features.keys():
        del lists["channels and settings"]
    caption = "Shares of the model's own importances, averaged over folds. Correlated features split their credit."
    yield Figure("What mattered", method_subject(table, method), caption, _stacked(lists, "share", "%"))


def _stacked(lists: Mapping[str, Mapping[str, float]], axis: str, form: str) -> Chart:
    panels = []
    for title, values in lists.items():
        top = sorted(values, key=values.__getitem__, reverse=True)[:MOST_BARS]
        text = title if len(top) == len(values) else f"{title}: the first {len(top)} of {len(values)}"
        panels.append(
            {"title": {"text": text, "fontSize": 12}, **bars(top, [values[name] for name in top], axis, form)}
        )
    return {"vconcat": panels}
