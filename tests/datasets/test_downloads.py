"""Each built-in download, from a server on loopback that holds the files under their published paths."""

import shutil

import pytest

from benchmark.data.load import load_dataset
from benchmark.data.rar import working_programs
from benchmark.plugins import load_installed
from tests.data.rar import rar
from tests.data.server import serve as serve

PINNED = {
    "vicomtech": "Vicomtech/dataset-machine-tool-wear/fa7941101847541cdd31339d6481ee61d152d80f",
    "phm2010-features": "pioneer0413/milling_nasa_ames_etri/5974b9f81f79ff589ed8c092a405455c62ba6a90/datasets/phm2010",
    "ksf": "sudomanuel/minimum-data-tool-wear-prognosis/24b45b5c3d3408561a4b967114e165e61d9f0950/data/input/derived",
    "cmapss": "edwardzjl/CMAPSSData/ed40e40e38f95fcfb84a8f48972a3f22a46fbb1d",
    "femto": "wkzs111/phm-ieee-2012-data-challenge-dataset/577c77f1d8d284e2eadc8e17fe49d58907d7ad01",
}


@pytest.mark.parametrize("name", [*list(PINNED)[:-1], "femto:every=500", pytest.param("femto", marks=pytest.mark.slow)])
def test_a_pinned_data_set_downloads_once_with_its_checksums(name, serve, data_dir, tmp_path, monkeypatch):
    load_installed()
    monkeypatch.setattr("benchmark_datasets.github.RAW", serve.address)
    folder = data_dir / name.partition(":")[0]
    for path in folder.rglob("*.*"):
        serve.files[f"/{PINNED[folder.name]}/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
    downloaded = load_dataset(name, None, tmp_path)
    assert downloaded.table.equals(load_dataset(name, data_dir, tmp_path).table)
    serve.asked.clear()
    load_dataset(name, None, tmp_path)
    assert serve.asked == []


def test_paderborn_fetches_the_bearings_that_an_earlier_download_left_out(serve, tmp_path, monkeypatch):
    if not any(working_programs()):
        pytest.skip("No program here unpacks RAR archives.")
    load_installed()
    archives = {code: rar({f"{code}\\N15_M07_F10_{code}_1.mat": b"samples"}) for code in ("K001", "KA04", "KI04")}
    checksums = {code: serve(f"{code}.rar", content).sha256 for code, content in archives.items()}
    monkeypatch.setattr("benchmark_datasets.paderborn.PADERBORN", checksums)
    monkeypatch.setattr("benchmark_datasets.paderborn.ADDRESS", serve.address + "/{}.rar")

    def tools(name):
        return load_dataset(name, None, tmp_path).table["tool"].tolist()

    assert tools("paderborn:bearings=K001") == ["K001"]
    assert tools("paderborn:bearings=K001+KA04") == ["K001", "KA04"]
    assert tools("paderborn") == ["K001", "KA04", "KI04"]
    assert serve.asked == ["/K001.rar", "/KA04.rar", "/KI04.rar"]
    shutil.rmtree(tmp_path / "data" / "paderborn" / "KA04")
    assert tools("paderborn") == ["K001", "KA04", "KI04"]
