import pytest
import yaml

from benchmark.data.load import load_dataset


@pytest.fixture
def load(tmp_path):
    """Write a table and a card for it, and load them."""

    def load(text=None, columns=None, options="", **card):
        if text is not None:
            (tmp_path / "cuts.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        columns = {"tool": "tool", "wear": "VB"} | (columns or {})
        content = {"table": "cuts.csv", "unit": "mm", "columns": columns} | card
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(content), encoding="utf-8")
        return load_dataset(f"{tmp_path / 'mine.yaml'}{options}", None, tmp_path)

    return load


@pytest.fixture
def read(load):
    """Load a card with a tool for each of these files, and read them all. Gives the data set and the signals."""

    def read(*files, **signals):
        rows = "".join(f"T{number},{file},0.{number}\n" for number, file in enumerate(files, start=1))
        dataset = load("tool,file,VB\n" + rows, signals={"files": "{file}"} | signals)
        return dataset, [dataset.signal(recording) for recording in dataset.table["recording"]]

    return read
