"""Tune and train one method on all of a data set, and score it on unseen tools."""

from __future__ import annotations

import functools
import io
import pickle
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import registry
from ..api import workers
from ..data.checks.review import findings
from ..engine.collecting.collect import collect
from ..engine.collecting.run_record import dataset_record, entry_record, versions
from ..engine.execute import execute, method_call
from ..engine.jobs import Job, train
from ..engine.planning.contenders import Contender
from ..engine.planning.plan import NothingCanRun, Plan, make_plan, plan_final_fit
from ..engine.running.calls import Executor, Failure
from ..errors import BenchError, TrainingFailed
from ..learning.learner import Prediction
from ..learning.margins import headroom
from ..learning.model import Model
from ..learning.rows import Rows
from ..options import quote
from ..study import Study
from . import training
from .feature_plugins import feature_sets_of, probes_of
from .life_left import LifeCurve
from .model_file import is_model, pack, unpack
from .needs import Needs
from .replacing import check_writable, replace_file
from .saved import SavedModel

CHECKED_ROWS = 50  # predicted before and after saving
ROUNDING = 1e-5  # of the largest prediction. A stand-in adds up in another order than its library


def fit(
    dataset: Any, method: str, out: str | Path, *, task: str | None = None, target: str | None = None, **settings: Any
) -> SavedModel:
    """Tune and train a method on all of a data set, and save it as one file. `settings` are those of `run`.

    target: the condition that a transfer method adapts to. The score is then that on unseen tools of this condition.
    """
    study = Study.resolve(datasets=dataset, methods=method, tasks=task, **settings)
    if len(study.datasets) > 1 or len(study.methods) > 1 or len(study.tasks) > 1:
        raise BenchError("A model is fitted for one data set, one method and one task.")
    if not isinstance(study.methods[0], str):
        raise BenchError("A saved model needs a method with a name. Register the estimator with register_method.")
    out = Path(out)
    if out.exists() and not (out.is_file() and (is_model(out) or not out.stat().st_size)):
        raise BenchError(f"{out} exists, and is not a model. Choose another name.")
    check_writable(out)
    with workers(study) as executor:
        replace_file(out, _fitted(study, target, executor))
        return SavedModel(out)


def _fitted(study: Study, target: str | None, executor: Executor) -> bytes:
    plan = plan_final_fit(study, target, executor, beside=training.views_for_checks)
    (contender,) = plan.contenders
    method, dataset = contender.method, contender.store.dataset
    if contender.failure:
        raise BenchError(f"{method.name} cannot be fitted on {dataset.name}. {contender.failure.reason}")
    job = contender.job(contender.fits[:1])
    needs = training.needs_of(dataset, job.fits[0].task, contender.requests)
    card = _card(plan, needs, job.fits[0].train) | {"target": target}
    card["unseen_tools"] = _score(contender, study, target, executor)
    content = {
        # The model is handed its own channels alone.
        "requests": {name: replace(request, channels=()) for name, request in contender.requests.items()},
        "checks": training.checks_of(contender.store, needs, executor),
        "probes": probes_of(contender.requests, len(needs.channels)),
        "timeline": training.timeline_of(dataset),
    }
    call = method_call(functools.partial(_train_and_pack, job, card, content), method, study, plan.code)
    ((_, outcome),) = executor.run([(None, call)])
    if not isinstance(outcome, Failure):
        return bytes(outcome)
    if not outcome.skipped:
        raise TrainingFailed(f"{method.name}: {outcome.reason}")
    hint = " Here, --target names the condition that a method adapts to." if target is None else ""
    raise BenchError(f"{method.name} cannot be fitted on {dataset.name}. {outcome.reason}{hint}")


