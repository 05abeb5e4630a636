import pandas as pd

from benchmark.cli.main import main

PLUGIN = '''
from benchmark import Labels, register_task


@register_task("roughness", noun="surface roughness")
def roughness(dataset):
    """A made-up roughness, which rises with the feed and the wear."""
    table = dataset.table
    return Labels((10 * table["feed"] + table["wear"]).to_numpy(), unit="µm")


@register_task("depth", noun="depth of cut", output="classes")
def depth(dataset):
    """Whether the cut is a deep one."""
    return Labels((dataset.table["depth"] > dataset.table["depth"].min()).to_numpy(float), ("shallow", "deep"))
'''


def test_a_task_in_one_file_gets_a_leaderboard_and_a_report(tmp_path):
    plugin, out = tmp_path / "toy.py", tmp_path / "out"
    plugin.write_text(PLUGIN, encoding="utf-8")
    study = ["--tasks", "roughness", "depth", "--methods", "linear", "--splits", "case", "--trials=2", "--jobs=1"]
    assert main(["run", f"--plugin={plugin}", f"--out={out}", *study]) == 0

    board = pd.read_csv(out / "leaderboard.csv").set_index(["task", "method"])
    assert (board["status"] == "ok").all()
    assert board.loc[("roughness", "linear"), "rmse"] < 0.7 * board.loc[("roughness", "dummy"), "rmse"]
    assert board.loc[("roughness", "linear"), "coverage"] > 0.7
    assert board.loc[("depth", "linear"), "macro_f1"] > 0.9

    (out / "leaderboard.html").unlink()
    assert main(["report", str(out)]) == 0  # from the stored results, without the plugin
    page = (out / "leaderboard.html").read_text(encoding="utf-8")
    assert all(word in page for word in ("roughness", "µm", "shallow"))
