import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.exact import AXES, MEAN, VARIANCES, matrix, problem
from pca_conformance.core import truth as module
from pca_conformance.core.canonical import truth_of
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.truth import Truth
from pca_conformance.features import Conventions


def assert_is_the_known_pca(truth):
    assert_allclose(truth.mean, MEAN)
    assert_allclose(truth.variances, VARIANCES)
    assert_allclose(np.abs(truth.components @ AXES.T), np.eye(4), atol=1e-10)


def test_known_answer():
    truth = Truth.of(matrix())
    assert_is_the_known_pca(truth)
    assert_allclose([truth.total, truth.largest, truth.spread, truth.distance], [30, 16, 4, 5])
    assert_allclose([truth.discarded(k) for k in range(5)], [30, 14, 5, 1, 0])
    assert_allclose(truth.scores.T @ truth.scores / 15, np.diag(VARIANCES), atol=1e-10)
    assert_allclose(truth.scores @ truth.components + MEAN, matrix(), atol=1e-10)


def test_wide_data_is_padded_with_exact_zeros():
    truth = Truth.of(np.array([[0, 0, 0], [2, 4, 4]]))
    assert truth.most == 2
    assert_allclose(truth.variances, [18, 0, 0])


@pytest.mark.parametrize("k", [1, 4], ids=["through the data", "through the scatter"])
def test_times_covariance(k):
    product = Truth.of(matrix()).times_covariance(AXES[:k])
    assert_allclose(product, VARIANCES[:k, None] * AXES[:k])


@pytest.mark.parametrize("row", [None, 1, 4095, 4096, 8998])
def test_column_is_constant_only_if_no_row_differs(row):
    X = np.c_[np.arange(9000.0), np.ones(9000)]
    if row:
        X[row, 1] = 2
    assert Truth.of(X).has_constant_column == (row is None)


@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_variances_out_of_range_cannot_be_judged(unit):
    with pytest.raises(CannotRun, match=r"^mine\.csv: "):
        truth_of(problem(X=matrix() * unit, origin="mine.csv"), Conventions())


def test_certified_variances_hold_only_for_the_plain_analysis():
    asked = problem(certified_variances=np.array([8.0, 4.0, 2.0, 1.0]))
    assert truth_of(asked, Conventions()).total == 15
    assert_allclose(truth_of(asked, Conventions(standardize="n-1")).total, 4)


@pytest.mark.parametrize(("divisor", "factor"), [("n-1", 1), ("n", 16 / 15)])
def test_standardised_truth_is_of_the_correlation_matrix(divisor, factor):
    truth = truth_of(problem(), Conventions(standardize=divisor))
    assert truth.variants == ("standardised",)
    assert_allclose(truth.variances, factor * np.linalg.eigvalsh(np.corrcoef(matrix().T))[::-1])
    assert_allclose(truth.analysed.rows(MEAN), truth.mean)
    assert not truth.analysed.undefined


def test_standardising_a_constant_column_is_undefined():
    asked = problem(X=np.c_[matrix()[:, :3], np.full(16, 0.1)])
    truth = truth_of(asked, Conventions(standardize="n-1"))
    assert truth.analysed.undefined
    assert_allclose(truth.total, 3)


def test_each_variant_of_one_matrix_is_computed_once():
    plain = truth_of(problem(), Conventions())
    scaled = truth_of(problem(), Conventions(standardize="n"), plain)
    assert scaled is not plain
    assert truth_of(problem(), Conventions(standardize="n"), plain) is scaled
    assert truth_of(problem(), Conventions(divisor="n"), scaled) is plain


@pytest.fixture
def solvers(monkeypatch):
    """Makes every matrix very large, and lists the solvers that are then used."""
    used, reference = [], module.PCA

    def recorded(**options):
        used.append(options.get("solver", "default"))
        return reference(**options)

    monkeypatch.setattr(module, "_VERY_LARGE", 0)
    monkeypatch.setattr(module, "PCA", recorded)
    return used


def test_very_large_matrix_takes_the_fast_solver(solvers):
    assert_is_the_known_pca(Truth.of(matrix()))
    assert solvers == ["eig"]


def test_very_large_matrix_keeps_its_small_variances(solvers):
    variances = [1, 1e-2, 1e-4, 1e-16]
    assert_allclose(Truth.of(matrix(variances, mean=0)).variances, variances, rtol=1e-4)
    assert solvers == ["eig", "default"]


def test_constant_column_does_not_cost_the_slow_solver(solvers):
    truth = Truth.of(np.c_[matrix(), np.ones(16)])
    assert_allclose(truth.variances, [*VARIANCES, 0], atol=1e-10)
    assert solvers == ["eig"]
