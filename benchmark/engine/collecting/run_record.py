"""Records what was run, on what, and how each table and row came out."""

from __future__ import annotations

import importlib.metadata
import os
import platform
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ... import registry
from ...arrays import Array
from ...cache import digest
from ...data.checks.finding import Finding
from ...data.checks.review import findings
from ...learning.views import Sequences
from ...options import rewritten
from ...records import (
    FIXED,
    ROW_KEY,
    DatasetRecord,
    EntryRecord,
    Hyperparameters,
    JobCounts,
    PartRecord,
    RunRecord,
    StudyRecord,
    TableRecord,
)
from ..caching.fingerprints import Fingerprints
from ..caching.view_store import ViewStore
from ..outcomes import Outcome
from ..planning.contenders import Contender, PlannedFit
from ..planning.contests import Contest
from ..planning.lineup import TableKey
from ..planning.plan import Plan
from ..running.gpus import gpu_models
from .frames import Finished
from .marks import leak_of, warnings_of
from .sketches import folds_fingerprint, input_sketches, labels_sketch


def run_record(plan: Plan, done: Sequence[Finished], jobs: JobCounts, seconds: float) -> RunRecord:
    found = {
        store.dataset.name: findings(store.dataset, store.surveys, plan.contents.get(store.dataset.name))
        for store in plan.stores
    }
    outcomes = {id(each.contender): each.outcomes for each in done}
    pairs = (given for part in plan.study.all_parts for given in part.datasets if isinstance(given, tuple))
    renamed = {name: text for name, text in pairs if isinstance(text, str)}
    entries = []
    for each in plan.contenders:
        name = each.store.dataset.name
        own = outcomes.get(id(each), ())
        entries.append(entry_record(each, found[name], plan.study.budget, own, loaded_by=renamed.get(name, "")))
    datasets = {store.dataset.name: dataset_record(store, found[store.dataset.name]) for store in plan.stores}
    return RunRecord(
        command=plan.study.command,
        study=_study_record(plan),
        versions=versions(plan.code),
        hardware=_hardware(plan),
        seconds=round(seconds, 1),
        jobs=jobs,
        datasets={name: replace(data, run_as=renamed.get(name, "")) for name, data in datasets.items()},
        tables=tuple(_table_record(members, plan.study.late_cost) for members in _tables(plan).values()),
        entries=tuple(entries),
    )


def contests_of(plan: Plan) -> dict[TableKey, Contest]:
    """Of the tables whose split applies."""
    return {key: first.contest for key, (first, *_) in _tables(plan).items() if first.contest}


def dataset_record(store: ViewStore, found: Sequence[Finding]) -> DatasetRecord:
    dataset = store.dataset
    signals, table = dataset.signals, dataset.table
    columns = ["recording", "tool", "case", "condition", "order", "clock", "wear", "label", *dataset.settings]
    labels = pd.util.hash_pandas_object(table[list(dict.fromkeys(columns))], index=False).to_numpy()
    classes = {task: dataset.class_names(task) for task in dataset.tasks}
    return DatasetRecord(
        checksum=digest(labels, store.digests, dataset.states, signals and signals.channels),
        source=digest(dataset.source) if dataset.source else "",
        inputs=input_sketches(dataset, store.surveys),
        files=_files(store),
        simulated=dataset.simulated,
        unit=dataset.unit,
        states=tuple(map(float, dataset.states)),
        classes={task: names for task, names in classes.items() if names},
        channels=signals.channels if signals else (),
        features=() if dataset.features is None else tuple(map(str, dataset.features)),
        rate=float(signals.rate) if signals else None,
        recordings=len(table),
        tools=int(table["tool"].nunique()),
        ordered=dataset.ordered,
        limit=dataset.limit,
        cap=dataset.cap,
        clock_unit=dataset.clock_unit,
        settings=tuple(dataset.settings),
        labels_interpolated=bool(dataset.labels_interpolated),
        facts={name: str(fact) for name, fact in dataset.facts.items()},
        notes=tuple(dataset.notes),
        findings=tuple(each.text for each in found),
        suspicions=tuple(each.text for each in found if each.level != "note"),
    )


