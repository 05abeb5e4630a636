"""Runs a study against a reference: on its tables, without its baselines, and with its rows added."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from .. import registry
from ..data.dataset import Dataset
from ..data.load import load_dataset
from ..engine.collecting.sketches import folds_fingerprint, labels_sketch
from ..engine.planning.choices import MethodChoice
from ..engine.planning.contenders import Contender
from ..engine.planning.lineup import TableKey, baselines
from ..engine.planning.plan import NothingCanRun, Plan
from ..errors import BenchError
from ..options import parse
from ..records import TABLE_KEY, ReferenceRecord, TableRecord
from ..results import Results
from ..results.joined import with_published
from ..results.reference import Reference, unlike_inputs, unlike_test
from ..scoring.table import grouped
from ..study import Part, Study


@dataclass
class Copies:
    """The user's own copies of a reference's data sets, each loaded once."""

    reference: Reference
    study: Study
    lacking: dict[str, str] = field(default_factory=dict)  # why, for those that were wanted and did not load
    _loaded: dict[Any, Dataset] = field(default_factory=dict)

    def named(self, given: Any) -> tuple[Dataset, str | None]:
        """A data set that a study names, and its name in the reference, if it is there in any variant."""
        name, source = given if isinstance(given, tuple) else (None, given)
        published = self.reference.record.datasets
        if isinstance(source, str) and source in published:
            return self._load(self.reference.loaded_by(source), name or source), source
        dataset = self._load(source, None)
        texts = {each: self.reference.loaded_by(each) for each in published}
        same = [each for each, text in texts.items() if dataset.name in (each, text)]
        variants = [each for each, text in texts.items() if parse(text).name == dataset.name.partition(":")[0]]
        return self._load(source, name), next(iter(same + variants), None)

    def if_present(self, name: str) -> Dataset | None:
        if name not in self.lacking:
            try:
                return self.named(name)[0]
            except BenchError as error:
                unknown = parse(self.reference.loaded_by(name)).name not in registry.datasets.entries
                self.lacking[name] = f"It needs {name}/card.yaml in the data directory." if unknown else str(error)
        return None

    def _load(self, source: Any, name: str | None) -> Dataset:
        key = source if isinstance(source, str) else id(source)
        if key not in self._loaded:
            self._loaded[key] = load_dataset(source, self.study.data_dir, self.study.cache_dir)
        if name and (key, name) not in self._loaded:
            self._loaded[key, name] = replace(self._loaded[key], name=str(name))
        return self._loaded[(key, name) if name else key]


def by_hand(reference: Reference) -> list[str]:
    """Its data sets that wearbench cannot download: cards, and those that say so."""
    known = registry.datasets.entries
    entries = {name: known.get(parse(reference.loaded_by(name)).name) for name in reference.record.datasets}
    return [name for name, entry in entries.items() if entry is None or "download" in entry.facts]


@dataclass(frozen=True)
class Joining:
    """The steps that joining adds to a run. The study's plugins must be loaded."""

    copies: Copies
    study: Study  # with a part for each data set and task
    tables: dict[TableKey, TableRecord]  # the reference's table for each of the study's that has one

    @classmethod
    def of(cls, study: Study) -> Joining:
        assert study.against is not None
        copies = Copies(Reference.find(study.against), study)
        if not any(entry.baseline for entry in copies.reference.record.entries):
            raise BenchError(f"{study.against} has no baseline: it holds only the rows that one run added to another.")
        parts: list[Part] = []
        tables: dict[TableKey, TableRecord] = {}
        for part in study.all_parts:
            if not study.runs(part):
                parts.append(part)
                continue
            for narrowed, published in _narrowed(part, copies):
                parts.append(narrowed)
                tables |= published
        if not tables:
            raise BenchError(_nothing_shared(copies))
        return cls(copies, study.model_copy(update={"parts": tuple(parts)}), tables)

    def checked(self, plan: Plan) -> Plan:
        """The plan without the baselines that are published. It refuses a table that is another test."""
        self._refuse_other_tests({_key(each): each for each in reversed(plan.contenders)})
        unasked = set(baselines()) - {
            text for part in self.study.parts for text in part.methods if isinstance(text, str)
        }

        def own(contenders: list[Contender]) -> list[Contender]:
            return [each for each in contenders if not (each.method.name in unasked and _key(each) in self.tables)]

        contenders = own(plan.contenders)
        if all(each.status == "skipped" for each in contenders):
            reasons = dict.fromkeys(each.failure.reason for each in contenders if each.failure)
            raise NothingCanRun(f"Nothing can run. {' '.join(reasons)}")
        return replace(plan, contenders=contenders, parts=[(part, own(members)) for part, members in plan.parts])

    def completed(self, results: Results) -> Results:
        """The results with the published rows."""
        reference, record = self.copies.reference, results.record
        by_table = grouped(reference.totals, TABLE_KEY)
        entries, totals, tables = [], [], []
        for table in record.tables:
            if published := self.tables.get(table.key):
                rows = [entry for entry in reference.record.entries if entry.table_key == published.key]
                entries += [replace(entry, dataset=table.dataset) for entry in rows]
                totals.append(by_table[published.key].assign(dataset=table.dataset))
                inputs = reference.record.datasets[published.dataset].inputs, record.datasets[table.dataset].inputs
                table = replace(table, unlike_reference=tuple(unlike_inputs(*inputs)))
            tables.append(table)
        about = ReferenceRecord(
            name=reference.record.study.name,
            release=reference.record.versions.get("wearbench", ""),
            by_hand=tuple(by_hand(reference)),
            lacking=self.copies.lacking,
        )
        record = replace(record, tables=tuple(tables), reference=about)
        return with_published(replace(results, record=record), entries, pd.concat(totals, ignore_index=True))

    def _refuse_other_tests(self, first: Mapping[TableKey, Contender]) -> None:
        unlike = {}
        for key, published in self.tables.items():
            contest = first[key].contest
            found = contest and unlike_test(published, folds_fingerprint(contest), labels_sketch(contest))
            if contest is None or found:
                unlike[key] = found[0] if found else "the labels"
        if not unlike:
            return
        key, what = next(iter(unlike.items()))
        reference, name = self.copies.reference, self.tables[key].dataset
        theirs, ours = reference.record.datasets[name], first[key].store.dataset.table
        others = list(dict.fromkeys(each[0] for each in self.tables if not any(bad[0] == each[0] for bad in unlike)))
        raise BenchError(
            f"Cannot rank {', '.join(key)} against the reference: {what} differ, so it would be another test. The "
            f"reference ran {reference.loaded_by(name)}, with {theirs.recordings:,} recordings of {theirs.tools:,} "
            f"tools, and yours has {len(ours):,} of {ours['tool'].nunique():,}. Use the same files and options"
            + (f", or go on without it: --datasets {shlex.join(others)}" if others else ", or leave out --against.")
        )


