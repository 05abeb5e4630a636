"""Dates and times as people type them give the same order and clock."""

import datetime

import pandas as pd
import pytest

from benchmark import BenchError, Dataset
from benchmark.data.formats.dates import read_moment

DAYS = [datetime.datetime(2024, month, day, 14, 30) for month, day in [(3, 1), (1, 29), (2, 2), (12, 5)]]
SINCE_1970 = [19_751, 19_755, 19_783, 20_062]  # sorted


def table(cells):
    return "tool,day,VB\n" + "".join(f'A,"{cell}",{wear}\n' for cell, wear in zip(cells, [3, 1, 2, 4], strict=False))


FORMS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%Y", "%m/%d/%y", "%d/%m/%Y", "%d-%m-%Y"]
FORMS += ["%d-%b-%Y", "%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("time", ["", " %H:%M", " %I:%M:%S %p"])
def test_a_date_in_any_usual_form_is_the_same_day(load, form, time):
    dataset = load(table(day.strftime(form + time) for day in DAYS), {"order": "day"})
    fraction = 14.5 / 24 if time else 0
    assert dataset.table["order"].tolist() == pytest.approx([day + fraction for day in SINCE_1970], abs=1e-6)
    assert dataset.table[["clock", "wear"]].to_numpy().tolist() == [[1, 1], [2, 2], [3, 3], [4, 4]]


@pytest.mark.parametrize(
    "cells",
    [
        ["1. März 2024", "29. Jan. 2024", "2. Februar 2024", "5. Dez 2024"],
        ["2024年3月1日", "2024年1月29日", "2024年2月2日", "2024年12月5日"],
        ["3/1/2024", "1/29/2024", "2024-02-02", "5 Dec 2024"],
    ],
)
def test_other_languages_and_mixed_forms(load, cells):
    assert load(table(cells), {"order": "day"}).table["order"].tolist() == SINCE_1970


def test_where_day_and_month_cannot_be_told_apart_it_says_so_and_either_advice_works(load):
    cells = ["03/01/2024", "01/02/2024", "02/03/2024"]
    with pytest.raises(BenchError, match=r'row 2: day is "03/01/2024".*dates: day-first or dates: month-first'):
        load(table(cells), {"order": "day"})
    assert load(table(cells), {"order": "day"}, dates="month-first").table["wear"].tolist() == [1, 2, 3]
    assert load(table(cells), {"order": "day"}, dates="day-first").table["wear"].tolist() == [3, 1, 2]
    assert "The day is taken as first" in load(table(cells).replace("/", "."), {"order": "day"}).notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ["29/01/2024", "01/30/2024"],
        ["29.01.2024", "30.02.2024"],
        ["2024-01-29", "Monday"],
        ["2024-01-29", "7"],
        ["24/01/29", "24/01/30", "24/01/31", "24/02/01"],
        ["0:01:30", "90"],
    ],
)
def test_no_date_is_guessed_at(load, cells):
    with pytest.raises(BenchError, match=r"row \d: day is"):
        load(table(cells), {"order": "day"})


def test_a_clock_of_times_is_in_seconds_and_one_of_dates_in_days(load):
    dataset = load(table(["1 day, 2:00:00", "0:01:30", "0:03:00,5", "27:00:00"]), {"clock": "day"})
    assert (dataset.table["clock"].tolist(), dataset.clock_unit) == ([90, 180.5, 93_600, 97_200], "s")
    assert load(table([20240301, 20240129, 20240202]), {"clock": "day"}).table["clock"].tolist() == [0, 4, 32]


def test_a_dataframes_and_a_workbooks_own_dates_and_times(load, tmp_path):
    used = [datetime.timedelta(minutes=minutes) for minutes in (3, 1, 2, 4)]
    frame = pd.DataFrame({"tool": "A", "day": DAYS, "used": used, "VB": [3, 1, 2, 4]})
    dataset = Dataset.from_frame(frame, order="day", clock="used", wear="VB")
    assert dataset.table["clock"].tolist() == [60, 120, 180, 240]
    frame.assign(used=[datetime.time(0, minutes) for minutes in (3, 1, 2, 4)]).to_excel(tmp_path / "cuts.xlsx")
    assert (
        load(table="cuts.xlsx", columns={"order": "day", "clock": "used"}).table["clock"].equals(dataset.table["clock"])
    )


def test_one_typed_value_is_the_number_that_a_table_gives():
    assert [read_moment(text) for text in ["29.01.2024", "0:01:30", "12,5"]] == [19_751, 90, 12.5]
