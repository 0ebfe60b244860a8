"""Earlier releases of scikit-learn, each in an environment of its own."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from libraries.observing import assert_as_printed, outputs_of
from pca_cases.stored import load_case
from pca_conformance import check, compare
from pca_conformance.targets.libraries import discrepancies
from running import checked, cli

pytestmark = pytest.mark.library(name="old-sklearn")

CLASS = "sklearn.decomposition:PCA"
W = load_case("article.worked").X


def test_0_18_gives_the_figures_of_the_article():
    outputs = outputs_of(CLASS, W, python=python_with("0.18"))
    assert_as_printed(outputs["components"], "article.worked", "sklearn_components", 8)
    assert_as_printed(outputs["scores"], "article.centring", "sklearn_scores", 7)
    assert_as_printed(outputs["variances"], "article.divisor", "sklearn_variances", 8)
    whitened = outputs_of(CLASS, W, whiten=True, python=python_with("0.18"))
    assert_as_printed(whitened["scores"], "article.whitening", "sklearn_whitened_scores", 8)


def test_0_18_is_diagnosed_with_divisor_n():
    python = python_with("0.18")
    report = check(CLASS, python=python, profile="quick", counterexamples=False, shrink=False)
    assert report.target_versions["sklearn"] == "0.18.2"
    assert report.target_versions["python"].startswith("3.6")
    assert max(report.findings, key=lambda finding: finding.problems).cause == "divisor-n"


def upgrade(data=None):
    comparison = compare(f"sklearn@{python_with('1.4')}", "sklearn", data=data)
    assert comparison.sides[0].versions["sklearn"] == "1.4.2"
    return comparison


def test_upgrading_from_1_4_changes_signs():
    comparison = upgrade(-W)
    assert comparison.ok
    assert {each.kind for each in comparison.differences if each.differs} - {"rounding"} == {"sign"}


def test_upgrading_from_1_4_brings_the_offset_fault():
    old, new = upgrade(np.c_[np.arange(20), np.arange(20) % 2] + 1e9).sides
    assert old.fault is None
    assert new.fault.check == "variance.values"


def python_with(version):
    return str(Path(os.environ["SKLEARN_VERSIONS"], version, "bin", "python"))


@pytest.mark.parametrize("version", ["1.4", "1.5", "1.6", "1.7", "1.8"])
@pytest.mark.parametrize("name", ["sklearn", "sklearn-incremental"])
def test_every_minor_version_has_only_recorded_deviations(name, version):
    report = check(name, python=python_with(version), counterexamples=False, shrink=False)
    assert report.target_versions["sklearn"].startswith(version)
    assert report.verdict == "known deviations", report


@pytest.mark.parametrize("entry", [each for each in discrepancies() if "requires" in each])
def test_reproducer_of_an_earlier_version(entry):
    statuses = [
        subprocess.run([python_with(version), "-c", entry["reproducer"]]).returncode
        for version in ("1.4", "1.5", "1.6")
    ]
    assert statuses == [0, 0, 1]


def test_adopting_1_4_and_checking_the_newest_names_the_signs_and_the_digits(tmp_path):
    adopt = ["init", CLASS, "--name", "pca", "--param", "random_state=0", "--known"]
    assert cli(tmp_path, *adopt, "--python", python_with("1.4")).returncode == 0
    assert cli(tmp_path, "check", "pca").returncode == 0
    done, report = checked(tmp_path, "pca", "--python", sys.executable, profile="standard")
    assert done.returncode == 1
    causes = {each["cause"] for each in report["findings"]}
    assert {"signs-by-largest-loading", "lost-grade", "covariance-before-centring"} <= causes
