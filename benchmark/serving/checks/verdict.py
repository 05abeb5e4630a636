"""How far a prediction can be trusted, and why."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "doubtful", "withheld"]
BY_SEVERITY: tuple[Status, ...] = ("ok", "doubtful", "withheld")


@dataclass(frozen=True)
class Verdict:
    """Verdicts add up: `a + b` has the worse status and both reasons."""

    status: Status = "ok"
    reasons: tuple[str, ...] = ()  # sentences
    sharp_rise: bool = False  # the tool may be broken
    unsound: bool = False  # the sensors may say nothing true of the tool
    lasts: float = 1  # recordings: if the signals stay as they now are for longer, that is taken as their new level

    def __add__(self, other: Verdict) -> Verdict:
        worse, milder = sorted((self, other), key=lambda each: -BY_SEVERITY.index(each.status))
        return Verdict(
            status=worse.status,
            reasons=worse.reasons + milder.reasons,
            sharp_rise=self.sharp_rise or other.sharp_rise,
            unsound=self.unsound or other.unsound,
            lasts=max(self.lasts, other.lasts),
        )

    @property
    def is_ok(self) -> bool:
        return self.status == "ok"

    @property
    def is_withheld(self) -> bool:
        return self.status == "withheld"

    @property
    def reason(self) -> str:
        return " ".join(self.reasons)


def doubtful(reason: str, *, sharp_rise: bool = False, lasts: float = 1) -> Verdict:
    return Verdict("doubtful", (reason,), sharp_rise=sharp_rise, lasts=lasts)


def withheld(reason: str) -> Verdict:
    return Verdict("withheld", (reason,))
