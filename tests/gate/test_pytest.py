"""The pytest integration, the public assertions and the public strategies."""

import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import find, given, settings

from pca_cases.families import FAMILIES
from pca_cases.recipes import Recipe
from pca_cases.spectra import SPECTRA
from pca_cases.strategies import literal_matrices, matrices, recipes
from pca_conformance.checks import CHECKS
from pca_conformance.testing import (
    assert_fitted,
    assert_orthonormal,
    assert_same_components,
    assert_scores,
    assert_variances,
    assert_white,
)
from pca_reference import PCA
from running import FUNCTION, environment
from zoo import SOUND

REPEATABLE = settings(max_examples=150, deadline=None, derandomize=True, database=None)


def run_pytest(folder, source, options, *arguments):
    (folder / "mine.py").write_text(source + "\nopen('loads', 'a').write('.')\n")
    (folder / "test_pca.py").write_text(
        "from pca_conformance.pytest_plugin import conformance_tests\n"
        f"test_pca = conformance_tests('mine.py:right', profile='quick', {options})\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-rfx", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment(folder), capture_output=True, text=True
    )
    counts = re.findall(r"(\d+) (\w+)", done.stdout.splitlines()[-1])
    return done.stdout, {word: int(count) for count, word in counts}


def test_one_test_a_check_from_one_run_even_under_xdist(tmp_path):
    _, counts = run_pytest(tmp_path, FUNCTION, "", "-n", "2")
    assert counts["passed"] > 10
    assert counts["passed"] + counts["skipped"] == len(CHECKS)
    assert (tmp_path / "loads").read_text() == "."


def test_failure_known_deviation_and_stale_one(tmp_path):
    wrong = FUNCTION.replace("(len(X) - 1)", "len(X)").replace(
        '"variances"', '"explained_variance_"'
    )
    known = "known=[{'check': 'variance.values', 'when': 'always', 'reason': 'divides by n'}]"
    text, counts = run_pytest(tmp_path, wrong, "", "-k", "variance.values")
    assert counts["failed"] == 1
    assert "test_pca[variance.values]" in text
    assert "Likely cause: sums of squares are divided by n" in text
    assert run_pytest(tmp_path, wrong, known, "-k", "variance.values")[1]["xfailed"] == 1
    text, counts = run_pytest(tmp_path, FUNCTION, known, "-k", "variance.values")
    assert counts["failed"] == 1
    assert "XPASS(strict)" in text


def test_collection_runs_nothing_and_a_broken_target_fails_all(tmp_path):
    run_pytest(tmp_path, FUNCTION, "", "--collect-only")
    assert not (tmp_path / "loads").exists()
    assert run_pytest(tmp_path, "import no_such", "")[1]["failed"] == len(CHECKS)


@REPEATABLE
@given(matrices() | literal_matrices())
def test_assertions_accept_right_answers(X):
    ours = PCA(whiten=True).fit(X)
    other = SOUND["RotatedTies"]().fit(X)
    assert_orthonormal(ours.components_)
    assert_orthonormal(other.components_, X)
    assert_same_components(ours.components_, -other.components_, X)
    assert_white(ours.transform(X), X)
    assert_variances(other.explained_variance_, X)
    assert_scores(-other.transform(X), X)
    assert_fitted(ours, X)


def test_assertions_refuse_wrong_answers():
    X = Recipe(20, 4).build()
    model = PCA(whiten=True).fit(X)
    V, Z = model.components_, model.transform(X)
    turned = V.copy()
    turned[:2] += 1e-9 * np.array([V[1], -V[0]])
    for wrong in (
        lambda: assert_orthonormal(V * (1 + 1e-9)),
        lambda: assert_orthonormal(V * np.nan),
        lambda: assert_same_components(turned, V, X),
        lambda: assert_same_components(V, V[::-1], X),
        lambda: assert_same_components(V[:2], V, X),
        lambda: assert_white(Z, X, ddof=0),
        lambda: assert_white(Z * np.nan, X),
        lambda: assert_variances(model.explained_variance_, X, ddof=0),
        lambda: assert_variances([], X),
        lambda: assert_scores(Z, X),
        lambda: assert_scores(Z[::-1], X, whiten=True),
        lambda: assert_fitted(model, X + 1e-6),
        lambda: assert_fitted(model, X, divisor="n"),
        lambda: assert_fitted(PCA(), X),
    ):
        with pytest.raises(AssertionError):
            wrong()


@pytest.mark.parametrize("family", ["rotated", "axis_aligned", "block", "contrast"])
@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.parametrize("shape", [(30, 6), (5, 9), (7, 7)])
def test_family_has_the_named_spectrum(family, spectrum, shape):
    n, p = shape
    deviations = SPECTRA[spectrum](min(n - 1, p), np.random.default_rng([0, n, p]))
    X = Recipe(n, p, family, spectrum, offset=3.0).build()
    found = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) / np.sqrt(n - 1)
    np.testing.assert_allclose(found[: len(deviations)], deviations, atol=1e-13)


@pytest.mark.parametrize("family", FAMILIES)
def test_family_builds_every_small_shape(family):
    for n, p in [(2, 1), (2, 2), (3, 1), (2, 5), (4, 3)]:
        X = Recipe(n, p, family).build()
        assert X.shape == (n, p)
        assert np.isfinite(X).all()


def test_strategies_keep_to_their_limits_and_shrink():
    limited = matrices(shapes=["wide"], dtypes=["float32"], layouts=["F"])
    X = find(limited, lambda X: True, settings=REPEATABLE)
    assert (X.shape, X.dtype, X.flags.f_contiguous) == ((3, 4), np.float32, True)
    with pytest.raises(ValueError, match="separated"):
        recipes(spectra=["seperated"])


def test_selected_checks_fail_when_there_is_no_answer_to_judge(tmp_path):
    raising = FUNCTION.replace("mean = X.mean(axis=0)", "mean = X.mean(axis=2)")
    text, counts = run_pytest(tmp_path, raising, "", "-k", "variance.values or components.res")
    assert counts["failed"] == 2
    assert "AxisError" in text
