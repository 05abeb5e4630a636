"""`bench fit`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from .arguments import add_machine, add_plugins, add_training


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--dataset", required=True, metavar="NAME|CARD.yaml")
    parser.add_argument("--method", required=True, metavar="NAME")
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL", help="the file to save the model in")
    parser.add_argument("--task", metavar="wear|state|fault", help="default: wear where there is one, else fault")
    parser.add_argument("--target", metavar="CONDITION", help="the condition that a transfer method adapts to")
    add_training(parser)
    add_plugins(parser)
    add_machine(parser)


def execute(arguments: Namespace) -> int:
    from ..serving.fitting import fit

    card = fit(**vars(arguments)).card
    print(f"{describe(card)}\nSaved: {arguments.out}")
    return 0


def describe(card: dict[str, Any]) -> str:
    """What a model is, and what to expect of it."""
    data, unseen = card["dataset"], card["unseen_tools"]
    trained = f"{data['recordings']} recordings of {data['tools']} tools of {data['name']}"
    opening = f"{card['method']}, for {card['task']}, trained on {trained}{' (simulated)' * data['simulated']}."
    if "reason" in unseen:
        return f"{opening}\nIt has no score on unseen tools. {unseen['reason']}"
    metric, title = (
        ("rmse", f"RMSE in {data['unit']}".removesuffix(" in ")) if card["task"] == "wear" else ("macro_f1", "Macro-F1")
    )
    scores = ", ".join(f"{method} {figures[metric]:.3g}" for method, figures in unseen["scores"].items())
    where = f" under the condition {card['target']}" if card["target"] else ""
    return f"{opening}\n{title} on unseen tools{where}: {scores}."
