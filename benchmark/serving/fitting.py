"""Tune and train one method on all of a data set, and score it on unseen tools."""

from __future__ import annotations

import functools
import io
import pickle
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..api import workers
from ..engine.collect import collect, dataset_record, versions
from ..engine.execute import execute, method_call
from ..engine.jobs import Job, train
from ..engine.planning.plan import NothingCanRun, make_plan, plan_final_fit
from ..engine.running.calls import Executor, Failure
from ..errors import BenchError, TrainingFailed
from ..learning.rows import Rows
from ..options import quote
from ..study import Study
from .model_file import is_model, pack, unpack
from .saved import SavedModel

CHECKED_ROWS = 50  # predicted before and after saving


def fit(
    dataset: Any, method: str, out: str | Path, *, task: str | None = None, target: str | None = None, **settings: Any
) -> SavedModel:
    """Tune and train a method on all of a data set, and save it as one file. `settings` are those of `run`.

    target: the condition that a transfer method adapts to. The score is then that on unseen tools of this condition.
    """
    study, out = Study.resolve(datasets=dataset, methods=method, tasks=task, **settings), Path(out)
    if len(study.datasets) > 1 or len(study.methods) > 1 or len(study.tasks) > 1:
        raise BenchError("A model is fitted for one data set, one method and one task.")
    if out.exists() and not (out.is_file() and (is_model(out) or not out.stat().st_size)):
        raise BenchError(f"{out} exists, and is not a model. Choose another name.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as folder, workers(study) as executor:
        draft = Path(folder) / out.name  # so that a failure leaves the last model whole
        draft.write_bytes(_fitted(study, target, executor))
        draft.replace(out)
        return SavedModel(out)


def _fitted(study: Study, target: str | None, executor: Executor) -> bytes:
    if not isinstance(study.methods[0], str):
        raise BenchError("A saved model needs a method with a name. Register the estimator with register_method.")
    plan = plan_final_fit(study, target, executor)
    (entry,) = plan.entries
    recipe, dataset = entry.recipe, entry.views.dataset
    if entry.failure:
        raise BenchError(f"{recipe.name} cannot be fitted on {dataset.name}. {entry.failure.reason}")
    job = entry.job(entry.jobs[0])
    splits = study.splits if target is None else (f"cross-condition:target={quote(target)}",)
    scored = study.model_copy(update={"datasets": (dataset,), "tasks": (entry.task_name,), "splits": splits})
    card = {
        "method": recipe.name,
        "entry": recipe.entry.name,
        "plugins": {each.name: Path(each.source).name for each in recipe.plugins()},  # its own, or its backbone
        "target": target,
        "task": entry.task_name,
        "budget": study.budget,
        "dataset": {"name": dataset.name, **dataset_record(entry.views)},
        "steady": dataset.signals and dataset.signals.steady,
        "own_clock": dataset.own_clock,
        "ranges": _ranges(job.fits[0].train),
        "unseen_tools": _score(scored, executor),
        "versions": versions(plan.code),
    }
    cuts = dict(entry.requests)
    call = method_call(functools.partial(_train_and_pack, job, card, cuts), recipe, study, plan.code)
    ((_, outcome),) = executor.run([(None, call)])
    if isinstance(outcome, Failure):
        hint = " To fit it, name a condition with --target." * (target is None and "target domain" in outcome.reason)
        raise (BenchError if outcome.skipped else TrainingFailed)(f"{recipe.name}: {outcome.reason}{hint}")
    return bytes(outcome)


def _ranges(rows: Rows) -> dict[str, Any]:
    """The values that training saw of each setting and of the clock: a range of numbers, or a list of names."""
    columns = dict(rows.settings) | ({} if rows.clock is None else {"clock": rows.clock})
    seen = {name: values[rows.labelled] for name, values in columns.items()}
    return {
        name: {"names": np.unique(values).tolist()}
        if values.dtype.kind == "U"
        else {"low": float(np.fmin.reduce(values)), "high": float(np.fmax.reduce(values))}
        for name, values in seen.items()
    }


def _score(study: Study, executor: Executor) -> dict[str, Any]:
    """The leaderboard's figures, for the method and the baselines; or the reason that there are none."""
    try:
        plan = make_plan(study, executor)
    except NothingCanRun as error:
        return {"reason": str(error).removeprefix("Nothing can run. ")}
    jobs, own = execute(plan, executor), plan.entries[0]
    if own.status == "failed" and own.failure:
        raise TrainingFailed(f"{own.recipe.name}: {own.failure.reason} Log: {own.log}")
    if reason := own.failure.reason if own.failure else own.table and own.table.leak:
        return {"reason": reason}
    table = collect(plan, jobs, 0).leaderboard.query("status == 'ok'").set_index("method").select_dtypes("number")
    return {"scores": {method: row.dropna().astype(float).to_dict() for method, row in table.iterrows()}}


def _train_and_pack(job: Job, card: dict[str, Any], cuts: Any) -> bytes:
    """In a worker. The model is read back, and must predict exactly as it did."""
    task, rows = job.fits[0].task, job.fits[0].train
    ((model, tuned),) = train(pickle.loads(job.entry), job.options, job.trials, [(task, rows)])
    sample = rows.unlabelled().take(np.arange(min(len(rows), CHECKED_ROWS)))
    before = model.predict(sample)
    chosen = {name: repr(value) for name, value in {**tuned.params, **job.options}.items()}
    saved = replace(model, diagnostics={}, task=replace(model.task, side=None, store=None))
    packed = pack(card | {"options": chosen}, {"model": saved, "requests": cuts})
    after = unpack(io.BytesIO(packed))[1]["model"].predict(sample)
    if not np.allclose(before.value, after.value, rtol=1e-6):
        raise BenchError("The model predicts differently once it is saved and loaded, so it was not saved.")
    return packed
