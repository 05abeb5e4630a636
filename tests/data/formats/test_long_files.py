"""A long file takes a quicker way when it is plain. Either way it must give the numbers that were written."""

import numpy as np
import pytest

from benchmark import BenchError, read_channels
from benchmark.data.formats.text import grids

VALUES = np.random.default_rng(0).normal(size=(6000, 3)).round(4)
LINES = [",".join(map(str, row)) for row in VALUES]
FORMS = {
    "bare": "\n".join(LINES),
    "title and header": "\r\n".join(["Prüfstand 2", "", "rate,1000", "a,b,c", *LINES, "", ""]),
    "tabs": "\n".join(["a,b,c", *LINES]).replace(",", "\t"),
    "decimal commas": "\n".join(["a,b,c", *LINES]).replace(",", ";").replace(".", ","),
    "trailing separator": ",\n".join([*LINES, ""]),
    "late row of separators": "\n".join([*LINES[:5000], ",,", *LINES[5000:]]),
    "header again": "\n".join(["a,b,c", *LINES[:5000], "a,b,c", *LINES[5000:]]),
    "spaces": "\n".join(LINES).replace(",", "  "),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("form", FORMS)
def test_a_long_file_gives_its_numbers(form, encoding, tmp_path):
    (path := tmp_path / "cut.csv").write_bytes(FORMS[form].encode(encoding))
    np.testing.assert_array_equal(read_channels(path, "abc"), VALUES.T)


@pytest.mark.parametrize("form", ["bare", "title and header", "tabs"])
def test_a_plain_file_is_never_read_whole_as_text(form, tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "text_grid", None)
    (path := tmp_path / "cut.csv").write_bytes(FORMS[form].encode())
    assert read_channels(path, "abc").shape == (3, 6000)


def test_a_late_gap_is_a_gap_and_a_late_word_is_an_error(tmp_path):
    (path := tmp_path / "cut.csv").write_text("\n".join([*LINES, "1,,3"]))
    np.testing.assert_array_equal(read_channels(path, "abc")[:, -1], [1, np.nan, 3])
    path.write_text("\n".join([*LINES, "1,broken,3"]))
    with pytest.raises(BenchError, match="row 6001"):
        read_channels(path, "abc")


@pytest.mark.parametrize("rows", [20, 6000])
def test_a_footer_below_the_time_column_is_no_sample(rows, tmp_path):
    timed = [f"{second},{line}" for second, line in enumerate(LINES[:rows])]
    (path := tmp_path / "cut.csv").write_text("\n".join(["time,a,b,c", *timed, "End of data"]))
    np.testing.assert_array_equal(read_channels(path, "abc"), VALUES[:rows].T)
