"""Drafts a card's `columns`, and what its labels mean."""

from __future__ import annotations

from ...formats.tables import FileTable
from ...wording import some
from ..card import PLACEHOLDER
from .guesses import Roles, guess_tool, possible_settings
from .lines import Draft, Told


def draft_columns(draft: Draft, table: FileTable, roles: Roles, told: Told, *, has_signals: bool) -> None:
    draft.add("columns", None, f"the table has: {some(filter(None, table.names), 40)}")
    _tool(draft, table, roles, told)
    _order(draft, roles)
    _settings(draft, roles["settings"], possible_settings(table, roles, told.features))
    _labels(draft, roles)
    if told.features:
        draft.add("  features", list(told.features))
    elif not has_signals:
        draft.ask("  # features", [PLACEHOLDER], "name the columns that sensors gave, or patterns like '*_RMS'")
    if roles["wear"] or not (roles["label"] or roles["rul"]):
        _wear_meaning(draft, told)


def _tool(draft: Draft, table: FileTable, roles: Roles, told: Told) -> None:
    guess = guess_tool(table, roles, told.features)
    if guess.column:
        draft.add("  tool", guess.column, "guess: the physical tool or bearing, which splits hold out")
        return
    candidates = [f"{name} ({table.text(name).nunique():,} values)" for name in guess.candidates]
    if roles["label"] and not roles["wear"]:
        candidates.insert(0, f"{roles['label'][0]} (if each class has one bearing or tool)")
    task = "name the column that tells the physical tools or bearings apart; null if there is only one"
    draft.ask("  tool", PLACEHOLDER, f"{task}. Candidates: {', '.join(candidates)}" if candidates else task)


def _order(draft: Draft, roles: Roles) -> None:
    if order := [*roles["order"], *roles["date"]]:
        draft.add("  order", order[0], "guess: a recording's place in its tool's life")
    else:
        draft.add("  # order", "row", "if each tool's rows are in the order of its life; or name a column")
    if roles["clock"]:
        draft.add("  # clock", roles["clock"][0], "guess: use it if it is the tool's cutting time so far")


def _settings(draft: Draft, named: list[str], others: list[str]) -> None:
    meaning = "what is set before a cut, such as feed, speed or material"
    if named:
        draft.add("  settings", named, f"guess. Others may be: {', '.join(others)}" if others else f"guess: {meaning}")
    else:
        draft.add("  # settings", others or [PLACEHOLDER], meaning)


def _labels(draft: Draft, roles: Roles) -> None:
    wear = roles["wear"]
    if len(wear) > 1:
        draft.add("  wear", wear, "guess: the largest counts")
    elif wear:
        draft.add("  wear", wear[0], "guess")
    if roles["label"]:
        draft.add("  # label" if wear else "  label", roles["label"][0], "guess: the name of the fault")
    if roles["rul"]:
        draft.add("  rul", roles["rul"][0], "guess: the life that is left")
    if roles["failed"]:
        draft.add("  failed", roles["failed"][0], "guess: whether the tool ran to its end")
    if not (wear or roles["label"] or roles["rul"]):
        task = "name the column of wear; or, with label:, that of faults. A card for `bench predict` needs neither"
        draft.ask("  # wear", PLACEHOLDER, task)


def _wear_meaning(draft: Draft, told: Told) -> None:
    if told.unit:
        draft.add("unit", told.unit)
    else:
        draft.ask("unit", None, "give the unit of wear, such as mm or µm")
    draft.add("# states", [PLACEHOLDER], "wear thresholds, for the task `state`")
    draft.add("# limit", PLACEHOLDER, "the wear at which a tool is changed, for the task `rul`")
