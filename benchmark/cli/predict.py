"""`bench predict`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import BenchError
from .arguments import add_machine, add_plugins, machine
from .fit import describe


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `bench fit` saved")
    parser.add_argument("card", metavar="CARD.yaml", help="the new recordings; their table needs no labels")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE.csv")
    add_plugins(parser)
    add_machine(parser)


def execute(arguments: Namespace) -> int:
    from ..report.spreadsheet import write_csv
    from ..serving.saved import load

    out: Path = arguments.out
    if out.is_file() and out.stat().st_size and not out.read_bytes().startswith(b"recording,tool,order,y_pred"):
        raise BenchError(f"{out} exists, and does not hold predictions. Choose another --out.")
    model = load(arguments.model, plugins=arguments.plugins)
    predictions = model.predict(arguments.card, **machine(arguments))
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(predictions, out)
    print(describe(model.card), *predictions.attrs["notes"], sep="\n")
    if flagged := (predictions["outside_range"] != "").sum():
        print(f"{flagged} recordings have a setting or a clock outside the trained range: see outside_range.")
    print(f"{len(predictions)} predictions: {out}")
    return 0
