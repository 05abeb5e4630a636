"""The manual's pages work as typed, and their links lead somewhere."""

import re
import shlex
from argparse import ArgumentParser

import pytest

import benchmark
from benchmark import registry
from benchmark.cli import run
from benchmark.engine.planning.choices import MethodChoice
from benchmark.engine.planning.folds import SplitChoice
from benchmark.options import parse
from benchmark.plugins import load_installed
from benchmark.study import Study
from tests.manual_pages import ROOT, blocks_of, follow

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
    follow(blocks_of(page))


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


def test_every_link_to_a_section_finds_its_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = [
        (page.name, file, anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8"))
        if anchor not in anchors(page.parent / (file or page.name))
    ]
    assert broken == []