def entry_record(
    contender: Contender, found: Sequence[Finding], budget: str, outcomes: Sequence[Outcome] = (), loaded_by: str = ""
) -> EntryRecord:
    """loaded_by: the text that gave its data set, where the study has renamed that."""
    dataset, method = contender.store.dataset, contender.method
    reason = contender.failure.reason if contender.failure else ""
    leak = leak_of(contender, found, outcomes) if contender.contest else ""
    developed_on = _developed_on(contender)
    known_as = {dataset.source, *(text.partition(":")[0] for text in (dataset.name, loaded_by))}
    return EntryRecord(
        dataset=dataset.name,
        task=contender.kind.name,
        split=contender.split.name,
        method=method.name,
        run_as=method.text,
        status=contender.status,
        reason=f"{reason} Log: {contender.log}" if contender.log else reason,
        inputs=method.inputs(dataset),
        channels=method.channels(dataset),
        variant_of=method.variant_of,
        trials=contender.trials,
        seeds=contender.seeds,
        budget=budget,
        network=method.entry.network,
        summary=method.summary,
        leaky=bool(leak) if contender.contest else None,
        leak=leak,
        warnings=warnings_of(contender, found),
        baseline=method.entry.baseline and method.name == method.entry.name,  # and not a variant of one
        developed_on=developed_on,
        developed_here=not known_as.isdisjoint(developed_on),
        hides=_hidden(contender),
        log=contender.log,
        hyperparameters=tuple(map(_hyperparameters, contender.fits, outcomes)),
    )


def versions(code: Fingerprints) -> dict[str, str]:
    own = {"python": platform.python_version(), "wearbench": importlib.metadata.version("wearbench")}
    return own | dict(sorted(code.versions.items()))


def _tables(plan: Plan) -> dict[TableKey, list[Contender]]:
    tables: dict[TableKey, list[Contender]] = {}
    for each in plan.contenders:
        tables.setdefault((each.store.dataset.name, each.kind.name, each.split.name), []).append(each)
    return tables


def _table_record(members: list[Contender], late_cost: float) -> TableRecord:
    first = members[0]
    dataset, split, contest = first.store.dataset, first.split, first.contest
    record = TableRecord(
        dataset=dataset.name,
        task=first.kind.name,
        split=split.name,
        kind=first.kind,
        inspect=split.common.inspect,
        train=split.common.train,
        variant_of=split.variant_of,
        pooled_as=rewritten(split.name, {"folds": None}) if "folds" in split.options else "",
    )
    if contest is None:
        return record
    tested, scored = np.zeros((2, len(contest.rows)), bool)
    for fold in contest.folds:
        tested[fold.test] = True
        scored[fold.scored] = True
    labelled = contest.rows.labelled
    not_replayed = contest.not_replayed
    if contest.replayed and any(each.method.name == FIXED for each in members):
        not_replayed = f'A method is named "{FIXED}", as the fixed interval is in the replay. Give it another name.'
    return replace(
        record,
        unit=dataset.task_labels(record.task).unit,
        leaky=contest.leak is not None,
        leak=contest.leak.text if contest.leak else "",
        advice=contest.leak.advice if contest.leak else "",
        folds=contest.folds_digest,
        fingerprint=folds_fingerprint(contest),
        labels=labels_sketch(contest),
        holds_out=contest.holds_out,
        by=_grouped_by(contest),
        official=any(fold.official for fold in contest.folds),
        unlabelled=int((~labelled).sum()),
        passed_over=int((tested & labelled & ~scored & ~contest.inspected).sum()),
        inspections=int((tested & labelled & contest.inspected).sum()),
        censored_tools=_censored_tools(contest, tested),
        late_cost=late_cost if contest.replayed and not not_replayed else None,
        not_replayed=not_replayed,
    )


