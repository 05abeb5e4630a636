"""`bench cache`."""

from argparse import ArgumentParser, Namespace

from ..errors import BenchError
from .arguments import add_cache

DEFAULT_DAYS = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--prune",
        nargs="?",
        type=float,
        const=DEFAULT_DAYS,
        metavar="DAYS",
        help=f"remove what no run has used for this long (default: {DEFAULT_DAYS}); 0 removes all but downloads",
    )
    add_cache(parser)


def execute(arguments: Namespace) -> int:
    from rich.filesize import decimal

    from ..cache import Cache
    from ..engine.caching.upkeep import KINDS, prune, sizes
    from ..study import Study

    cache = Cache(Study.resolve(cache_dir=arguments.cache_dir).cache_dir)
    if arguments.prune is not None:
        if not arguments.prune >= 0:
            raise BenchError(f"--prune takes a number of days, 0 or more, not {arguments.prune:g}.")
        count, freed = prune(cache, arguments.prune)
        print(f"Removed {count} entries ({decimal(freed)}).")
    found = sizes(cache)
    print(f"{cache.root}: {decimal(sum(size for _, size in found.values()))}")
    for kind, (count, size) in found.items():
        print(f"  {kind:7}{count:8}{decimal(size):>11}  {KINDS[kind]}")
    if arguments.prune is None:
        print(f"`bench cache --prune` removes what no run has used for {DEFAULT_DAYS} days.")
    return 0
