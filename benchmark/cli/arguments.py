"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any


def add_plugins(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--plugin", dest="plugins", nargs="+", action="extend", type=Path, metavar="FILE.py", help="plugin files"
    )


def add_machine(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: all cores)")
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help="where public data is (default: BENCH_DATA)")
    add_cache(parser)


def machine(arguments: Namespace) -> dict[str, Any]:
    """What `add_machine` read, as settings of a study."""
    return {name: getattr(arguments, name) for name in ("jobs", "data_dir", "cache_dir")}


def add_cache(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cache-dir", type=Path, metavar="DIR", help="default: BENCH_CACHE, or the user's cache folder"
    )


def add_training(parser: ArgumentParser) -> None:
    parser.add_argument("--trials", type=int, metavar="N", help="tuning trials (default: 20, and 0 for networks)")
    parser.add_argument("--budget", metavar="quick|standard|paper", help="size of networks (default: standard)")
    parser.add_argument("--device", metavar="auto|cpu|cuda|mps", help="where networks train (default: auto)")
