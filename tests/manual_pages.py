"""Follows a page of the manual as a reader would, in the current folder."""

import re
import shlex
from pathlib import Path

from benchmark.cli.main import main

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(yaml|bash|sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\S+\.(?:yaml|py))\n")


def blocks_of(page):
    """The language and the text of each block that a reader types."""
    blocks = BLOCK.findall((ROOT / f"docs/{page}.md").read_text("utf-8"))
    assert blocks
    return blocks


def follow(blocks):
    """A block that starts with a file's name is saved under it. Other Python is run, and each command must succeed."""
    scope = {}
    for language, text in blocks:
        if name := FILE_NAME.match(text):
            Path(name[1]).write_text(text, "utf-8")
        elif language == "python":
            exec(text, scope)
        else:
            for line in text.splitlines():
                assert main(shlex.split(line, comments=True)[1:]) == 0, line
