"""Runs the manual's pages as typed: each YAML block is saved under the name in its first comment."""

import re
import shlex
from pathlib import Path

import pytest

from benchmark.cli.main import main

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(yaml|bash|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["studies", "fit-and-predict"])
def test_a_page_works_as_typed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks, scope = BLOCK.findall((ROOT / f"docs/{page}.md").read_text("utf-8")), {}
    assert blocks
    for language, text in blocks:
        if language == "yaml":
            Path(text.split()[1]).write_text(text)
        elif language == "bash":
            assert not any(main(shlex.split(line)[1:]) for line in text.splitlines())
        else:
            exec(text, scope)


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = {page: re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")) for page in pages}
    assert [(page.name, link) for page in pages for link in links[page] if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in pages[1:]} <= set(links[pages[0]])
