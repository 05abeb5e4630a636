"""The report as Markdown, for someone who reads nothing else: what was run, what was found, and every table."""

import re
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from ..results import Results
from ..scoring.across import Across
from ..scoring.standings import Standings
from ..scoring.table import TABLE_KEY, Record, grouped
from . import published, words
from .columns import DETAIL, Column, figures
from .findings import across_label, across_sentences, findings_of
from .protocol import data_summary, hardware_summary, methods_paragraph
from .sheet import Sheet

ENTITIES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;"})
BUDGETS = {
    "quick": "quick, a smoke test whose scores are not to be quoted",
    "standard": "standard, which limits the networks' widths, windows and epochs, unlike the budget paper",
    "paper": "paper, with the networks' published sizes and epochs",
}
TERMS = (
    "A split is leaky where training holds part of a tested recording, or recordings of a tested tool that are not "
    "known to be earlier. Two baselines read no sensor: dummy is a constant guess, and clock, where recordings have an "
    "order, knows only the cutting time and the settings."
)
GUIDE = (
    "Ranks go by the first score. The tests behind * and “vs clock” pair the methods on each tool's error, so they "
    "need not follow the ranks or the intervals; “unclear” is neither clearly better nor clearly worse than the clock.",
    "“Fit” is one fold's training, tuning included, and “predict” is one row. Neither counts computing the features "
    "or pictures. “Parameters” are those of the trained networks, in the first fold.",
)
NOISE_NOTE = "Trained on clean signals, and tested with Gaussian noise at each signal-to-noise ratio."


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", words.printable(text)).translate(ENTITIES)


def markdown_of(results: Results, sheets: Sequence[Sheet]) -> str:
    paragraph, references = methods_paragraph(results)
    sections = {
        "Findings": _findings(results),
        "Beside the published figures": _published(results),
        "Leaderboards": _leaderboards(results, sheets),
        "Mean ranks": (block for across in results.across for block in _mean_ranks(across)),
        "What the names stand for": [_bullets(_legend(results.entries))],
        "Notes on the data": _data_notes(results.legacy["datasets"]),
        "Methods": [escaped(paragraph), _bullets(references)],
        "To reproduce": ["\n".join(f"    {line}" for line in results.legacy["command"].splitlines())],
    }
    blocks = ["# Leaderboard", _bullets(_facts(results.legacy)), escaped(results.legacy["study"].get("about") or "")]
    for title, own in sections.items():
        if filled := list(filter(None, own)):
            blocks += [f"## {title}", *filled]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _facts(record: Record) -> Iterator[str]:
    study = record["study"]
    if study.get("name"):
        yield f"Study: “{study['name']}”, as run by wearbench."
    yield f"Budget: {BUDGETS.get(study['budget'], study['budget'])}."
    yield f"Hardware: {hardware_summary(record['hardware'])}."
    for name, data in record["datasets"].items():
        yield f"Data set {words.dataset_label(name, data)}: {data_summary(data)}."


def _findings(results: Results) -> Iterator[str]:
    yield TERMS
    for finding in findings_of(results):
        yield from (f"**{escaped(finding.subject)}**", _bullets(finding.sentences))


def _published(results: Results) -> Iterator[str]:
    if reruns := published.reruns_of(results):
        yield escaped(published.NOTE)
    for rerun in reruns:
        yield from (_heading(rerun.title), _table(rerun.columns))


def _leaderboards(results: Results, sheets: Sequence[Sheet]) -> Iterator[str]:
    """The clean tables first, each with its scores under noise."""
    noisy = grouped(results.robustness, TABLE_KEY)
    if any(sheet.rows for sheet in sheets):
        yield from map(escaped, GUIDE)
    for sheet in sorted(sheets, key=lambda sheet: sheet.precedence):
        yield _heading(sheet.title)
        yield _table([column for column in sheet.columns if column.level < DETAIL])
        yield _bullets([*sheet.notes, *sheet.absences])
        if (key := sheet.standings.table.key) in noisy:
            yield _heading(f"{sheet.title}: {words.metric_label(sheet.standings.table)} under noise")
            yield from (_table(_noise_columns(sheet.standings, noisy[key])), escaped(NOISE_NOTE))


def _noise_columns(standings: Standings, robustness: pd.DataFrame) -> list[Column]:
    scores = robustness.pivot(index="method", columns="snr_db", values=standings.table.metric)
    methods = [method for method in standings.methods if method in scores.index]
    levels = {"no noise": [standings.methods[method].score.value for method in methods]}
    levels |= {f"{ratio:g} dB": scores.loc[methods, ratio].tolist() for ratio in sorted(scores, reverse=True)}
    decimals = words.decimals_of(standings)
    return [Column("method", methods), *(figures(title, values, decimals) for title, values in levels.items())]


def _mean_ranks(across: Across) -> Iterator[str]:
    """Each method's mean rank, and the scores that it comes from."""
    ranked = across.ranking.ranked
    columns = [Column("method", ranked), figures("mean rank", [across.ranking.mean_ranks[name] for name in ranked], 2)]
    for member in across.members:
        title = f"{words.metric_label(member.table)} on {member.table.dataset}"
        scores = [member.methods[name].score.value for name in ranked]
        columns.append(figures(title, scores, words.decimals_of(member)))
    yield from (_heading(across_label(across)), _table(columns), _bullets(across_sentences(across)))


def _legend(entries: Iterable[Record]) -> Iterator[str]:
    methods: dict[str, list[str]] = {}
    for method, summary in {entry["method"]: entry["summary"] for entry in entries}.items():
        methods.setdefault(summary, []).append(method)
    yield from (f"{words.listing(names, 6)}: {summary}" for summary, names in methods.items() if summary)


def _data_notes(datasets: Record) -> Iterator[str]:
    """Each remark once, under all the data sets that it holds for: variants of one share most."""
    holders: dict[str, list[str]] = {}
    for name, data in datasets.items():
        for remark in [*data["notes"], *data["findings"]]:
            holders.setdefault(remark, []).append(words.dataset_label(name, data))
    for names in dict.fromkeys(map(tuple, holders.values())):
        yield f"**{escaped(' · '.join(names))}**"
        yield _bullets(remark for remark, own in holders.items() if tuple(own) == names)


def _heading(title: str) -> str:
    return f"### {escaped(title)}"


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(sentence)}" for sentence in sentences)


def _table(columns: Sequence[Column]) -> str:
    if not columns:
        return ""
    rows = [[escaped(column.title) for column in columns]]
    rows += [["---" if column.values is None else "--:" for column in columns]]
    rows += [list(map(escaped, cells)) for cells in zip(*(column.cells for column in columns), strict=True)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
