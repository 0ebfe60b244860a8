"""The built-in names and the discrepancies, as the libraries' TOML files record them."""

import subprocess
import sys

import pytest

from libraries.observing import ONLY_WHEN_THOROUGH
from pca_conformance import check
from pca_conformance.targets.libraries import built_in_targets, discrepancies, libraries

# Each reads its program from the last argument and exits nonzero on a failed assertion.
INTERPRETERS = {
    "python": [sys.executable, "-c"],
    "octave": ["octave-cli", "--norc", "--quiet", "--eval"],
    "r": ["Rscript", "--vanilla", "-e"],
    "javascript": ["node", "-e"],
}
TEXTS = {"id", "title", "kind", "versions", "seen", "right", "cause", "workaround", "reproducer"}


def each(part, label):
    return [
        pytest.param(item, id=label(item), marks=pytest.mark.library(name=library))
        for library, file in libraries().items()
        for item in file.get(part, [])
        # Those of earlier versions are run in test_old_sklearn.py.
        if isinstance(item, str) or "requires" not in item
    ]


@pytest.mark.parametrize("entry", each("discrepancies", lambda entry: entry["id"]))
def test_reproducer_shows_the_discrepancy(entry, tmp_path):
    command = [*INTERPRETERS[entry["language"]], entry["reproducer"]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.strip()


@pytest.mark.parametrize("name", each("targets", str))
def test_built_in_name_shows_its_recorded_deviations_and_no_others(name):
    (file,) = [file for file in libraries().values() if name in file["targets"]]
    report = check(name, profile=file.get("profile", "standard"), counterexamples=False)
    assert report.ok, report
    recorded = {known.entry for known in report.known} - ONLY_WHEN_THOROUGH
    assert {known.entry for known in report.known if known.state == "seen"} == recorded


@pytest.mark.parametrize("entry", discrepancies(), ids=lambda entry: entry["id"])
def test_entry_is_complete(entry):
    assert entry.keys() - {"report", "deviations", "requires"} == TEXTS | {"documented", "language"}
    assert all(entry[key].strip() for key in TEXTS)
    assert entry["kind"] in ("fault", "convention", "limit")
    assert isinstance(entry["documented"], bool)
    assert entry["language"] in INTERPRETERS
    assert "pca_conformance" not in entry["reproducer"]
    for cover in entry.get("deviations", []):
        assert cover.keys() >= {"targets", "checks", "when"}
        assert cover["checks"]
        assert set(cover["targets"]) <= built_in_targets().keys()


def test_ids_and_names_are_unique():
    ids = [entry["id"] for entry in discrepancies()]
    assert len(set(ids)) == len(ids)
    assert sum(len(file["targets"]) for file in libraries().values()) == len(built_in_targets())
