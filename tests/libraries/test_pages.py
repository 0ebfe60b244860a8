"""The catalogue's pages and stored results agree with the libraries' TOML files."""

import json
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import asdict

from libraries.observing import ONLY_WHEN_THOROUGH
from pca_conformance.core.canonical import changes_between
from pca_conformance.features import Conventions
from pca_conformance.targets.config import Config
from pca_conformance.targets.libraries import libraries
from pca_conformance.targets.resolving import resolve

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def stored(library):
    return json.loads((DOCS / "catalogue" / f"{library}.json").read_bytes())


def test_pages_are_current(tmp_path):
    command = [sys.executable, "-m", "tools.catalogue", "render", "--into", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    for name in ("catalogue.md", "discrepancies.md"):
        written, committed = ((folder / name).read_text("utf-8") for folder in (tmp_path, DOCS))
        assert committed == written, "Run: tox -e catalogue"


@pytest.mark.parametrize("library", libraries())
def test_stored_results_are_of_the_names_as_declared(library):
    results = stored(library)
    assert list(results) == list(libraries()[library]["targets"])
    for name, result in results.items():
        settings = resolve(name, Config()).settings
        assert result["verdict"] != "failed"
        measured = msgspec.convert(result["conventions"], Conventions)
        assert (
            changes_between(Conventions(), settings.conventions).items() <= asdict(measured).items()
        )
        recorded = {known.entry for known in settings.known}
        assert set(result["entries"]) == recorded - ONLY_WHEN_THOROUGH


def test_digits_tell_a_stable_method_from_one_that_squares_the_condition():
    svd, eig = (stored("reference")[name]["digits"] for name in ("reference", "reference-eig"))
    assert min(svd["graded.condition-1e2"], eig["graded.condition-1e2"]) > 11
    assert svd["graded.condition-1e10"] > 4
    assert eig["graded.condition-1e10"] < 1
