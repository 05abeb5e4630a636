"""Runs the manual's pages as typed: each YAML block is saved under the name in its first comment."""

import re
import shlex
from argparse import ArgumentParser
from pathlib import Path

import pytest

import benchmark
from benchmark import registry
from benchmark.cli import run
from benchmark.cli.main import main
from benchmark.engine.planning.choices import MethodChoice
from benchmark.engine.planning.folds import SplitChoice
from benchmark.options import parse
from benchmark.plugins import load_installed
from benchmark.study import Study

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(yaml|bash|sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EARLIER_RUNS = {"outputs": {"results/local": "linear", "monday": "linear", "tuesday": "knn"}}  # that a page speaks of


@pytest.mark.parametrize(
    "page",
    [
        "studies",
        "python",
        "fit-and-predict",
        "outputs",
        "long-studies",
        pytest.param("methods", marks=pytest.mark.slow),
    ],
)
def test_a_page_works_as_typed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))  # one page empties it
    for folder, method in EARLIER_RUNS.get(page, {}).items():
        benchmark.run(methods=method, splits="tool:test=T1", trials=0, jobs=1, out=folder)
    blocks, scope = BLOCK.findall((ROOT / f"docs/{page}.md").read_text("utf-8")), {}
    assert blocks
    for language, text in blocks:
        if language == "yaml":
            Path(text.split()[1]).write_text(text)
        elif language in ("bash", "sh"):
            assert not any(main(shlex.split(line, comments=True)[1:]) for line in text.splitlines())
        else:
            exec(text, scope)


def test_every_study_on_a_command_line_names_what_exists():
    """For the commands that need public data, a cluster or hours. Those that need a page's own files are run."""
    load_installed()
    parser, checked = ArgumentParser(allow_abbrev=False), 0
    run.add_arguments(parser)
    for page in PAGES:
        text = page.read_text("utf-8").replace("\\\n", "")
        for name, value in re.findall(r'^(\w+)="(.*)"$', text, re.MULTILINE):
            text = text.replace(f"${name}", value)
        for line in re.findall(r"^bench run (?!--plugin)(--.*)", text, re.MULTILINE):
            given = vars(parser.parse_args(shlex.split(line, comments=True)))
            study = Study.resolve(**{name: given[name] for name in given.keys() & Study.model_fields.keys()})
            assert all([*map(MethodChoice.of, study.methods), *map(SplitChoice.of, study.splits)])
            assert all(each.endswith(".yaml") or registry.datasets[parse(each).name] for each in study.datasets)
            checked += 1
    assert checked > 10


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links[PAGES[0]])
