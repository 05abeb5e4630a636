"""Joins the jobs' outcomes with the labels that they never saw, and records how they were made."""

from __future__ import annotations

import importlib.metadata
import os
import platform
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.checks.findings import findings
from ..results import Results
from .caching.cache import digest
from .caching.fingerprints import Fingerprints
from .caching.view_store import ViewStore
from .planning.contenders import Contender
from .planning.contests import Contest
from .planning.plan import Plan
from .running.gpus import gpu_models

NAMES = ["dataset", "task", "split", "method"]
PREDICTIONS = [*NAMES, "seed", "repeat", "fold", "recording", "window", "case", "tool", "order"]
PREDICTIONS += ["y_true", "y_pred", "y_low", "y_high"]
FIT_FIGURES = ["fit_seconds", "predict_seconds", "predicted", "diagnostics"]


def collect(plan: Plan, jobs: dict[str, int], seconds: float) -> Results:
    done = [entry for entry in plan.entries if entry.status == "ok"]
    tables = {tuple(entry.names.values())[:3]: entry.table for entry in plan.entries}
    fits = [
        {**entry.names, "seed": seed, "repeat": fold.repeat, "fold": fold.name} | {n: outcome[n] for n in FIT_FIGURES}
        for entry in done
        for fold, seed, outcome in entry.fits()
    ]
    noisy = (_predictions(e, index).assign(snr_db=level) for e in done for index, level in enumerate(e.noise))
    folds = (_fold_sizes(dict(zip(NAMES, names, strict=False)), table) for names, table in tables.items() if table)
    record = {
        **_study_record(plan),
        "seconds": round(seconds, 1),
        "jobs": jobs,
        "datasets": {views.dataset.name: dataset_record(views) for views in plan.datasets},
        "tables": [_table_record(names, table) for names, table in tables.items()],
        "entries": [_entry_record(entry) for entry in plan.entries],
    }
    return Results(
        record,
        _stacked(map(_predictions, done), PREDICTIONS),
        pd.DataFrame(fits, columns=[*NAMES, "seed", "repeat", "fold", *FIT_FIGURES]),
        _stacked(folds, [*NAMES[:3], "repeat", "fold", "tool", "train", "test"]),
        _stacked(noisy, [*PREDICTIONS, "snr_db"]),
    )


def dataset_record(views: ViewStore) -> dict[str, Any]:
    dataset, signals, table = views.dataset, views.dataset.signals, views.dataset.table
    columns = ["recording", "tool", "case", "condition", "order", "clock", "wear", "label", *dataset.settings]
    labels = pd.util.hash_pandas_object(table[list(dict.fromkeys(columns))], index=False).to_numpy()
    root = Path(os.path.commonpath([path.absolute().parent for path in views.checksums] or [Path()]))
    return {
        "checksum": digest(labels, views.digests, dataset.states, signals and signals.channels),
        "files": {path.absolute().relative_to(root).as_posix(): sha for path, sha in views.checksums.items()},
        "simulated": dataset.simulated,
        "unit": dataset.unit,
        "states": list(dataset.states),
        "classes": {task: list(dataset.class_names(task)) for task in dataset.tasks if task != "wear"},
        "channels": list(signals.channels) if signals else [],
        "features": [] if dataset.features is None else list(map(str, dataset.features)),
        "rate": signals.rate if signals else None,
        "recordings": len(table),
        "tools": int(table["tool"].nunique()),
        "ordered": dataset.ordered,
        "facts": dict(dataset.facts),
        "notes": list(dataset.notes),
        "findings": findings(dataset, views.surveys),
    }


def versions(code: Fingerprints) -> dict[str, str]:
    own = {"python": platform.python_version(), "wearbench": importlib.metadata.version("wearbench")}
    return own | dict(sorted(code.versions.items()))


