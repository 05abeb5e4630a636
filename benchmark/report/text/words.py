"""How numbers, lists and tables are named, the same in every output."""

from collections.abc import Iterable

import numpy as np

from ...data.wording import counted
from ...records import DatasetRecord
from ...scoring.intervals import Estimate
from ...scoring.standings import Standings
from ...scoring.table import Table

METRIC_NAMES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "macro_f1": "macro-F1",
    "auroc": "AUROC",
    "severe_miss": "severe miss",
}
IN_UNIT_OF_LABELS = ("rmse", "mae", "width")
MOST_NAMED = 4
LEAKY = "LEAKY: these scores say nothing about a new tool."
RUN_HERE = "run here"  # marks a row among published ones
HELD_OUT = {
    "tools": "unseen tools",
    "later recordings": "later recordings of known tools",
    "cases": "other cases of tools seen in training",
    "recordings": "other recordings of tools seen in training",
    "windows": "other windows of recordings seen in training",
    "": "the tested rows",
}


def printable(text: str) -> str:
    """One line without control characters, which a terminal would obey and XML forbids."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def number(value: float, decimals: int = 3, *, signed: bool = False) -> str:
    if np.isnan(value):
        return ""
    sign = "+" if signed else ""
    form = ".2e" if abs(value) >= 1e6 else f".{decimals}f"
    return f"{value:{sign}z{form}}"


def percent(share: float) -> str:
    return f"{share:z.0%}"


def percent_interval(estimate: Estimate) -> str:
    """Empty where there is none, as for a baseline against itself."""
    return f"{percent(estimate.low)} to {percent(estimate.high)}" if estimate.low < estimate.high else ""


def mean_count(value: float) -> str:
    """A count, or a mean of counts over seeds and repeats."""
    return f"{value:,.1f}".removesuffix(".0")


def interval(estimate: Estimate, decimals: int, *, signed: bool = False) -> str:
    low, high = (number(limit, decimals, signed=signed) for limit in (estimate.low, estimate.high))
    return f"{low} to {high}" if low and high else ""


def difference(estimate: Estimate, decimals: int) -> str:
    """As in "-0.012 (-0.020 to -0.004)"."""
    value = number(estimate.value, decimals, signed=True)
    limits = interval(estimate, decimals, signed=True)
    return f"{value} ({limits})" if limits else value


def decimals_for(value: float) -> int:
    """The decimals that show three significant digits."""
    return int(np.clip(2 - np.floor(np.log10(value)), 0, 9)) if 0 < value < np.inf else 3


def decimals_of(standings: Standings, metric: str = "") -> int:
    """The decimals of a metric in a table; by default of the one that ranks it."""
    if (metric or standings.table.kind.metric) not in IN_UNIT_OF_LABELS or not standings.methods:
        return 3
    scores = [standing.score.value for standing in standings.methods.values()]
    return decimals_for(max(min(scores), float(np.median(scores)) / 10))


def amount(standings: Standings, value: float) -> str:
    """A value of the ranking metric, with its unit."""
    return f"{number(value, decimals_of(standings))} {standings.table.record.unit}".strip()


def score(standings: Standings, method: str) -> str:
    return amount(standings, standings.methods[method].score.value)


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def listing(names: Iterable[str], most: int | None = None) -> str:
    """As in "a, b and c", or "a, b and 5 more"."""
    words = list(names)
    if most is not None and len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def with_verb(names: Iterable[str], for_one: str, for_several: str) -> str:
    """As in "a is", or "a and b are"."""
    listed = list(names)
    return f"{listing(listed, MOST_NAMED)} {for_one if len(listed) == 1 else for_several}"


def with_unit(name: str, table: Table) -> str:
    return f"{name} ({table.record.unit})" if table.record.unit else name


def metric_label(table: Table, metric: str = "") -> str:
    """A metric's name, with its unit if it has one; by default that of the ranking metric."""
    metric = metric or table.kind.metric
    name = METRIC_NAMES.get(metric, metric)
    return with_unit(name, table) if metric in IN_UNIT_OF_LABELS else name


def tool_error_label(table: Table) -> str:
    return "Error rate" if table.kind.is_classification else metric_label(table)


def dataset_label(name: str, data: DatasetRecord) -> str:
    return f"{name} (simulated)" if data.simulated else name


def problem_label(table: Table) -> str:
    return f"{dataset_label(table.record.dataset, table.data)} · {table.record.task}"


def split_label(table: Table) -> str:
    return f"{table.record.split} (LEAKY)" if table.record.leaky else table.record.split


def table_label(table: Table) -> str:
    return f"{problem_label(table)} · {split_label(table)}"


def method_label(table: Table, method: str) -> str:
    """A row's name, marked where it stands apart from its table's warnings, as in a figure or a further table."""
    mark = table.mark_of(method)
    return f"{method} ({mark})" if mark else method


def tested_on(table: Table) -> str:
    """What the folds show the test rows to be."""
    record = table.record
    if record.holds_out != "tools":
        return HELD_OUT[record.holds_out]
    if record.leaky:
        return "held-out tools that leak into training"
    if record.official:
        return "the publisher's test tools"
    if record.by == "condition":
        return "unseen conditions"
    return f"tools of an unseen {record.by}" if record.by else HELD_OUT["tools"]


def circumstances(table: Table) -> str:
    """As in "on unseen tools, after training on 4 tools"."""
    record = table.record
    parts = [f"on {tested_on(table)}"]
    if record.train:
        parts.append(f"after training on {counted(record.train, 'tool')}")
    if record.inspect:
        parts.append(f"with one measurement in {record.inspect} revealed")
    return ", ".join(parts)


def about(table: Table) -> str:
    """As in "the wear in the data set nasa, on unseen tools"."""
    dataset = dataset_label(table.record.dataset, table.data)
    return f"the {table.kind.noun} in the data set {dataset}, {circumstances(table)}"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
