"""Stores models in a format that is about to be released: `python -m tests.serving.stored.save`.

Once it is released its folder must never change, so this refuses one that exists.
"""

import json
from pathlib import Path

import pandas as pd

import benchmark
from benchmark.serving.model_file import FORMAT
from tests.serving.shop import quickly_fitted
from tests.serving.stored.life import life

STORED = Path(__file__).parent
DATASET = "demo:tools=4:recordings=6:steady=false"
MODELS = {
    "auto": ("auto:features=lstm", "wear"),
    "clock": ("clock", "rul"),
    "linear": ("linear:inputs=all", "wear"),
    "forest": ("forest:trees=3:depth=3:features=lstm", "state"),
    "svm": ("svm:features=lstm", "fault"),
    "xgboost": ("xgboost:trees=4:depth=2:features=lstm", "wear"),
    "lightgbm": ("lightgbm:trees=3:depth=2:features=lstm", "state"),
    "lstm": ("lstm:epochs=1:width=8", "wear"),
    "plugin": ("drifting-trees:features=lstm", "wear"),
}


def predicted_life(path):
    model = benchmark.load(path, plugins=[STORED / "stored_plugin.py"])
    answers = pd.DataFrame(model.predict_one(cut, tool="T", clock=at, settings=given) for cut, at, given in life())
    return answers.filter(regex="^(y_|p_|rul)").round(8).to_dict("list")


def main():
    folder = STORED / f"format-{FORMAT}"
    folder.mkdir()
    lines = []
    for name, (method, task) in MODELS.items():
        path = folder / f"{name}.model"
        quickly_fitted(DATASET, method, path, task=task, plugins=[STORED / "stored_plugin.py"])
        lines.append(f' "{name}": {json.dumps(predicted_life(path))}')
    (folder / "lives.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
