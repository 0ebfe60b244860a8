import subprocess
from pathlib import Path

import pytest

from libraries.observing import assert_floats_survive, outputs_of
from pca_cases.stored import load_case
from pca_conformance import CannotRun, check
from pca_conformance.cli import main

pytestmark = pytest.mark.library(name="node")


def test_floats_cross_bit_for_bit():
    assert_floats_survive("ml-pca")


def test_params_reach_the_constructor():
    outputs = outputs_of("ml-pca", load_case("article.worked").X, params={"scale": True})
    assert outputs["variances"].sum() == pytest.approx(3)


def test_the_package_is_found_in_the_working_directory(monkeypatch, tmp_path):
    found = subprocess.check_output(["node", "-p", "require.resolve('ml-pca/package.json')"])
    (tmp_path / "node_modules").symlink_to(Path(found.decode().strip()).parents[1])
    monkeypatch.delenv("NODE_PATH", raising=False)
    monkeypatch.chdir(tmp_path)
    assert main(["smoke", "ml-pca"]) == 0


def test_without_the_package_the_error_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.delenv("NODE_PATH", raising=False)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CannotRun, match="npm install ml-pca"):
        check("ml-pca")


def test_a_model_that_does_not_survive_saving_fails(monkeypatch, tmp_path):
    script = "require.resolve('ml-pca-4.0.0/package.json')"
    found = subprocess.check_output(["node", "-p", script], text=True)
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/ml-pca").symlink_to(Path(found.strip()).parent)
    monkeypatch.chdir(tmp_path)
    scaled = {"params": {"scale": True}, "conventions": {"standardize": "n-1"}}
    report = check("ml-pca", profile="quick", counterexamples=False, shrink=False, **scaled)
    assert report.target_versions["ml-pca"] == "4.0.0"
    assert report["paths.pickle"].status == "failed"
    (tmp_path / "node_modules/ml-pca").unlink()
    assert (
        check("ml-pca", profile="quick", counterexamples=False, **scaled)["paths.pickle"].status
        == "passed"
    )
