"""Finds rows of numbers that are other rows, saved with fewer digits."""

import numpy as np

from ...arrays import Array
from ...grouping import evenly

DIGITS = 6  # significant; any further ones are lost in single precision
SEARCHED_COLUMNS = 6
WEIGHED_COLUMNS = 48
NEIGHBOURS = 3
SPARE_BITS = 16  # beyond what the number of pairs asks: a chance match is then rarer than 1 in 65,000 data sets
SPARE_BITS_IN_A_TOOL = 3
FEWEST_IN_A_TOOL = 6


def rounded_copies(values: Array, tools: Array) -> Array:
    """Pairs of positions (pairs × 2) of rows that differ, but only by rounding, and too finely for chance.

    A few short numbers prove little. They still count where most of one tool's rows match those of another.
    """
    from scipy.spatial import KDTree

    none = np.empty((0, 2), int)
    if len(values) < 3:
        return none
    # Neighbouring recordings are the most alike, so their difference is what a chance match must overcome.
    sampled = evenly(len(values) - 1, 2000)
    scales = np.quantile(np.nan_to_num(np.abs(values[sampled + 1] - values[sampled])), 0.6, axis=0)
    usable = np.flatnonzero(scales > 0)
    if not len(usable):
        return none
    coarseness = np.minimum(last_digit(values[sampled][:, usable]) / scales[usable], 1).mean(axis=0)
    finest = usable[np.argsort(coarseness, kind="stable")][:WEIGHED_COLUMNS]

    searched = finest[:SEARCHED_COLUMNS]
    points, firsts = np.unique(np.nan_to_num(values[:, searched] / scales[searched]), axis=0, return_index=True)
    _, nearest = KDTree(points).query(points, k=NEIGHBOURS + 1, eps=1, distance_upper_bound=1)
    one, rank = np.nonzero(nearest[:, 1:] < len(points))
    pairs = np.sort(np.c_[firsts[one], firsts[nearest[one, rank + 1]]], axis=1)
    for column in finest:  # nearly all fall at the first
        pairs = pairs[_rounds_alike(values[pairs[:, 0], column], values[pairs[:, 1], column])]
    pairs = np.unique(pairs, axis=0)
    pairs = pairs[_rounds_alike(values[pairs[:, 0]], values[pairs[:, 1]]).all(axis=1)]

    one, other = values[pairs[:, 0]][:, finest], values[pairs[:, 1]][:, finest]
    # Columns that are equal may be so for a reason, as settings are. Only those that rounding changed are evidence.
    bits = np.log2(np.maximum(scales[finest] / np.maximum(last_digit(one), last_digit(other)), 1))
    bits = np.where(np.abs(one - other) > 0, bits, 0).sum(axis=1)
    sure = bits >= 2 * np.log2(len(values)) + SPARE_BITS
    copies: Array = pairs[sure | _of_copied_tools(pairs, bits, tools)]
    return copies


def last_digit(values: Array) -> Array:
    """What each number's last digit is worth: 0.01 for 3.14, and 100 for 1200. For 0, it is 1."""
    size = np.where(np.isfinite(values) & (np.abs(values) > 1e-300), np.abs(values), 1)
    leading = 10 ** np.floor(np.log10(size))
    worth = leading / 10 ** (DIGITS - 1)
    for digits in range(DIGITS - 1, 0, -1):
        unit = leading / 10 ** (digits - 1)
        worth = np.where(np.abs(size - np.round(size / unit) * unit) <= 1e-7 * size, unit, worth)
    digit: Array = worth
    return digit


def _rounds_alike(one: Array, other: Array) -> Array:
    """Digits may also have been cut off, so the coarser number may be out by nearly its last one."""
    both_empty = np.isnan(one) & np.isnan(other)
    alike: Array = np.abs(one - other) < 0.9999 * np.maximum(last_digit(one), last_digit(other))
    return alike | both_empty


def _of_copied_tools(pairs: Array, bits: Array, tools: Array) -> Array:
    _, tool, sizes = np.unique(tools, return_inverse=True, return_counts=True)
    one, other = tool[pairs[:, 0]], tool[pairs[:, 1]]
    likely = (one != other) & (bits >= np.log2(np.maximum(sizes[one], sizes[other])) + SPARE_BITS_IN_A_TOOL)
    couple = np.unique(one * len(sizes) + other, return_inverse=True)[1]
    matches = np.bincount(couple, weights=likely)[couple]
    enough = np.maximum(FEWEST_IN_A_TOOL, np.minimum(sizes[one], sizes[other]) / 2)
    copied: Array = likely & (matches >= enough)
    return copied
