"""Sentences on when to change a tool, and what that saves."""

from collections.abc import Iterator

import numpy as np

from ...data.wording import counted, quantity
from ...records import FIXED
from ...scoring.decisions import Replay
from ...scoring.intervals import Estimate
from ...scoring.lives import shortfalls
from ...scoring.standings import Standings
from . import words
from .verdicts import senses

SAME = 0.005  # a saving that rounds to 0%


def saving_sentences(standings: Standings) -> Iterator[str]:
    replay = standings.replay
    table = standings.table
    if replay is None:
        return
    tried = [method for method in standings.fair if method in replay.changes and method != table.constant]
    if not tried:
        return
    best, saving = replay.saving_of_best(tried, FIXED)
    named = words.method_label(table, best)
    fixed = "changing them at the best fixed interval"
    if saving.value >= SAME:
        claim = f"Changing tools when {named} says so would have cost {_more_or_less(saving.value)} than {fixed}"
    else:
        subject = f"even the best method, {named}," if len(tried) > 1 else named
        gap = f"{_more_or_less(saving.value)} than" if saving.value <= -SAME else "the same as"
        claim = f"There is no saving: changing tools when {subject} says so would have cost {gap} {fixed}"
    yield f"{claim}. {_certainty(saving, len(tried))}"
    yield (
        f"{best} {_usage(replay, best)}; the fixed interval {_usage(replay, FIXED)}. A late change is counted as "
        f"{replay.late_cost:g} tools."
    )
    sensing = [method for method in tried if senses(table.entries[method])]
    if sensing and not table.is_joined:  # a published clock is not replayed, so the cheapest other way is not known
        yield _sensors(standings, replay, sensing)


def _sensors(standings: Standings, replay: Replay, sensing: list[str]) -> str:
    """Sensors are credited only with what they gain over the cheapest way without them."""
    clock = standings.table.clock if standings.table.clock in standings.fair else None
    hurdle = next(method for method in replay.changes if method in (FIXED, clock))
    best, saving = replay.saving_of_best(sensing, hurdle)
    answer = "Yes." if saving.low > 0 else "Not clearly."
    if saving.value < SAME:
        answer = "No."
    rival = "the fixed interval" if hurdle == FIXED else hurdle
    gap = f"{_more_or_less(saving.value)} than" if abs(saving.value) >= SAME else "the same as"
    return (
        f"Do the sensors pay? {answer} With them, {words.method_label(standings.table, best)} cost {gap} {rival}, the "
        f"cheapest way without them{_limits(saving)}."
    )


def _more_or_less(saving: float) -> str:
    return f"{words.percent(abs(saving))} {'less' if saving > 0 else 'more'}"


def _limits(saving: Estimate, remark: str = "") -> str:
    if np.isnan(saving.low):
        return ""
    return f" (95% interval: from {_more_or_less(saving.low)} to {_more_or_less(saving.high)}{remark})"


def _certainty(saving: Estimate, tried: int) -> str:
    if np.isnan(saving.low):
        return "There are too few tools to say whether that is more than luck."
    limits = _limits(saving, f", allowing for having picked the best of {tried}" if tried > 1 else "")
    if saving.low > 0:
        return f"That is a clear saving{limits}."
    if saving.high < 0:
        return f"That is a clear loss{limits}."
    return f"The difference is within chance{limits}."


def _usage(replay: Replay, method: str) -> str:
    changes = replay.changes[method]
    late = f"{words.mean_count(changes.late_changes)} of {counted(changes.tools, 'tool')}"
    return f"used {words.percent(changes.life_used)} of the tools' life and was late on {late}"


def end_of_life_sentences(standings: Standings) -> Iterator[str]:
    """What the leader's RMSE can hide."""
    table = standings.table
    misses = standings.limit_misses
    short = shortfalls(table)
    cheapest = [method for method in standings.replay.changes if method in standings.fair] if standings.replay else []
    for method in dict.fromkeys([*standings.fair[:1], *cheapest[:1]]):
        if method in misses and misses[method].never_reached and table.data.limit is not None:
            yield (
                f"{method} never reached the limit of {quantity(table.data.limit, table.data.unit)} on "
                f"{words.mean_count(misses[method].never_reached)} of the {counted(misses[method].passed, 'tool')} "
                "that passed it. Waiting for it to show the limit would have left those in too long."
            )
    if standings.fair and standings.fair[0] in short:
        leader = standings.fair[0]
        yield (
            f"{counted(table.record.censored_tools, 'tool')} had not reached the end when last seen (censored). There, "
            f"{words.percent(short[leader])} of the predictions of {leader} fell short of the life that was seen."
        )
