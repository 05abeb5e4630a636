"""Lets a console that is not UTF-8 show all that is printed."""

import codecs
import io
import sys

HANDLER = "wearbench-spelling"
SPELLINGS = {
    "µ": "u",
    "\N{GREEK SMALL LETTER MU}": "u",
    "α": "alpha",
    "²": "2",
    "°": " deg",
    "×": "x",
    "÷": "/",
    "±": "+/-",
    "−": "-",
    "≤": "<=",
    "≥": ">=",
    "→": "->",
    "–": "-",
    "—": "-",
    "─": "-",
    "·": "-",
    "…": "...",
    "’": "'",
    "“": '"',
    "”": '"',
}


def spell_for_console() -> None:
    """From now on, a character that the console lacks is spelt out, or else escaped."""
    codecs.register_error(HANDLER, _spelt)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=HANDLER)


def _spelt(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(SPELLINGS.get(character) or ascii(character)[1:-1] for character in lacking), error.end