def _stacked(frames: Iterable[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    listed = list(frames)
    return pd.concat(listed, ignore_index=True) if listed else pd.DataFrame(columns=columns)


def _predictions(entry: Contender, noise: int | None = None) -> pd.DataFrame:
    table, fits = entry.table, list(entry.fits())
    assert table is not None
    scored, sizes = np.concatenate([fold.scored for fold, _, _ in fits]), [len(fold.scored) for fold, _, _ in fits]
    parts = [outcome["clean"] if noise is None else outcome["noisy"][noise] for _, _, outcome in fits]
    predicted = {
        name: np.concatenate(
            [part.get(name, [np.nan] * size) for part, size in zip(parts, sizes, strict=True)], dtype=float
        )
        for name in dict.fromkeys(["y_pred", "y_low", "y_high", *parts[0]])
    }
    return pd.DataFrame(
        {
            **entry.names,
            "seed": np.repeat([seed for _, seed, _ in fits], sizes),
            "repeat": np.repeat([fold.repeat for fold, _, _ in fits], sizes),
            "fold": np.repeat([fold.name for fold, _, _ in fits], sizes),
            "recording": table.frame["recording"].array[scored],
            "window": pd.array(np.full(len(scored), np.nan) if table.window is None else table.window[scored], "Int64"),
            "case": table.frame["case"].array[scored],
            "tool": table.frame["tool"].array[scored],
            "order": table.rows.order[scored],
            "y_true": table.rows.y[scored],
            **predicted,
        }
    )


def _fold_sizes(names: dict[str, str], table: Contest) -> pd.DataFrame:
    """How many rows each tool gives to each side of each fold."""
    code, tools = table.frame["tool"].factorize()
    train, test = (
        np.array([np.bincount(code[getattr(fold, side)], minlength=len(tools)) for fold in table.folds])
        for side in ("train", "test")
    )
    fold, tool = np.nonzero(train + test)
    where = {"repeat": [table.folds[i].repeat for i in fold], "fold": [table.folds[i].name for i in fold]}
    return pd.DataFrame({**names, **where, "tool": tools[tool], "train": train[fold, tool], "test": test[fold, tool]})


def _study_record(plan: Plan) -> dict[str, Any]:
    import psutil

    study = plan.study
    resolved = study.model_dump(mode="json", include={"name", "about", "trials", "budget", "device", "jobs"})
    resolved["seeds"] = max(entry.seeds for entry in plan.entries)
    resolved["noise"] = list(dict.fromkeys(level for part, _ in plan.parts if study.runs(part) for level in part.noise))
    parts = [
        {"name": part.name, "left_out": not study.runs(part), "published": part.published, **_listing(entries)}
        for part, entries in plan.parts
        if study.parts or part.published
    ]
    on_gpu = study.device in ("auto", "cuda") and any(entry.recipe.entry.network for entry in plan.entries)
    return {
        "command": study.command,
        "study": {**_listing(plan.entries), **resolved, "parts": parts},
        "versions": versions(plan.code),
        "hardware": {
            "cpu": platform.machine(),
            "cores": os.cpu_count(),
            "memory_gb": round(psutil.virtual_memory().total / 1e9),
            "platform": platform.system(),
            **({"gpu": gpus} if on_gpu and (gpus := gpu_models()) else {}),
        },
    }


def _listing(entries: list[Contender]) -> dict[str, list[str]]:
    """The data sets, tasks, splits and methods among these entries."""
    return {f"{kind}s": list(dict.fromkeys(entry.names[kind] for entry in entries)) for kind in NAMES}


def _table_record(names: tuple[str, ...], table: Contest | None) -> dict[str, Any]:
    found = {"leaky": bool(table.leak), "leak": table.leak, "folds": table.folds_digest} if table else {}
    return dict(zip(NAMES, names, strict=False)) | {"leaky": None, "leak": "", "folds": ""} | found


def _entry_record(entry: Contender) -> dict[str, Any]:
    reason = entry.failure.reason if entry.failure else ""
    return entry.names | {
        "status": entry.status,
        "reason": f"{reason} Log: {entry.log}" if entry.log else reason,
        "inputs": "+".join(entry.recipe.inputs(entry.views.dataset)),
        "trials": entry.trials,
        "seeds": entry.seeds,
        "network": entry.recipe.entry.network,
        "summary": entry.recipe.summary,
        "log": entry.log,
        "hyperparameters": [
            {"seed": seed, "repeat": fold.repeat, "fold": fold.name, "params": outcome["params"]}
            for fold, seed, outcome in (() if entry.failure else entry.fits())
        ],
    }
