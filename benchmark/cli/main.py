"""Reads the command line. A command's module is imported only when it is chosen, so that help is instant."""

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..errors import BenchError, TrainingFailed, did_you_mean
from .console import spell_for_console

# Each command is a module with `add_arguments(parser)` and `execute(arguments) -> int`.
COMMANDS = {
    "run": ("run", "tune and score methods, and write the leaderboard"),
    "list": ("listing", "list the methods, data sets, splits and metrics"),
    "show": ("show", "say what a name is, with its options and its source"),
    "report": ("report", "write the report of stored runs again, or merge them"),
    "compare": ("compare", "compare methods across data sets, from any table of scores"),
    "reference": ("reference", "show the published leaderboard, pack results into one, or check it"),
    "init": ("init", "write a card for your own table or folder"),
    "check": ("check", "check a card or a plugin"),
    "fit": ("fit", "train one method on all the data, and save the model"),
    "predict": ("predict", "predict new recordings with a saved model"),
    "cache": ("cache", "show the size of the cache, or prune it"),
}
CLOSED_PIPE = 141  # the exit status that a shell gives for SIGPIPE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        flags = [flag for action in self._actions for flag in action.option_strings]
        unknown = message.partition("unrecognized arguments: ")[2].split()
        hint = did_you_mean(unknown[0].partition("=")[0], flags) if unknown else ""
        raise BenchError(f"{self.prog}: {message}.{hint} `{self.prog} --help` shows the usage.")


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status: 0 all done, 1 some job failed, 2 bad usage or bad input."""
    words = list(sys.argv[1:] if argv is None else argv)
    spell_for_console()
    usual = signal.signal(signal.SIGTERM, _terminate)
    try:
        return _dispatch(words)
    except BenchError as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, TrainingFailed) else 2
    except BrokenPipeError:
        return CLOSED_PIPE
    except OSError as error:
        print(f"{error.filename or 'bench'}: {error.strerror or error}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        print("Interrupted. Finished jobs are kept: run the same command to resume.", file=sys.stderr)
        return 128 + (signal.SIGTERM if signal.SIGTERM in interrupt.args else signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, usual)


def _terminate(number: int, frame: object) -> NoReturn:
    """A batch system's SIGTERM ends a run as Ctrl-C does."""
    raise KeyboardInterrupt(number)


def _dispatch(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help", "help"):
        print("usage: bench COMMAND [options]\n\nWhich method works on a tool that it has never seen?\n\ncommands:")
        print("\n".join(f"  {name:11}{summary}" for name, (_, summary) in COMMANDS.items()))
        print("\n`bench COMMAND --help` shows a command's options.")
        return 0
    if words[0] == "--version":
        from importlib.metadata import version

        print("wearbench", version("wearbench"))
        return 0
    if words[0] not in COMMANDS:
        raise BenchError(f'Unknown command "{words[0]}".{did_you_mean(words[0], COMMANDS)} `bench --help` shows all.')
    module, summary = COMMANDS[words[0]]
    command = importlib.import_module(f".{module}", __package__)
    parser = _Parser(prog=f"bench {words[0]}", description=f"{summary.capitalize()}.", allow_abbrev=False)
    command.add_arguments(parser)
    return int(command.execute(parser.parse_args(words[1:])))
