"""scikit-learn as a stranger, and what its recorded deviations do not hide."""

import pytest
from sklearn.decomposition import PCA

from pca_conformance import check

pytestmark = pytest.mark.library(name="sklearn")


def test_generated_matrices_find_its_faults():
    report = check("sklearn.decomposition:PCA", counterexamples=False, shrink=False)
    assert not report.ok
    assert not report.known
    causes = [finding.cause for finding in report.findings]
    for cause in ("covariance-before-centring", "whitened-model", "unconverged"):
        assert causes.count(cause) == 1


class WrongDivisor(PCA):
    def _fit(self, X):
        fitted = super()._fit(X)
        self.explained_variance_ *= 1 - 1 / self.n_samples_
        return fitted


class WrongMeanFarOut(PCA):
    """Wrong only on the inputs that sklearn.offset covers, in a check that it does not list."""

    def _fit(self, X):
        fitted = super()._fit(X)
        if (
            self._fit_svd_solver == "covariance_eigh"
            and abs(self.mean_).max() > 1e3 * X.std(0).max()
        ):
            self.mean_ = self.mean_ * (1 + 1e-6)
        return fitted


class Unchanged(PCA):
    pass


def behind_the_record(subclass):
    return check(subclass, extends="sklearn", profile="quick", counterexamples=False, shrink=False)


def test_a_subclass_inherits_the_record():
    report = behind_the_record(Unchanged)
    assert report.verdict == "known deviations", report


@pytest.mark.parametrize(
    ("subclass", "id"), [(WrongDivisor, "variance.values"), (WrongMeanFarOut, "mean.values")]
)
def test_a_second_fault_is_caught_behind_the_recorded_ones(subclass, id):
    report = behind_the_record(subclass)
    assert report[id].status == "failed"
    assert report["model.covariance"].known
