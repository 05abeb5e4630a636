"""Scores against the number of training tools."""

from collections.abc import Iterator, Sequence

from ...scoring.standings import Standings
from ...scoring.training_sizes import training_sizes
from ..text.sizes import scores_by_size, sizes_subject
from .charts import quantity, slopes
from .figure import Figure

CAPTION = "A line that still improves at the right would gain from more tools."


def training_tools(every: Sequence[Standings]) -> Iterator[Figure]:
    for sizes in training_sizes(every):
        counts = list(sizes.by_tools)
        x = quantity("step", "training tools", axis={"values": counts, "format": "d"})
        chart = slopes(list(sizes.by_tools.values()), scores_by_size(sizes), counts, x)
        yield Figure("Score against the number of training tools", sizes_subject(sizes), CAPTION, chart)
