"""Each network learns, at the standard budget. These take minutes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import f1_score

pytestmark = pytest.mark.slow

PLAIN = ["lstm", "lstm-settings", "encdec", "kd", "pcnn-bilstm", "cnn-lstm", "del", "del-lstm", "del-bigru", "del-cnn"]
PLAIN += ["inception-time", "tcn", "transformer", "chronos"]
TRANSFER = ["source-only", "target-only", "finetune", "progressive", "dann", "coral"]


@pytest.fixture(scope="module")
def score(folds):
    """Pooled RMSE or macro-F1 on the simulated demo."""
    known = {}

    def pooled(method, task="wear", split="tool"):
        if (method, task, split) not in known:
            given = list(folds(method, task, split, "", "standard"))
            y, found = np.concatenate([(each.truth, each.predict().value) for each in given], axis=1)
            value = np.sqrt(np.mean((y - found) ** 2)) if task == "wear" else f1_score(y, found, average="macro")
            print(method, task, split, round(value, 4))
            known[method, task, split] = value
        return known[method, task, split]

    return pooled


@pytest.mark.parametrize("method", PLAIN + TRANSFER)
def test_it_clearly_beats_the_mean(score, method):
    split = "cross-condition" if method in TRANSFER else "tool"
    assert score(method, split=split) < 0.8 * score("dummy", split=split)


@pytest.mark.parametrize("task", ["state", "fault"])
@pytest.mark.parametrize("method", ["lstm", "kd", "del-cnn", "progressive"])
def test_it_clearly_beats_the_majority(score, method, task):
    split = "cross-condition" if method in TRANSFER else "tool"
    assert score(method, task, split) > score("dummy", task, split) + 0.25


def test_progressive_beats_source_only_on_a_shifted_target(score):
    assert score("progressive", split="cross-condition") < 0.8 * score("source-only", split="cross-condition")


@pytest.mark.parametrize("method", ["dann", "coral"])
def test_alignment_shrinks_the_distance_between_the_domains(folds, method):
    def distance(options):
        """The energy distance between the domains' features, at unit total variance, so that shrinking won't do."""
        found = []
        for each in list(
            folds(f"{method}:embeddings=true{options}", "state", "cross-condition:labels=0", "", "standard")
        )[:4]:
            features = each.fit().predict(each.train).embeddings
            features /= np.sqrt(features.var(axis=0).sum())
            source, target = features[~each.train.target], features[each.train.target]
            found.append(2 * cdist(source, target).mean() - cdist(source, source).mean() - cdist(target, target).mean())
        print(method, options, round(np.mean(found), 3))
        return np.mean(found)

    assert distance("") < 0.85 * distance(":alignment=0")


def test_a_teacher_from_other_sensors_knows_more_than_an_untrained_one(folds, data_dir):
    def accuracy(teacher):
        given = folds(f"kd:epochs=1:teacher={teacher}", "state", "tool", "", "standard", data_dir=data_dir)
        found = np.mean([each.fit().diagnostics["held_out"]["teacher"] for each in given])
        print(teacher, "on held-out tools", round(found, 3))
        return found

    assert accuracy("phm2010-features") > accuracy("untrained")


def test_del_beats_its_published_rmse_under_its_own_leaky_protocol(fold, data_dir):
    split = "mixed-windows:window=250:stride=25"
    given = fold("del", "wear", split, "nasa:paper=del", "standard", data_dir=data_dir)
    rmse = np.sqrt(np.mean((given.predict().value - given.truth) ** 2))
    print("del", split, round(rmse, 4))
    assert rmse < 0.0145
