"""Files as people save them give the numbers that were put in."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark import BenchError, read_channels
from benchmark.data.cards.channel_list import list_channels
from benchmark.data.formats.layout import Layout
from benchmark.data.formats.text.numbers import as_numbers

CHANNELS = ("fx", "fy", "fz")
INSTRUMENT = ["Tool wear per cut, by feed", "Channels:,fx,fy,fz", "Range:,100,100,100", 'Cutter: 1/2" end mill']
INSTRUMENT += [f"Setting {number}:;{number},5" for number in range(16)]


def saved(rows, *, sep=",", decimal=".", quote="", above=(), between=(), end="\n", trail=False, encoding="utf-8"):
    def cell(value):
        return f"{quote}{repr(value).replace('.', decimal) if isinstance(value, float) else value}{quote}"

    lines = [sep.join(map(cell, row)) + sep * trail for row in rows]
    return end.join([*above, *lines[:3], *between, *lines[3:], *between, ""]).encode(encoding)


STYLES = {
    "clean": {},
    "semicolons": {"sep": ";"},
    "tabs": {"sep": "\t"},
    "spaces": {"sep": "   "},
    "space after comma": {"sep": ", "},
    "decimal commas": {"sep": ";", "decimal": ","},
    "quoted": {"quote": '"'},
    "quoted decimal commas": {"quote": '"', "decimal": ","},
    "byte-order mark": {"encoding": "utf-8-sig"},
    "windows": {"encoding": "cp1252", "end": "\r\n", "above": ["Meßreihe in µm"]},
    "utf-16": {"encoding": "utf-16", "sep": "\t", "end": "\r\n"},
    "old mac": {"end": "\r"},
    "title": {"above": ["Tool wear per cut", ""]},
    "instrument": {"above": INSTRUMENT[:1] + INSTRUMENT[3:], "sep": ";", "decimal": ","},
    "empty rows": {"between": ["", "  "]},
    "bare separators": {"between": [",,,,"], "above": [",,,"]},
    "trailing separator": {"trail": True, "sep": ";"},
}
styles = pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)


@styles
def test_a_table_gives_the_same_numbers_however_it_was_saved(load, style):
    rows = [[f"Fräser{cut % 2}", cut, [0.25, 0.5][cut % 2], cut / 8, 1.125 * cut] for cut in range(1, 8)]
    rows.sort()
    columns = {"order": "cut", "settings": ["feed"], "features": ["*_RMS"]}
    dataset = load(saved([["Tool", "CUT", "feed", "vb", "a_rms"], *rows], **style), columns)
    found = dataset.table[["tool", "order", "feed", "wear"]].join(dataset.features)
    assert found.to_numpy().tolist() == rows


@styles
@pytest.mark.parametrize("header", [[], [["Fx", "FY", "fz"]]], ids=["bare", "header"])
@pytest.mark.parametrize("samples", [6, 600])  # the rows after the first 500 are read by Arrow
def test_a_signal_gives_the_same_numbers_however_it_was_saved(tmp_path, style, header, samples):
    signal = np.random.default_rng(0).normal(size=(samples, 3)).round(3) * [1, 1, 1e-7]
    (path := tmp_path / "cut.txt").write_bytes(saved(header + signal.tolist(), **style))
    np.testing.assert_array_equal(read_channels(path, CHANNELS), signal.T)


@pytest.mark.parametrize(
    ("text", "channels", "expected"),
    [
        ("\n".join(INSTRUMENT) + "\nt,fx,fy,fz\ns,N,N,N\n0,1,2,3\n1,4,5,6\n", CHANNELS, [[1, 4], [2, 5], [3, 6]]),
        ("fz,note,fx\n1,start,2\n3,end,4\n", ["fx", "fz"], [[2, 4], [1, 3]]),
        ("0,1.5\n1,2.5\n", [None, "fx"], [[1.5, 2.5]]),
        ("# fx fy\n1.5 2\n3 4\n", ["fy"], [[2, 4]]),
        ("fx,fy\n1,2\nfx,fy\n3,4\n", ["fx", "fy"], [[1, 3], [2, 4]]),
        ("1,5\n-2,25\n", ["fx"], [[1.5, -2.25]]),
        ("fx\n1,5\n-2,25\n", ["fx"], [[1.5, -2.25]]),
        ("Run 7\n1.5\n2.5\n", ["fx"], [[1.5, 2.5]]),
        ("Rate 1000\n1.5\n2.5\n", ["fx"], [[1.5, 2.5]]),
        ("25600\n1,2,3\n4,5,6\n", CHANNELS, [[1, 4], [2, 5], [3, 6]]),
        ("1,,\n4,NaN,6\n7,8\n", CHANNELS, [[1, 4, 7], [np.nan, np.nan, 8], [np.nan, 6, np.nan]]),
        ("1\n" * 3000 + "0.123456789012\n", ["fx"], [[1] * 3000 + [0.123456789012]]),
    ],
    ids=range(12),
)
def test_headers_units_gaps_and_single_columns(tmp_path, text, channels, expected):
    (path := tmp_path / "cut.csv").write_text(text)
    np.testing.assert_array_equal(read_channels(path, channels), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fx,fy,fz\n" + "1,2,3\n" * 700 + "1,2x,3\n", 'row 702: fy is "2x", not a number'),
        ("1x,2,3\n4,5,6\n7,8,9\n", "set first_row: 2"),
        ("fx,fy,fz\n1,2,3\n1,2,5,3\n", "row 3 has more cells"),
        ("1,2\n3,4\n", "2 columns and no header"),
        ("fx,fy,f_zz\n1,2,3\n", 'no channel "fz"'),
        ("", "is empty"),
    ],
    ids=range(6),
)
def test_no_sample_is_dropped_silently(tmp_path, text, message):
    (path := tmp_path / "cut.csv").write_text(text)
    with pytest.raises(BenchError, match=f"cut.csv.*{message}"):
        read_channels(path, CHANNELS)


def test_unnamed_channels_leave_out_time_and_text(tmp_path):
    rows = "".join(f"{step / 10},{step % 3},on,{step % 2}\n" for step in range(10))
    (path := tmp_path / "cut.csv").write_text("t,fx,note,fy\n[s],[N],[-],[N]\n" + rows)
    assert list_channels(path, Layout()) == ((None, "fx", None, "fy"), ["t", "note"])
    path.write_text("1,5\n2,25\n")
    with pytest.raises(BenchError, match="two channels, or one with decimal commas"):
        list_channels(path, Layout())


def numbers(*columns, decimal=None):
    return as_numbers(pd.DataFrame(dict(enumerate(columns)), dtype=str), decimal, lambda row, name: "cell").tolist()


@given(st.lists(st.integers(-(10**10), 10**10), min_size=1), st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]))
def test_grouped_numbers_read_back(cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert numbers(cells) == [[cent / 100 for cent in cents]]


@pytest.mark.parametrize(
    ("columns", "decimal", "expected"),
    [
        ([["1,234"], ["0,5"]], None, [[1.234], [0.5]]),
        ([["1.234"], ["2.345,5"]], None, [[1234], [2345.5]]),
        ([["1,234"]], ".", [[1234]]),
        ([["1.234", "0.5"]], ",", [[1234, 0.5]]),
        ([["0,5", "0.75", "−1", "+2e-1"]], None, [[0.5, 0.75, -1, 0.2]]),
    ],
)
def test_other_cells_or_the_card_settle_the_decimal_mark(columns, decimal, expected):
    assert numbers(*columns, decimal=decimal) == expected


@pytest.mark.parametrize("columns", [[["1,234"]], [["3.200"], ["0,5"]], [["3,200"], ["0.5"]]])
def test_a_number_with_two_readings_is_not_guessed(columns):
    with pytest.raises(BenchError, match="set decimal:"):
        numbers(*columns)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("tool,VB\n\nA,0.1\nA,0.31mm\n", {}, 'cuts.csv, row 4: VB is "0.31mm", not a number'),
        ("tool,Vbm\nA,1\n", {}, 'no column "VB". Did you mean "Vbm"?'),
        ("tool,VB\nA,0,1\n", {}, "row 2 has more cells than the header"),
        ("tool,VB,VB\nA,1,2\n", {}, '2 columns fit "VB"'),
        ("tool,VB\nA,1\n,2\n", {}, "row 3: tool is empty"),
        ("tool,VB\nT1,1\nt1,2\n", {}, 'an earlier row has "T1"'),
        ("tool,VB\n1,1\n01,2\n", {}, 'an earlier row has "1"'),
        ("tool,VB\nA,1\nB,2\nTotal,3\n", {}, "set last_row: 3"),
        ('tool,VB,note\nA,1,"oops\nB,2,\nC,3,\n', {}, "row 2: a quote is opened and never closed"),
        ("tool,VB\n-,mm\nA,1\n", {}, "first_row: 3"),
        ("tool,VB,f\nA,1,0.5\nB,2,O.5\n", {"settings": "f"}, 'row 3: f is "O.5"'),
        ("tool,VB,f\nA,1,0.5 mm\n", {"settings": "f"}, "Take the unit out"),
        ("tool,VB,day\nA,1,01/02/2024\n", {"order": "day"}, "set dates: day-first"),
    ],
    ids=range(13),
)
def test_a_doubtful_table_gets_a_message_with_the_cause(load, text, columns, message):
    with pytest.raises(BenchError, match=re.escape(message)):
        load(text, columns)


def test_a_workbook_is_read_from_the_sheet_with_the_cards_columns(load, tmp_path):
    table = pd.DataFrame({"tool": [1, 2, 3], "VB": [1.234, 0.1 + 0.7, "0,25"]})
    with pd.ExcelWriter(tmp_path / "cuts.xlsx") as book:
        pd.DataFrame({"about": ["wear"]}).to_excel(book, sheet_name="Notes")
        table.to_excel(book, sheet_name="May", startrow=2, startcol=1, index=False)
    found = load(table="cuts.xlsx").table
    assert found["tool"].tolist() == ["1", "2", "3"]
    assert found["wear"].tolist() == pytest.approx([1.234, 0.8, 0.25], rel=1e-15)
    with pd.ExcelWriter(tmp_path / "cuts.xlsx", mode="a") as book:
        table.head(1).to_excel(book, sheet_name="June")
    with pytest.raises(BenchError, match="Name one in the card with sheet:"):
        load(table="cuts.xlsx")
    assert len(load(table="cuts.xlsx", sheet="june").table) == 1


def test_a_real_table_with_decimal_commas_matches_pandas(load, data_dir):
    path = data_dir / "awkward-tables" / "piecuch-metadata.csv"
    columns = {"tool": "ToolIndex", "wear": "CycleToFailureNormalized", "recording": "ExperimentIndex"}
    table = load(table=str(path), columns=columns | {"settings": ["RDOC [mm]", "hardness mean [HRC]"]}).table
    expected = pd.read_csv(path, sep=";", decimal=",", index_col=0).loc[table["recording"]]
    np.testing.assert_allclose(
        table[["wear", "RDOC [mm]", "hardness mean [HRC]"]],
        expected[["CycleToFailureNormalized", "RDOC [mm]", "HardnessMean [HRC]"]],
    )


def test_a_real_header_of_three_rows_needs_a_setting_and_the_message_gives_it(load, data_dir):
    path = data_dir / "awkward-tables" / "qit-tool-wear.csv"
    for wear in ("Vbmax (mm)", "Side teeth", "Side teeth * Vbmax*"):
        with pytest.raises(BenchError, match=r"qit-tool-wear.csv.*set header: \[1, 2, 3\]"):
            load(table=str(path), columns={"tool": None, "order": "Cycle", "wear": wear})
    table = load(table=str(path), header=[1, 2, 3], columns={"tool": None, "order": "Cycle", "wear": wear}).table
    expected = pd.read_csv(path, skiprows=4, header=None).dropna(how="all")
    np.testing.assert_allclose(table["wear"], expected[[1, 4, 7, 10]].max(axis=1, skipna=False))
