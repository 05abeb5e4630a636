"""The leak audit: whether a fold is leaky is computed from its rows, whatever the split claims."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array

if TYPE_CHECKING:
    import pandas as pd


def find_leak(table: pd.DataFrame, digests: Array, folds: Iterable[tuple[Array, Array]]) -> str:
    """A sentence on the first leak among folds of (training, scored) positions; empty where there is none.

    `digests` are equal for rows of recordings with the same content, and empty where that is unknown.
    """
    recording, order = table["recording"].to_numpy(), table["order"].to_numpy()
    (tool, tools), capture = table["tool"].factorize(), table["capture"].factorize()[0]
    content = np.unique(digests, return_inverse=True)[1]
    for train, test in folds:
        shared = test[np.isin(capture[test], capture[train])]
        if len(shared):
            return f'Training holds part of the tested recording "{recording[shared[0]]}".'
        copied = test[np.isin(content[test], content[train]) & (digests[test] != "")]
        if len(copied):
            twin = train[content[train] == content[copied[0]]][0]
            return f'Training holds "{recording[twin]}", a duplicate of the tested recording "{recording[copied[0]]}".'
        latest = np.full(len(tools), -np.inf)
        np.maximum.at(latest, tool[train], np.nan_to_num(order[train], nan=np.inf))
        trained_on = np.isin(tool[test], tool[train])
        not_after = test[trained_on & ~(order[test] > latest[tool[test]])]
        if len(not_after):
            name = tools[tool[not_after[0]]]
            return f'Training holds recordings of the tested tool "{name}" that are not known to be earlier.'
    return ""
