"""Compares rules for choosing a network's epochs, on inner folds alone. No test row is read.

    python -m tests.perf.epochs nasa state lstm [--folds 3]

Each inner fold of a training set is scored after the epochs that a rule chose from the other inner folds' tools. The
rate must be constant, as that of `lstm` and `encdec` is, so that a shorter training is the start of a longer one.
"""

import argparse
from collections import defaultdict

import numpy as np
import torch

from benchmark import inner_folds
from benchmark.engine.planning.plan import make_plan
from benchmark.study import Study
from benchmark_methods.neural.schedule import EpochChoice, Schedule
from benchmark_methods.neural.together import run_epochs
from tests.harness import InProcess

PATIENCE = 10


def curves(entry, task, row_sets):
    """For each set of rows and each of its inner folds: the judge, and its prediction and losses after each epoch."""
    learner = entry.method.entry.function(task, **entry.method.options)
    trainings = [learner.begin(rows, torch.device("cpu")) for rows in row_sets]
    stages = [[course.stages[0] for course in training.rehearsals] for training in trainings]
    found = [[(stage.judge, [], []) for stage in own] for own in stages]
    schedule = Schedule("stage", stages[0][0].recipe)
    while not schedule.done:
        run_epochs([(stage, schedule) for own in stages for stage in own])
        schedule.record(0.0)
        for own, notes in zip(stages, found, strict=True):
            for stage, (judge, predictions, losses) in zip(own, notes, strict=True):
                predictions.append(judge.predict(stage.network))
                losses.append(judge.losses_of(predictions[-1]))
    return found


def training_losses(judge, predictions):
    """Epochs × rows of the loss that the network is trained on."""
    if predictions[0].probabilities is None:
        return np.array([judge.weights * np.square(each.value - judge.truth) for each in predictions])
    right = [each.probabilities[np.arange(len(judge.truth)), judge.truth.astype(int)] for each in predictions]
    return -judge.weights * np.log(np.maximum(right, 1e-12))


def until_patience_ends(losses):
    totals = losses.sum(axis=1)
    for epoch in range(1, len(totals)):
        if epoch - totals[: epoch + 1].argmin() >= PATIENCE:
            return losses[: epoch + 1]
    return losses


def lowest(losses):
    return until_patience_ends(losses).sum(axis=1).argmin() + 1


def choices(rehearsed):
    trained_on = [training_losses(judge, predictions) for judge, predictions, _ in rehearsed]
    squared = np.hstack([losses for *_, losses in rehearsed])
    choice = EpochChoice(np.concatenate([judge.groups for judge, *_ in rehearsed]))
    for epoch, losses in enumerate(until_patience_ends(squared), 1):
        choice.consider(epoch, losses)
    return {
        "lowest training loss, one fold": lowest(trained_on[0]),
        "lowest training loss, all folds": lowest(np.hstack(trained_on)),
        "lowest squared error, all folds": lowest(squared),
        "the rule": choice.epochs,
        "every epoch": len(squared),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("dataset", "task", "method"):
        parser.add_argument(name)
    parser.add_argument("--folds", type=int, default=3, help="training sets to use")
    given = parser.parse_args()
    torch.set_num_threads(1)
    study = Study.resolve(datasets=[given.dataset], tasks=given.task, splits="tool", methods=[given.method])
    entry = make_plan(study, InProcess()).contenders[0]
    truth, predicted, epochs = [], defaultdict(list), defaultdict(list)
    for seed, fold in enumerate(entry.contest.folds[: given.folds]):
        fit = entry.fit(fold, seed)
        inner = [each.train for each in inner_folds(fit.train, fit.task)]
        scored, *rehearsals = curves(entry, fit.task, [fit.train, *inner])
        for (judge, predictions, _), rehearsed in zip(scored, rehearsals, strict=True):
            truth.append(judge.truth)
            for rule, count in choices(rehearsed).items():
                predicted[rule].append(predictions[count - 1].value)
                epochs[rule].append(count)
    for rule, values in predicted.items():
        loss = fit.task.kind.loss(np.concatenate(truth), np.concatenate(values))
        print(f"{rule:32} loss {loss:.4g} after {np.median(epochs[rule]):.0f} epochs (median)")


if __name__ == "__main__":
    main()
