"""The lines of a card as it is drafted."""

from dataclasses import dataclass, field
from typing import Any

import yaml


@dataclass(frozen=True)
class Told:
    """What the user said on the command line, most of which is never guessed."""

    unit: str | None = None
    rate: float | None = None
    features: tuple[str, ...] = ()
    sheet: str | None = None


@dataclass(frozen=True)
class Draft:
    """The lines of a card, and what is left for the user to do."""

    lines: list[str] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)

    def add(self, key: str, value: Any, comment: str = "") -> None:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        as_list = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**9)
        line = f"{key}:" if value is None else f"{key}: {as_list.strip()[1:-1]}"
        self.lines.append(f"{line:<34} # {_one_line(comment)}" if comment else line)

    def ask(self, key: str, value: Any, task: str) -> None:
        self.add(key, value, f"to do: {task}")
        self.tasks.append(f"{key.strip(' #')}: {_one_line(task)}")


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
