"""A methods paragraph that states what was run, from the stored results."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ...data.wording import counted
from ...records import TABLE_KEY, DatasetRecord
from ...scoring.intervals import FEWEST_TOOLS
from ...scoring.table import Table
from . import words
from .leaderboard import fold_count

if TYPE_CHECKING:
    from ...results import Results

REFERENCES = {
    "Akiba et al. 2019": "Akiba, Sano, Yanase, Ohta and Koyama (2019). Optuna: a next-generation hyperparameter "
    "optimization framework. KDD.",
    "Korn and Graubard 1998": "Korn and Graubard (1998). Confidence intervals for proportions with small expected "
    "number of positive counts estimated from survey data. Survey Methodology 24(2), 193–201.",
    "Demšar 2006": "Demšar (2006). Statistical comparisons of classifiers over multiple data sets. JMLR 7.",
}
INTERVALS = {
    "rmse": "on the logarithmic scale with a correction for skew for RMSE",
    "macro_f1": "as an effective sample size for macro-F1 (Korn and Graubard 1998)",
}


def methods_paragraph(results: Results) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    record = results.record
    tables = [standings.table for standings in results.standings if standings.methods]
    if not tables:
        return "No method was scored.", []
    datasets = {table.record.dataset: table.data for table in tables}
    paragraph = " ".join(
        [
            f"We used wearbench {record.versions.get('wearbench', '')} at the {record.study.budget} budget,",
            f"on {hardware_summary(record.hardware)}.",
            *(_data(name, data) for name, data in datasets.items()),
            *_splits(tables),
            *_training(tables),
            *_scoring(tables),
            *_further(results, tables),
        ]
    )
    cited = [reference for short, reference in REFERENCES.items() if short in paragraph]
    sources = (data.facts.get("citation") for data in datasets.values())
    return paragraph, [*dict.fromkeys(filter(None, sources)), *cited]


def hardware_summary(hardware: Mapping[str, object]) -> str:
    gpu = ", and {gpu}" if "gpu" in hardware else ""
    return ("{cores} {cpu} cores with {memory_gb} GB of memory" + gpu).format_map(defaultdict(str, hardware))


def data_summary(data: DatasetRecord) -> str:
    size = f"{counted(data.recordings, 'recording')} of {counted(data.tools, 'tool')}"
    if not (data.channels and data.rate):
        return f"{size}, with no raw signals"
    channels = "channels" if len(data.channels) > 1 else "channel"
    return f"{size}, with the {channels} {words.listing(data.channels)} at {data.rate:g} Hz"


def _data(name: str, data: DatasetRecord) -> str:
    return f"The {'simulated data set' if data.simulated else 'data set'} {name} has {data_summary(data)}."


def _splits(tables: Sequence[Table]) -> Iterator[str]:
    problems: dict[str, list[str]] = {}
    for table in tables:
        repeats = len(set(table.layout.repeat))
        drawn = f", drawn {repeats} times" if repeats > 1 else ""
        tested = "leaky" if table.record.leaky else words.tested_on(table)
        split = f"{table.record.split} ({counted(fold_count(table), 'scored fold')}{drawn}; {tested})"
        classes = f" (classes: {', '.join(table.classes)})" if table.classes else ""
        problems.setdefault(f"On {table.record.dataset}, the {table.record.task} task{classes}", []).append(split)
    for problem, splits in problems.items():
        yield f"{problem} was split by {words.listing(splits)}."


def _scope(some: Sequence[Table], every: Sequence[Table]) -> str:
    """Names some of the tables, by whichever of data set, task and split varies in the study."""
    varying = [place for place in range(len(TABLE_KEY)) if len({table.record.key[place] for table in every}) > 1]
    return " in " + words.listing(" · ".join(table.record.key[place] for place in varying) for table in some)


def _training(tables: Sequence[Table]) -> Iterator[str]:
    regimes: dict[str, dict[tuple[int, int], list[Table]]] = {}  # of each method, its tables by trials and seeds
    outside: dict[str, None] = {}
    for table in tables:
        for method in table.scored:
            entry = table.entries[method]
            if entry.audited:
                regimes.setdefault(method, {}).setdefault((entry.trials, entry.seeds), []).append(table)
            else:
                outside[method] = None
    alike: dict[tuple[int, int, str], list[str]] = {}
    for method, own in regimes.items():
        for regime, where in own.items():
            scope = _scope(where, tables) if len(own) > 1 else ""
            alike.setdefault((*regime, scope), []).append(method)
    for (trials, seeds, scope), methods in alike.items():
        tuning = f"up to {counted(trials, 'tuning trial')} a fold" if trials else "no tuning trials"
        yield f"We ran {words.listing(methods)} with {tuning} and {counted(seeds, 'training seed')}{scope}."
    yield "All their preprocessing was fitted on each fold's training rows."
    if any(trials for trials, _, _ in alike):
        yield "Tuning used Optuna (Akiba et al. 2019), on inner folds that were grouped as the outer ones were."
    if outside:
        yield f"The predictions of {words.listing(outside)} were made elsewhere, and were not audited for leaks."


def _scoring(tables: Sequence[Table]) -> Iterator[str]:
    yield "Scores were pooled over the test rows of one seed and repeat, then averaged."
    tested = {table.kind.metric for table in tables if len(table.tools) >= FEWEST_TOOLS}
    if tested:
        forms = words.listing(INTERVALS[metric] for metric in sorted(tested))
        yield f"The 95% intervals come from a jackknife over tools, {forms}."
        if "macro_f1" in tested:
            yield "Macro-F1's lower limit allows for tools, too rare to be in the sample, on which a method fails."
        yield (
            "A verdict on two methods is the paired 95% interval of their difference in that score. Claims about the "
            "best of several methods use a max-T test, with the tools resampled by rotation."
        )
    if any(len(table.tools) < FEWEST_TOOLS for table in tables):
        yield f"Tables with fewer than {FEWEST_TOOLS} tools have no intervals or tests."


def _further(results: Results, tables: Sequence[Table]) -> Iterator[str]:
    if costs := sorted({table.record.late_cost for table in tables if table.record.late_cost is not None}):
        yield (
            "Tool changes were replayed on the tested tools' whole lives, with safety margins and a fixed interval "
            f"chosen on training tools, and a late change costing {words.listing(f'{cost:g}' for cost in costs)} tools."
        )
    if reference := results.record.reference:
        yield f"The other rows were published with wearbench {reference.release}, on the same folds and labels."
    if results.tables.rankings:
        yield (
            "Skill is 1 − the geometric mean, over data sets, of a method's error divided by the baseline's, each "
            "ratio clipped to between 0.01 and 100. Its interval is Student's t, on the larger of the variances from "
            "resampling the data sets and from resampling their tools."
        )
    if results.across:
        yield "Across data sets we used Friedman's test, then Nemenyi's, at 5% (Demšar 2006)."
    if len(results.noisy):
        faults = set(results.noisy["fault"])
        if "noise" in faults:
            ratios = words.listing(f"{ratio:g}" for ratio in results.noisy["snr_db"].dropna().unique())
            yield f"Models trained on clean signals were scored again with Gaussian noise at {ratios} dB."
        if faults - {"noise"}:
            yield "Models trained on sound signals were scored again with a sensor lost or its gain changed."
