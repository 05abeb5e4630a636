"""Labels that are missing, that were not measured, or that can't be learnt."""

from collections.abc import Iterator

import numpy as np

from ..dataset import Dataset
from ..wear import jumps_in, measurements, reaches, share_on_a_line
from ..wording import counted, quantity, some
from .finding import Finding, first_few

FEW_ENDS = 3
FAR_MORE_WEAR = 12  # an inch is 25.4 mm


def check(dataset: Dataset) -> Iterator[Finding]:
    yield from _unlabelled(dataset)
    yield from _falling_wear(dataset)
    yield from _unlike_wear(dataset)
    yield from _interpolated_wear(dataset)
    yield from _classes(dataset)
    if dataset.has_end:
        yield from _lives(dataset)


def _unlabelled(dataset: Dataset) -> Iterator[Finding]:
    table = dataset.table
    lacking = {"measured wear": table["wear"].isna(), "label": table["label"] == "", "life left": table["rul"].isna()}
    for what, rows in lacking.items():
        if rows.any() and not rows.all():
            yield Finding(f"No {what}, so not scored for it: {rows.sum():,} of the {counted(len(table), 'recording')}.")


def _falling_wear(dataset: Dataset) -> Iterator[Finding]:
    measured = measurements(dataset.table)
    measured = measured.assign(fall=-measured.groupby("tool")["wear"].diff())
    falls = measured[measured["fall"] > 1e-9 * measured["wear"].abs().max()]
    if falls.empty:
        return
    tools, worst = falls["tool"].unique(), falls.loc[falls["fall"].idxmax()]
    advice = "A small fall is measuring error; a large one may be a tool change, a typing error or a wrong order."
    if len(falls) > 0.9 * measured["fall"].count():
        advice = "If this column is the life left, name it as rul in the card, in place of wear."
    yield Finding(
        f"Wear falls within {counted(len(tools), 'tool')} ({some(tools)}), most by "
        f"{quantity(worst['fall'], dataset.unit)} in tool {worst['tool']} at order {worst['order']:.15g}. {advice}",
        recordings=(worst["recording"],),
    )


def _unlike_wear(dataset: Dataset) -> Iterator[Finding]:
    """A gap too small to refuse, as between inches and mm."""
    by_tool = dataset.table[dataset.table["wear"] > 0].groupby("tool")["wear"]
    typical = by_tool.median()[by_tool.size() >= 3].sort_values()
    jumps = jumps_in(typical)
    if (jumps > FAR_MORE_WEAR).any():
        above = jumps.argmax() + 1
        yield Finding(
            f"Wear is at least {jumps.max():.0f} times as large in {some(typical.index[above:])} as in "
            f"{some(typical.index[:above])}. Check that all tools are in one unit."
        )


def _interpolated_wear(dataset: Dataset) -> Iterator[Finding]:
    if not dataset.labels_interpolated:
        return
    share = share_on_a_line(dataset.table)
    shown = f": {share:.0%} lie on the straight line between their neighbours" if share > 0.5 else ""
    yield Finding(
        f"The wear labels look interpolated, smoothed or copied between measurements{shown}. "
        "They are scored as given, so an error here is not an error against a measurement."
    )


def _classes(dataset: Dataset) -> Iterator[Finding]:
    if reason := dataset.why_one_state():
        yield Finding(reason)
    tools = dataset.table[dataset.table["label"] != ""].groupby("label")["tool"].nunique()
    lonely = tools.index[tools == 1]
    if len(lonely):
        yield Finding(
            f"Only one tool has the class {some(lonely)}: when that tool is tested, training has no example of it."
        )


def _lives(dataset: Dataset) -> Iterator[Finding]:
    if reason := dataset.why_no_life():
        yield Finding(reason)
        return
    table, ends = dataset.table, dataset.ends()
    ended = int(ends["reached"].sum())
    if ended < FEW_ENDS:
        yield Finding(
            f"Only {ended} tools reached the end of their life, so remaining life rests on very little. "
            "Run more tools to their end, or lower the limit."
        )
    if dataset.limit is not None:
        first = measurements(table).drop_duplicates("tool")
        worn = first[reaches(first["wear"].to_numpy(), dataset.limit)]
        if len(worn):
            yield Finding(
                f"Already at the limit when first measured: {some(worn['tool'])}. Life is taken to end there.",
                recordings=first_few(worn["recording"]),
            )
    steps = table[["clock", "rul"]].groupby(table["tool"]).diff().dropna()
    pace = (-steps["rul"] / steps["clock"])[(steps["rul"] != 0) & (steps["clock"] > 0)]
    if len(pace) and not np.isclose(pace.median(), 1, rtol=0.05):
        yield Finding(
            f"The life left changes by {-pace.median():.3g} for each step of 1 in the clock, where -1 is expected. "
            "Name a column in the same unit as clock: in the card, or the baseline and the replay will be wrong."
        )
