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
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(content))
        return load_dataset(f"{tmp_path / 'mine.yaml'}{options}", None, tmp_path)

    return load
