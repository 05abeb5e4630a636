"""`bench list`."""

from argparse import ArgumentParser, Namespace

from ..plugins import load_plugins
from ..registry import REGISTRIES, choose
from .arguments import add_plugins

KINDS = tuple(registry.plural for registry in REGISTRIES)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", metavar="|".join(KINDS), help="default: all")
    add_plugins(parser)


def execute(arguments: Namespace) -> int:
    kinds = choose("list", [arguments.kind], KINDS) if arguments.kind else KINDS
    load_plugins(arguments.plugins)
    for registry in REGISTRIES:
        if registry.plural in kinds:
            width = max(map(len, registry.entries), default=0)
            print(registry.plural)
            for name, entry in sorted(registry.entries.items()):
                mark = " (A plugin, which hides the built-in one.)" if entry.hides else ""
                print(f"  {name:{width}}  {entry.summary}{mark}")
            print()
    print("`bench show NAME` says more.")
    return 0
