"""Right PCAs, written in other ways than scikit-learn's."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pca_conformance
from pca_conformance.core.measure import same
from pca_reference import PCA
from zoo import SOUND

check = partial(pca_conformance.check, profile="quick", counterexamples=False, shrink=False)


class TransformOnly:
    factor = 1

    def __init__(self, n_components=None):
        self._model = PCA(n_components)

    def fit(self, X):
        self._model.fit(X)

    def transform(self, X):
        return -self.factor * self._model.transform(X)


class FitsAnotherObject:
    factor = 1

    def __init__(self, n_components=None):
        self.n_components = n_components

    def fit(self, X):
        return PCA(self.n_components).fit(self.factor * np.asarray(X, float))


@dataclass(frozen=True)
class FitsACopy:
    n_components: int | None = None
    model: PCA | None = None
    factor = 1

    def fit(self, X):
        return replace(self, model=PCA(self.n_components).fit(X))

    def transform(self, X):
        return self.factor * self.model.transform(X)

    def fit_transform(self, X):
        return self.fit(X).transform(X)


class ReturnsItsInnerModel(TransformOnly):
    def fit(self, X):
        return self._model.fit(X)


class LongDoubles(TransformOnly):
    def transform(self, X):
        return super().transform(X).astype(np.longdouble) * 3 / 7 * 7 / 3


STYLES = [TransformOnly, FitsAnotherObject, FitsACopy, ReturnsItsInnerModel, LongDoubles]


@pytest.mark.parametrize("cls", STYLES)
def test_style_is_judged(cls):
    report = check(cls, profile="standard" if cls is TransformOnly else "quick")
    assert report.verdict == "conforming", report
    assert not check(type("Wrong", (cls,), {"factor": 1 + 1e-6}))


def test_pipeline():
    steps = StandardScaler(with_std=False), decomposition.PCA(svd_solver="full")
    # Whether scikit-learn's likelihood raises at a tie depends on the rounding.
    limits = [{"when": "tied_at_cut", "reason": "sklearn.precision-at-tie"}]
    report = check(make_pipeline(*steps), without=["mle"], limits=limits)
    assert report.verdict == "conforming", report
    assert "count" in report.features
    assert {"components", "variances"} <= set(report.outputs)


def test_equal_infinities_agree():
    scores = np.array([[np.inf, np.nan, 1.0]])
    assert not same("scores", scores, scores.copy(), 1e-15, 1.0).failed
    assert same("scores", scores, -scores, 1e-15, 1.0).failed


@pytest.mark.parametrize(("name", "grade"), [("CentredSvd", "data"), ("Jacobi", "covariance")])
@pytest.mark.parametrize("without", [[], ["variances", "singular_values", "ratios"]])
def test_grade(name, grade, without):
    report = check(SOUND[name], without=without)
    assert (report.verdict, report.grade) == ("conforming", grade)
    assert f"{grade.capitalize()} grade" in str(report)


def test_own_names_that_end_in_an_underscore():
    class Mine:
        def fit(self, X):
            model = PCA().fit(X)
            self.basis_, self.spread_ = model.components_, model.explained_variance_

    report = check(Mine)
    assert report.ok, report
    assert {"components", "variances"} <= set(report.outputs)
