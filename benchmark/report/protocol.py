"""A methods paragraph that states what was run, from the stored results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..data.wording import counted
from ..results import Results
from ..scoring.intervals import FEWEST_TOOLS
from ..scoring.table import TABLE_KEY, Record, Table
from . import words

REFERENCES = {
    "Akiba et al. 2019": "Akiba, Sano, Yanase, Ohta and Koyama (2019). Optuna: a next-generation hyperparameter "
    "optimization framework. KDD.",
    "Korn and Graubard 1998": "Korn and Graubard (1998). Confidence intervals for proportions with small expected "
    "number of positive counts estimated from survey data. Survey Methodology 24(2), 193–201.",
    "Demšar 2006": "Demšar (2006). Statistical comparisons of classifiers over multiple data sets. JMLR 7.",
}


def methods_paragraph(results: Results) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    record = results.legacy
    tables = [standings.table for standings in results.standings if standings.methods]
    if not tables:
        return "No method was scored.", []
    data = {table.dataset: table for table in tables}
    paragraph = " ".join(
        [
            f"We used wearbench {record['versions'].get('wearbench', '')} at the {record['study']['budget']} budget,",
            f"on {hardware_summary(record['hardware'])}.",
            *map(_data, data.values()),
            *_training(tables),
            *_scoring(results, tables),
        ]
    )
    cited = [reference for short, reference in REFERENCES.items() if short in paragraph]
    sources = (table.data["facts"].get("citation") for table in data.values())
    return paragraph, [*dict.fromkeys(filter(None, sources)), *cited]


def hardware_summary(hardware: Record) -> str:
    gpu = ", and {gpu}" if "gpu" in hardware else ""
    return ("{cores} {cpu} cores with {memory_gb} GB of memory" + gpu).format_map(defaultdict(str, hardware))


def data_summary(data: Record) -> str:
    size = f"{counted(data['recordings'], 'recording')} of {counted(data['tools'], 'tool')}"
    if not data["channels"]:
        return f"{size}, with no raw signals"
    rate = f" at {data['rate']:g} Hz" if data["rate"] else ""
    return f"{size}, with the channel{'s' * (len(data['channels']) > 1)} {words.listing(data['channels'])}{rate}"


def _data(table: Table) -> str:
    return f"The {'simulated ' * table.data['simulated']}data set {table.dataset} has {data_summary(table.data)}."


def _split(table: Table) -> str:
    rows = next(iter(table.scored.values()))
    folds, repeats = len(set(rows.fold[rows.runs[0]])), len(set(rows.repeat))
    drawn = f", drawn {repeats} times" * (repeats > 1)
    kind = "leaky" if table.leaky else words.tested_on(table)
    return f"{table.split} ({counted(folds, 'scored fold')}{drawn}; {kind})"


def _scope(some: Sequence[Table], every: Sequence[Table]) -> str:
    """Names some of the tables, by whichever of data set, task and split varies in the study."""
    varying = [place for place in range(len(TABLE_KEY)) if len({table.key[place] for table in every}) > 1]
    return " in " + words.listing(" · ".join(table.key[place] for place in varying) for table in some)


def _training(tables: Sequence[Table]) -> Iterator[str]:
    problems: dict[str, list[str]] = {}
    regimes: dict[str, dict[tuple[int, int], list[Table]]] = {}  # of each method, its tables by trials and seeds
    for table in tables:
        states = f" (classes: {', '.join(table.classes)})" if table.classes else ""
        problems.setdefault(f"On {table.dataset}, the {table.task} task{states}", []).append(_split(table))
        for method, rows in table.scored.items():
            regime = table.entries[method]["trials"] or 0, len(set(rows.seed))
            regimes.setdefault(method, {}).setdefault(regime, []).append(table)
    yield from (f"{problem} was split by {words.listing(splits)}." for problem, splits in problems.items())
    alike: dict[tuple[int, int, str], list[str]] = {}
    for method, own in regimes.items():
        for regime, where in own.items():
            alike.setdefault((*regime, _scope(where, tables) if len(own) > 1 else ""), []).append(method)
    for (trials, seeds, scope), methods in alike.items():
        tuning = f"up to {counted(trials, 'tuning trial')} a fold" if trials else "no tuning trials"
        yield f"We ran {words.listing(methods)} with {tuning} and {counted(seeds, 'training seed')}{scope}."
    yield "All preprocessing was fitted on each fold's training rows."
    if any(trials for trials, _, _ in alike):
        yield "Tuning used Optuna (Akiba et al. 2019), on inner folds that were grouped as the outer ones were."


def _scoring(results: Results, tables: Sequence[Table]) -> Iterator[str]:
    yield "Scores were pooled over the test rows of one seed and repeat, then averaged."
    tested = {table.metric for table in tables if len(table.tools) >= FEWEST_TOOLS}
    if tested:
        forms = {
            "rmse": "on the logarithmic scale with a correction for skew for RMSE",
            "macro_f1": "as an effective sample size for macro-F1 (Korn and Graubard 1998)",
        }
        applied = words.listing(forms[name] for name in sorted(tested))
        yield f"The 95% intervals come from a jackknife over tools, {applied}."
        if "macro_f1" in tested:
            yield "Macro-F1's lower limit allows for tools, too rare to be in the sample, on which a method fails."
        yield (
            "The best group comes from multiple comparisons with the best: one-sided t tests, paired on each tool's "
            "error, at 5% divided by the number of methods."
        )
    if any(len(table.tools) < FEWEST_TOOLS for table in tables):
        yield f"Tables with fewer than {FEWEST_TOOLS} tools have no intervals or tests."
    if results.across:
        yield "Across data sets we used Friedman's test, then Nemenyi's, at 5% (Demšar 2006)."
    if len(results.robustness):
        ratios = words.listing(f"{ratio:g}" for ratio in results.robustness["snr_db"].unique())
        yield f"Models trained on clean signals were scored again with Gaussian noise at {ratios} dB."
