"""Reads anyone's table of scores: a row for each data set, and a column for each method."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..data.formats.tables import read_table
from ..data.names import as_text
from ..data.wording import counted
from ..errors import BenchError

MOST_METHODS, MOST_DATASETS = 200, 2000  # every pair is tested on every data set
SUMMARY = r"(?:grand )?(?:total|sum|mean|median|average|avg\.?)(?: ranks?)?:?"  # as papers end such a table
SHAPE = "The first column names the data sets, and each other column is a method."


@dataclass(frozen=True)
class Scores:
    methods: list[str]
    values: Array  # data sets × methods
    left_out: list[str]  # rows that sum up the others


def read_scores(path: Path) -> Scores:
    try:
        return _read(path)
    except BenchError as error:
        # The reader's remedies are settings of a card, and this table has none.
        remedy = "Save it as plain CSV, with one header row and decimal points."
        raise BenchError(
            re.sub(r"(In the card|[^.]* in the card).*", f" {remedy}", str(error)).replace("  ", " ")
        ) from error


def _read(path: Path) -> Scores:
    table = read_table(path)
    cells = table.cells.loc[:, [bool(name) or bool(as_text(column).any()) for name, column in table.cells.items()]]
    methods = [str(name) for name in cells.columns[1:]]
    datasets = as_text(cells.iloc[:, 0]).str.strip()
    summary = datasets.str.fullmatch(SUMMARY, case=False)
    names = datasets[~summary]
    if len(methods) < 2 or len(names) < 2:
        found = f"{counted(len(methods), 'method')} and {counted(len(names), 'data set')}"
        raise BenchError(f"{path} has {found}, and a comparison needs two of each. {SHAPE}")
    if names.str.fullmatch(r"-?\d*[.,]\d+").all():
        raise BenchError(f"{path}: the first column holds scores. {SHAPE}")
    if len(methods) > MOST_METHODS or len(names) > MOST_DATASETS:
        raise BenchError(f"{path} has more than {MOST_METHODS} methods or {MOST_DATASETS:,} data sets. {SHAPE}")
    if "" in methods or len(set(methods)) < len(methods):
        unclear = next(name for name in methods if not name or methods.count(name) > 1)
        fault = f'two columns are named "{unclear}"' if unclear else "a column has no name"
        raise BenchError(f"{path}: {fault}. {SHAPE}")
    if (twice := names.duplicated() & (names != "")).any():
        raise BenchError(
            f'{path}, row {twice.idxmax()}: the data set "{names[twice].iloc[0]}" is listed twice. '
            "Average its rows first: folds and seeds of one data set are not independent."
        )
    values = replace(table, cells=cells.iloc[:, 1:][~summary]).numbers(methods).to_numpy()
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise BenchError(
            f"{table.at(names.index[row], methods[column])} has no score. "
            "Ranks need every method on every data set: fill it in, or remove its row or column."
        )
    return Scores(methods, values, datasets[summary].tolist())
