"""`bench predict`, on files."""

import errno
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark.cli.main import main
from tests.serving.shop import CHANNELS, assert_same, new_tool, quickly_fitted, shop


def write_card(name, dataset):
    """Files with no header, in which only the card says what the columns are."""
    for row, source in enumerate(dataset.signals.sources):
        np.savetxt(f"{name}-{row}.txt", source.T, "%.2f", ";")
    table = dataset.table[["tool", "order", "feed", "wear"]].assign(file=range(len(dataset.table)))
    table.to_csv(f"{name}.csv", index=False)
    card = {
        "table": f"{name}.csv",
        "signals": {"files": name + "-{file}.txt", "rate": 1000, "channels": CHANNELS},
        "columns": {"tool": "tool", "order": "order", "settings": ["feed"], "wear": "wear"},
        "unit": "mm",
        "limit": 0.4,
    }
    Path(f"{name}.yaml").write_text(json.dumps(card), encoding="utf-8")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("training"))
        write_card("old", shop())
        return str(quickly_fitted("old.yaml", "linear:inputs=all", folder / "model"))


@pytest.fixture(autouse=True)
def _new_card(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_card("new", new_tool())


@pytest.fixture
def whole(model):
    assert main(["predict", model, "new.yaml", "--out", "whole.csv"]) == 0
    return pd.read_csv("whole.csv")


def one(model, row, *more):
    return ["predict", model, f"new-{row}.txt", "--tool=T0", "--state=state", "--set", "feed=0.1", *more]


def line(row, **more):
    asked = {"tool": "T0", "recording": f"new-{row}.txt", "clock": row + 1, "settings": {"feed": 0.1}}
    return json.dumps(asked | more) + "\n"


def test_a_life_of_single_files_gives_what_the_card_gives(model):
    table = pd.read_csv("new.csv")
    table.assign(wear=table["wear"].where(table["order"] == 3)).to_csv("new.csv", index=False)
    assert main(["predict", model, "new.yaml", "--out", "whole.csv", "--inspections"]) == 0
    rows = []
    for row in range(10):
        wear = [f"--wear={float(table['wear'][row])}"] if row == 2 else []
        assert main(one(model, row, f"--clock={row + 1}", "--out=one.csv", *wear)) == 0
        rows.append(pd.read_csv("one.csv"))
    assert_same(pd.concat(rows), pd.read_csv("whole.csv"))


def test_bad_files_in_a_card_are_withheld_or_left_out_and_the_rest_is_answered(model, capsys):
    Path("new-0.txt").write_bytes(b"")
    Path("new-4.txt").write_text("1;2\n" * 1000, encoding="utf-8")
    Path("new-6.txt").unlink()
    assert main(["predict", model, "new.yaml", "--out", "out.csv"]) == 1
    found = pd.read_csv("out.csv").set_index("order")
    assert list(found.index[found["y_pred"].isna()]) == list(found.index[found["status"] != "ok"]) == [1, 5]
    assert "new-6.txt" in capsys.readouterr().out


def test_the_exit_status_tells_withheld_from_bad_usage(model, capsys):
    Path("new-1.txt").write_bytes(b"")
    assert main(one(model, 0, "--clock=1")) == 0
    assert main(one(model, 1, "--clock=2")) == 1
    assert "T0: withheld. Empty" in capsys.readouterr().out
    assert main(one(model, 99, "--clock=3")) == 2
    assert main(one(model, 2, "--clock=soon")) == 2
    assert main(["predict", model, "new-2.txt", "--tool=T0", "--clock=3"]) == 2
    assert 'setting "feed"' in capsys.readouterr().err
    assert main(["predict", model, "new.yaml", "--out=out.csv", "--wear=0"]) == 2
    assert main(["predict", model, "new.yaml", "--out=new.csv"]) == 2
    assert "wear" in pd.read_csv("new.csv")


def test_a_tools_name_stays_text_in_a_spreadsheet(model):
    main(one(model, 0, "--clock=1", "--tool==1+1", "--out=out.csv"))
    assert pd.read_csv("out.csv")["tool"][0] == "'=1+1"


def test_a_full_disk_keeps_the_previous_output(model, whole, monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = Path("whole.csv").read_bytes()
    monkeypatch.setattr("benchmark.serving.replacing.os", type("os", (), {"fsync": full}))
    assert main(["predict", model, "new.yaml", "--out", "whole.csv", "--inspections"]) == 2
    assert "whole.csv: No space left" in capsys.readouterr().err
    assert Path("whole.csv").read_bytes() == before


def test_a_bad_line_gets_an_error_line_and_stops_nothing(model, whole, monkeypatch, capsys):
    bad = ["{\n", "[1]\n", "{}\n", line(1, clok=2), line(1, recording="lost.txt"), line(1, recording=[[1], [1, 2]])]
    bad += [line(1, settings={"feed": "fast"}), line(1, wear=-1), line(1, new_tool="no")]
    samples = np.loadtxt("new-1.txt", delimiter=";").T
    inline = line(1, recording=dict(zip(CHANNELS, samples.tolist(), strict=True)), id=7)
    text = "".join([line(0), *bad, "\n", inline, line(2, recording=[[0] * 1024] * 3)])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xff\n" + text.encode())))
    capsys.readouterr()
    assert main(["predict", model, "--stream"]) == 1
    replies = [json.loads(each) for each in capsys.readouterr().out.splitlines()]
    assert ["error" in reply for reply in replies] == [True, False] + [True] * len(bad) + [False, False]
    assert (replies[-2]["id"], replies[-2]["y_pred"]) == (7, pytest.approx(whole["y_pred"][1]))
    assert (replies[-1]["status"], replies[-1]["y_pred"]) == ("withheld", None)


def test_a_stream_that_is_killed_loses_nothing_that_it_answered(model, whole):
    command, found = [sys.executable, "-m", "benchmark", "predict", model, "--stream", "--state=state"], []
    for rows in (range(4), range(4, 10)):
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
            for row in rows:
                process.stdin.write(line(row))
                found.append(json.loads(process.stdout.readline())["y_pred"])
            process.stdin.write(line(4))  # it may or may not be answered in time
            process.kill()
    np.testing.assert_allclose(found, whole["y_pred"], rtol=1e-9)


@pytest.mark.parametrize("method", ["auto", "forest"])
def test_one_file_is_answered_without_the_heavy_libraries(method):
    path = quickly_fitted(shop(), method, Path("light.model"))
    pd.DataFrame(new_tool().signals.sources[0].T, columns=CHANNELS).to_csv("new-0.txt", index=False)
    heavy = "{'pandas', 'sklearn', 'torch', 'pydantic', 'scipy.stats', 'scipy.signal'}"
    script = f"import sys; from benchmark.cli.main import main; main(sys.argv[1:]); print({heavy} & set(sys.modules))"
    arguments = one(str(path), 0, "--clock=1", "--out=out.csv")
    printed = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines()[-1] == "set()"
    assert pd.read_csv("out.csv")["y_pred"][0] == pytest.approx(benchmark.load(path).predict(new_tool())["y_pred"][0])
