"""What a model must be given with each recording. Its card states this under "needs"."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import BenchError


@dataclass(frozen=True, kw_only=True)
class Turning:
    """The speed or one of the orders, for features that follow the rotation."""

    column: str  # the name under which it is given
    always: float | None  # its value, if that never changed in training


@dataclass(frozen=True, kw_only=True)
class Needs:
    """Channels, features and settings are each in the order in which the model takes them."""

    channels: tuple[str, ...] = ()  # that it predicts from
    steady_from: tuple[str, ...] = ()  # that find the steady cut; none where the whole recording is used
    features: tuple[str, ...] = ()  # ready-made
    settings: tuple[str, ...] = ()
    order: bool = False  # recordings must come in the order of their tool's life
    clock: bool = False
    history: bool = False  # the tool's recordings since it was new
    speed: Turning | None = None
    orders: Mapping[str, Turning] = field(default_factory=dict)

    @classmethod
    def from_card(cls, stated: Mapping[str, Any]) -> Needs:
        names = {key: tuple(stated.get(key, ())) for key in ("channels", "steady_from", "features", "settings")}
        return cls(
            **names,
            order=stated["order"],
            clock=stated["clock"],
            history=stated["history"],
            speed=Turning(**stated["speed"]) if stated.get("speed") else None,
            orders={name: Turning(**order) for name, order in stated.get("orders", {}).items()},
        )

    def require_channels(self, given: Collection[str]) -> None:
        require("channel", self.channels, given)
        require("channel", self.steady_from, given, " to find the steady cut")


def require(noun: str, needed: Iterable[str], given: Collection[Any], purpose: str = "", remedy: str = "") -> None:
    for name in needed:
        if name not in given:
            has = ", ".join(list(map(str, given))[:20]) or "none"
            lack = f'The model needs the {noun} "{name}"{purpose}, which the new recordings lack. They have: {has}.'
            raise BenchError(f"{lack} {remedy}".strip())