def _key(contender: Contender) -> TableKey:
    return contender.store.dataset.name, contender.kind.name, contender.split.name


def _narrowed(part: Part, copies: Copies) -> Iterator[tuple[Part, dict[TableKey, TableRecord]]]:
    """A part for each of its data sets and tasks. What it does not name is as in the reference."""
    methods = [MethodChoice.of(each) for each in part.methods]  # a misspelt name shows before any download
    registry.choose("task", part.tasks, tuple(registry.tasks.entries))
    wanted = [
        table
        for table in copies.reference.record.tables
        if (table.task in part.tasks if part.tasks else any(method.entry.does(table.kind) for method in methods))
    ]
    if "datasets" in part.model_fields_set:
        datasets = [copies.named(given) for given in part.datasets]
    else:
        names = dict.fromkeys(table.dataset for table in wanted if _splits(part, [table]).get(table.split))
        datasets = [(dataset, name) for name in names if (dataset := copies.if_present(name))]

    for dataset, name in datasets:
        tables = [table for table in wanted if table.dataset == name]
        tasks = dict.fromkeys(table.task for table in tables)
        if "datasets" in part.model_fields_set:
            tasks |= dict.fromkeys(part.tasks)
        if not tasks:
            yield part.model_copy(update={"datasets": (dataset,)}), {}
        for task in tasks:
            splits = _splits(part, [table for table in tables if table.task == task])
            narrowed = part.model_copy(update={"datasets": (dataset,), "tasks": (task,), "splits": tuple(splits)})
            yield narrowed, {(dataset.name, task, split): table for split, table in splits.items() if table}


def _splits(part: Part, published: list[TableRecord]) -> dict[str, TableRecord | None]:
    """The splits to run for one data set and task, each with its published table. `tool` finds `tool:folds=5`."""
    if published and "splits" not in part.model_fields_set:
        return {table.split: table for table in published}
    by_name = {table.pooled_as: table for table in published} | {table.split: table for table in published}
    return {by_name[split].split if split in by_name else split: by_name.get(split) for split in part.splits}


def _nothing_shared(copies: Copies) -> str:
    if copies.lacking:
        reasons = " ".join(f"{name}: {reason}" for name, reason in copies.lacking.items())
        return f"None of the reference's data sets for this study could be loaded. {reasons}"
    return (
        "The reference has no table for these data sets, tasks, splits and methods. `bench reference show` lists its "
        "tables. Name one of those, or leave out --against."
    )