def _grouped_by(contest: Contest) -> str:
    fold = contest.folds[0]
    coarser_than_tools = len(np.unique(fold.group)) < contest.frame["tool"].nunique()
    return fold.by if fold.by and contest.holds_out == "tools" and coarser_than_tools else ""


def _censored_tools(contest: Contest, tested: Array) -> int:
    rows = contest.rows
    if contest.kind.from_end:
        return len(np.unique(rows.first[tested & ~np.isnan(rows.at_least)]))
    return 0 if rows.ended is None else len(np.unique(rows.first[tested & ~rows.ended]))


def _hyperparameters(fit: PlannedFit, outcome: Outcome) -> Hyperparameters:
    return Hyperparameters(seed=fit.seed, repeat=fit.fold.repeat, fold=fit.fold.name, params=dict(outcome.params))


def _feature_sets(contender: Contender) -> list[registry.FeaturesEntry]:
    """Those that are computed for it. Ready-made features have none."""
    requests = [
        each for request in contender.requests.values() if request.windowing for each in (request, *request.parts)
    ]
    return [registry.features[name] for each in requests if isinstance(each.view, Sequences) for name in each.view.sets]


def _developed_on(contender: Contender) -> tuple[str, ...]:
    """The data sets that were in view when its method, a method within that, or one of its features was designed."""
    used: list[registry.MethodEntry | registry.FeaturesEntry] = [*contender.method.entries(), *_feature_sets(contender)]
    return tuple(dict.fromkeys(name for entry in used for name in entry.developed_on))


def _hidden(contender: Contender) -> tuple[str, ...]:
    """The built-ins in whose place it ran a plugin."""
    source = contender.store.dataset.source
    used: list[tuple[registry.Registry[Any], registry.Entry | None]] = [
        *((registry.methods, entry) for entry in contender.method.entries()),
        *((registry.features, entry) for entry in _feature_sets(contender)),
        (registry.splits, contender.split.entry),
        (registry.datasets, registry.datasets.entries.get(source)),
    ]
    return tuple(dict.fromkeys(f'{kind.noun} "{entry.name}"' for kind, entry in used if entry and entry.hides))


def _files(store: ViewStore) -> dict[str, str]:
    """Each file's checksum, by its path from the folder that holds them all."""
    paths = {path.absolute(): checksum for path, checksum in store.checksums.items()}
    roots = {}
    for drive in {path.anchor for path in paths}:  # on Windows, a card and its files may lie on several
        roots[drive] = Path(os.path.commonpath([path.parent for path in paths if path.anchor == drive]))
    return {path.relative_to(roots[path.anchor]).as_posix(): checksum for path, checksum in paths.items()}


def _study_record(plan: Plan) -> StudyRecord:
    study = plan.study
    parts = [
        PartRecord(
            name=part.name,
            left_out=not study.runs(part),
            published=part.published,
            quoted=part.quoted,
            **_listing(members),
        )
        for part, members in plan.parts
        if study.parts or part.published or part.quoted
    ]
    return StudyRecord(
        name=study.name,
        about=study.about,
        trials=study.trials,
        seeds=max(contender.seeds for contender in plan.contenders),
        budget=study.budget,
        device=study.device,
        jobs=study.jobs,
        noise=tuple(dict.fromkeys(ratio for part, _ in plan.parts if study.runs(part) for ratio in part.noise)),
        parts=tuple(parts),
        tiers=study.tiers,
        **_listing(plan.contenders),
    )


def _listing(contenders: list[Contender]) -> dict[str, Any]:
    """The data sets, tasks, splits and methods among these."""
    return {f"{kind}s": tuple(dict.fromkeys(each.names[kind] for each in contenders)) for kind in ROW_KEY}


def _hardware(plan: Plan) -> dict[str, Any]:
    import psutil

    hardware: dict[str, Any] = {
        "cpu": platform.machine(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "platform": platform.system(),
    }
    if any(each.task and each.task.device == "cuda" for each in plan.contenders) and (gpus := gpu_models()):
        hardware["gpu"] = gpus
    return hardware
