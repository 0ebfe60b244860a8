"""The examples in the docs run, their links resolve, and generated pages match their source."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from pca_cases.families import FAMILIES
from pca_cases.spectra import SPECTRA
from pca_conformance.core.facts import NUMBERS, flags, words
from pca_conformance.targets.settings import TargetSettings
from running import ROOT, environment
from tools.generate_docs import pages

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
# Its reproducers need their libraries, whose own tests run them.
RUN = [page for page in PAGES if page.name != "discrepancies.md"]


def examples(page):
    """Fenced blocks as (language, file to write or None, text), but for those marked not run."""
    tokens = MarkdownIt().parse(page.read_text())
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "fence" and not (before and "<!-- not run -->" in before.content):
            language, _, file = token.info.partition(" file=")
            yield language, file or None, token.content


def commands(language, text):
    if language == "python":
        yield [sys.executable, "-c", text], 0
    for line in text.splitlines() if language == "console" else ():
        if line.startswith("$ "):
            yield ["bash", "-c", line[2:]], int("# exits 1" in line)


@pytest.mark.parametrize(
    "page",
    [page for page in RUN if any(kind in ("python", "console") for kind, *_ in examples(page))],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path):
    settings = environment(tmp_path)
    settings["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{settings['PATH']}"
    for language, file, text in examples(page):
        if file:
            (tmp_path / file).write_text(text)
            continue
        for command, status in commands(language, text):
            done = subprocess.run(
                command, cwd=tmp_path, env=settings, capture_output=True, text=True
            )
            assert done.returncode == status, (command, done.stdout[-2000:], done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    links = re.findall(r'(?:href|src)="([^"#:]+)[#"]', MarkdownIt().render(page.read_text()))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_ci_recipes_are_yaml_with_a_gate():
    recipes = [text for kind, _, text in examples(ROOT / "docs/ci.md") if kind == "yaml"]
    assert len(recipes) == 2
    assert all("pca-conformance check" in str(yaml.safe_load(text)) for text in recipes)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("configuration.md", [*TargetSettings.__struct_fields__]),
        ("configuration.md", [*flags(), *NUMBERS, *words()]),
        ("strategies.md", [*FAMILIES, *SPECTRA]),
    ],
)
def test_every_name_is_documented(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


def test_generated_pages_are_current():
    stale = [path.name for path, text in pages().items() if path.read_text() != text]
    assert not stale, "run: python -m tools.generate_docs"
