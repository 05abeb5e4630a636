"""Counts and lists inside sentences."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 tool, or 1,200 tools."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[object], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(map(str, names))
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit:,} more" if len(listed) > limit else "")


def quantity(value: float, unit: str) -> str:
    """A number with its unit, if it has one: 0.3 mm."""
    return f"{value:.4g} {unit}".strip() if abs(value) < 1000 else f"{value:,.0f} {unit}".strip()