def _card(plan: Plan, needs: Needs, trained: Rows) -> dict[str, Any]:
    """All of the card that is known before the fit."""
    (contender,) = plan.contenders
    method, store, study = contender.method, contender.store, plan.study
    dataset, signals = store.dataset, store.dataset.signals
    found = findings(dataset, store.surveys)
    entry = entry_record(contender, found, study.budget)
    data = {"name": dataset.name, **asdict(dataset_record(store, found))}
    feature_sets = [registry.features[name] for name in feature_sets_of(contender.requests)]
    predicts_life = contender.kind.from_end and not contender.kind.is_classification
    stored = signals.all_channels if signals else ()
    if needs.channels:
        data["channels"] = [name for name in stored if name in (*needs.channels, *needs.steady_from)]
    if needs.features:
        data["features"] = needs.features
    return {
        "method": method.name,
        "entry": method.entry.name,
        "plugins": {each.name: Path(each.source).name for each in method.plugins()},  # its own, or its backbone
        "feature_plugins": {each.name: Path(each.source).name for each in feature_sets if not each.is_built_in},
        "task": contender.kind.name,
        "metric": contender.kind.metric,
        "predicts_life": predicts_life,
        "unit": dataset.clock_unit if predicts_life else dataset.task_labels(contender.kind.name).unit,
        "budget": study.budget,
        "dataset": data,
        "needs": asdict(needs),
        "all_channels": stored,
        "reading": signals and signals.reading,
        "steady": signals and signals.steady,
        "own_clock": dataset.own_clock,
        "ranges": training.ranges_of(dataset, trained, needs),
        "largest_label": float(np.nanmax(trained.y)),
        "late_cost": study.late_cost,
        "leak": entry.leak,
        "warnings": entry.warnings,
        "development_score": entry.developed_here,
        "versions": versions(plan.code),
    }


def _score(final: Contender, study: Study, target: str | None, executor: Executor) -> dict[str, Any]:
    """The leaderboard's figures, for the method and the baselines; or the reason that there are none."""
    splits = study.splits if target is None else (f"cross-condition:target={quote(target)}",)
    scored = study.model_copy(
        update={"datasets": (final.store.dataset,), "tasks": (final.kind.name,), "splits": splits}
    )
    try:
        plan = make_plan(scored, executor)
    except NothingCanRun as error:
        return {"reason": str(error).removeprefix("Nothing can run. ")}
    jobs = execute(plan, executor)
    own = plan.contenders[0]
    if own.failure and not own.failure.skipped:
        raise TrainingFailed(f"{own.method.name}: {own.failure.reason} Log: {own.log}")
    if own.failure:
        return {"reason": own.failure.reason}
    if own.contest and own.contest.leak:
        return {"reason": own.contest.leak.text}
    table = collect(plan, jobs, 0).leaderboard.query("status == 'ok'").set_index("method").select_dtypes("number")
    return {"scores": {method: row.dropna().astype(float).to_dict() for method, row in table.iterrows()}}


def _train_and_pack(job: Job, card: dict[str, Any], content: Mapping[str, Any]) -> bytes:
    """In a worker. The model is read back, and must predict as it did."""
    task, rows = job.fits[0].task, job.fits[0].train
    entry = pickle.loads(job.entry)
    ((model, tuned),) = train(entry, job.options, job.trials, [(task, rows)])
    sample = rows.unlabelled().take(np.arange(min(len(rows), CHECKED_ROWS)))
    before = model.predict(sample)
    card = card | {
        "options": {name: repr(value) for name, value in {**tuned.params, **job.options}.items()},
        "has_interval": before.low is not None,
        "margin": _margin(model, card["late_cost"]),
        "margin_is_fitted": model.tradeoff is not None,
    }
    if entry.network and (read := getattr(model.learner, "settings", None)) is not None:
        card["needs"] = card["needs"] | {"settings": [name for name in card["needs"]["settings"] if name in read]}
    content = {"model": replace(model, diagnostics={}), **content, "life_curve": _life_curve(model, rows)}
    packed = pack(card, content)
    if not _agree(before, unpack(io.BytesIO(packed))[1]["model"].predict(sample)):
        raise BenchError("The model predicts differently once it is saved and loaded, so it was not saved.")
    return packed


def _margin(model: Model, late_cost: float) -> float | None:
    """How far short of its end a tool is changed. None for a model that knows no end."""
    if headroom(np.zeros(1), model.task) is None:
        return None
    return 0.0 if model.tradeoff is None else model.tradeoff.margin(late_cost)


def _life_curve(model: Model, rows: Rows) -> LifeCurve | None:
    task = model.task
    if task.is_classification or not task.kind.from_wear or task.limit is None:
        return None
    return LifeCurve.fit(rows, task.limit, task.cap, by_age="clock" in task.inputs)


def _agree(before: Prediction, after: Prediction) -> bool:
    pairs = [(getattr(before, name), getattr(after, name)) for name in ("value", "probabilities", "low", "high")]
    return all(
        second is not None and np.allclose(first, second, rtol=0, atol=ROUNDING * np.abs(first).max())
        for first, second in pairs
        if first is not None
    )
