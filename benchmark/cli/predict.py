"""`bench predict`: on a card, on one recording, or on a stream of JSON lines."""

from __future__ import annotations

import contextlib
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import BenchError, did_you_mean
from .arguments import add_machine, add_plugins, machine

if TYPE_CHECKING:
    from ..serving.saved import SavedModel

CARD_SUFFIXES = (".yaml", ".yml")
SHOWN_REASONS = 5

# The flags that each way of predicting has no use for.
NOT_FOR_A_CARD = ("tool", "clock", "set", "wear")
NOT_FOR_A_RECORDING = ("inspections",)
NOT_FOR_A_STREAM = (*NOT_FOR_A_CARD, *NOT_FOR_A_RECORDING, "new_tool", "out")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `bench fit` saved")
    parser.add_argument("data", nargs="?", metavar="CARD.yaml|RECORDING", help="a card needs no labels")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="a card needs one")
    parser.add_argument("--state", type=Path, metavar="FILE", help="keeps each tool's history and inspections")
    parser.add_argument("--new-tool", action="store_true", help="each tool is new at the first recording given")
    parser.add_argument("--inspections", action="store_true", help="a card's measured wear corrects later predictions")
    parser.add_argument("--stream", action="store_true", help="read one JSON object a line, and write one for each")
    one = parser.add_argument_group("one recording")
    one.add_argument("--tool", metavar="NAME")
    one.add_argument("--clock", metavar="T", help="the cutting time so far, or else the cut's number or date")
    one.add_argument("--set", nargs="+", action="extend", metavar="NAME=VALUE", help="settings, such as feed=0.2")
    one.add_argument("--wear", type=float, metavar="W", help="measured after this recording")
    add_plugins(parser)
    add_machine(parser)


def execute(arguments: Namespace) -> int:
    """The exit status is 1 if any prediction was withheld."""
    from ..serving.output import check_output
    from ..serving.saved import load

    if arguments.stream:
        predict = _stream
    elif _is_card(arguments):
        predict = _card
    else:
        predict = _recording
    _check_usage(arguments)
    if arguments.out:
        check_output(arguments.out)
    with load(arguments.model, plugins=arguments.plugins, state=arguments.state) as model:
        statuses = predict(model, arguments)
    return 1 if statuses["withheld"] else 0


def _is_card(arguments: Namespace) -> bool:
    """A data set's name counts as one, and so does a card with options."""
    data = arguments.data
    if data is None:
        return False
    if any(data.lower().endswith(suffix) or f"{suffix}:" in data.lower() for suffix in CARD_SUFFIXES):
        return True
    return arguments.tool is None and not Path(data).is_file()


def _check_usage(arguments: Namespace) -> None:
    if arguments.stream:
        if arguments.data is not None:
            raise BenchError(f"--stream reads its recordings from standard input. Leave out {arguments.data}.")
        _refuse(arguments, NOT_FOR_A_STREAM, "--stream, whose lines give that and get their answers")
    elif _is_card(arguments):
        _refuse(arguments, NOT_FOR_A_CARD, "a card, whose table gives that")
        if arguments.out is None:
            raise BenchError("A card's predictions need a file: give --out FILE.csv.")
    elif arguments.tool is None:
        raise BenchError("Give a card, or one recording with --tool NAME, or --stream.")
    else:
        _refuse(arguments, NOT_FOR_A_RECORDING, "one recording: give its wear with --wear")
    if arguments.out and arguments.state and arguments.out.resolve() == arguments.state.resolve():
        raise BenchError("--out and --state name the same file. Give each its own.")


def _refuse(arguments: Namespace, flags: Iterable[str], way: str) -> None:
    for flag in flags:
        value = getattr(arguments, flag)
        if value is not None and value is not False:
            raise BenchError(f"--{flag.replace('_', '-')} does not go with {way}.")


def _card(model: SavedModel, arguments: Namespace) -> Counter[str]:
    from ..serving.output import write_predictions
    from ..serving.wording import describe_model

    terms = {"inspections": arguments.inspections, "new_tool": arguments.new_tool}
    table = model.predict_table(arguments.data, **terms, **machine(arguments))
    write_predictions(table.rows, arguments.out)
    print(describe_model(model.card), *table.notes, sep="\n")
    statuses = Counter(row["status"] for row in table.rows)
    for status in ("withheld", "doubtful"):
        if statuses[status]:
            print(f"{statuses[status]} {status}:")
            _print_reasons([row for row in table.rows if row["status"] == status])
    print(f"{len(table.rows) - statuses['withheld']} predictions: {arguments.out}")
    return statuses


def _print_reasons(rows: list[dict[str, Any]]) -> None:
    for row in rows[:SHOWN_REASONS]:
        print(f"  {row['recording']}: {row['reason']}")
    if len(rows) > SHOWN_REASONS:
        print("  The column `reason` has the rest.")


def _recording(model: SavedModel, arguments: Namespace) -> Counter[str]:
    from ..serving import given
    from ..serving.output import write_predictions
    from ..serving.wording import describe_answer

    settings = _settings(arguments.set or (), model.card)
    terms = {name: getattr(arguments, name) for name in ("tool", "clock", "wear", "new_tool")}
    answer = model.predict_one(arguments.data, settings=settings, **terms)
    print(describe_answer(arguments.tool, answer, model.card))
    if arguments.wear is not None and arguments.state is None:
        print("The wear corrects later recordings only if it is kept: give --state FILE.", file=sys.stderr)
    if arguments.out:
        order = None if model.card["own_clock"] else given.clock(arguments.clock, model.card)[0]
        name = Path(arguments.data or "").stem
        write_predictions([{"recording": name, "tool": arguments.tool, "order": order, **answer}], arguments.out)
    return Counter([answer["status"]])


def _settings(pairs: Iterable[str], card: Mapping[str, Any]) -> dict[str, str]:
    settings = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise BenchError(f'--set "{pair}" has no value. Write it as feed=0.2.')
        if name not in card["ranges"] and (hint := did_you_mean(name, card["ranges"].keys() - {"clock"})):
            print(f'Training had no setting "{name}".{hint}', file=sys.stderr)
        settings[name] = value
    return settings


def _stream(model: SavedModel, arguments: Namespace) -> Counter[str]:
    from ..serving.stream import as_line, replies

    statuses: Counter[str] = Counter()
    out = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):  # what a plugin prints must not pass for a reply
        for reply in replies(model, sys.stdin.buffer):
            statuses[reply.get("status", "error")] += 1
            print(as_line(reply), file=out, flush=True)
    return statuses
