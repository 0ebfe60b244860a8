"""A refusal is deliberate, a slip is a fault, and an option that was never meant is neither."""

from functools import partial

import numpy as np
import pytest
from sklearn import decomposition

import pca_conformance

check = partial(pca_conformance.check, profile="quick", counterexamples=False, shrink=False)
ALL = {"profile": "standard", "limits": [{"when": "size > 40", "reason": "to save time"}]}


class Plain:
    """It never thought of fractions, 'mle', sparse matrices or frames."""

    def __init__(self, n_components=None, whiten=False):
        self.n_components, self.whiten = n_components, whiten

    def matrix(self, X):
        return np.asarray(X, float)

    def count(self, variances):
        return self.n_components

    def fit(self, X):
        X = self.matrix(X)
        self.mean_ = X.mean(axis=0)
        _, s, V = np.linalg.svd(X - self.mean_, full_matrices=False)
        variances = s**2 / (len(X) - 1)
        k = self.count(variances)
        self.components_, self.explained_variance_ = V[:k], variances[:k]
        return self

    def transform(self, X):
        scores = (self.matrix(X) - self.mean_) @ self.components_.T
        return scores / np.sqrt(self.explained_variance_) if self.whiten else scores


def slip():
    return np.zeros(2) + np.zeros(3)


class WhiteningSlips(Plain):
    def fit(self, X):
        return slip() if self.whiten else super().fit(X)


class MleSlips(Plain):
    def count(self, variances):
        return slip() if self.n_components == "mle" else self.n_components


class FractionSlips(Plain):
    def count(self, variances):
        if isinstance(self.n_components, float):
            return np.searchsorted(variances.cumsum(axis=1), self.n_components)
        return self.n_components


class SparseSlips(Plain):
    def matrix(self, X):
        return np.asarray(X.toarray().reshape(-1, -1) if hasattr(X, "toarray") else X, float)


class FrameSlipsInTransform(Plain):
    def transform(self, X):
        return super().transform(X.as_matrix() if hasattr(X, "iloc") else X)


class DefaultCountSlips(Plain):
    def count(self, variances):
        return min(self.n_components, len(variances))


class PropertyTypo(Plain):
    @property
    def explained_variance_ratio_(self):
        return self.explained_variance / self.total


class PicklingSlips(Plain):
    def __getstate__(self):
        return self.state


@pytest.mark.parametrize(
    "cls",
    [
        *(WhiteningSlips, MleSlips, FractionSlips, SparseSlips, FrameSlipsInTransform),
        *(DefaultCountSlips, PropertyTypo, PicklingSlips),
    ],
)
def test_slip_fails(cls):
    report = check(cls, **ALL)
    assert not report.ok
    assert report["variance.values"].status == "passed"


class RefusesWhitening(Plain):
    def fit(self, X):
        if self.whiten:
            raise ValueError("no whitening here")
        return super().fit(X)


class AssertsOnMle(Plain):
    def count(self, variances):
        assert self.n_components != "mle"
        return self.n_components


class ConvertsOtherContainers(Plain):
    def matrix(self, X):
        if not isinstance(X, np.ndarray):
            X = np.array(X)
        return X.astype(float)


class RoundsTheCountUp(Plain):
    def count(self, variances):
        return self.n_components and int(np.ceil(self.n_components))


class NeedsACount(DefaultCountSlips):
    def __init__(self, n_components=2):
        super().__init__(n_components)


class PropertyOfAnotherMethod(Plain):
    def remember(self, X):
        self._scores = self.transform(X)

    @property
    def scores_(self):
        return self._scores


class UnrelatedKeywords(Plain):
    def __init__(self, n_components=None, **solver_options):
        self.n_components, self.whiten = n_components, False


class KeywordsOnly:
    def __init__(self, **options):
        self.options = options

    def fit(self, X):
        self.components_ = Plain().fit(X).components_


class NoWhitenedInverse(Plain):
    def inverse_transform(self, scores):
        if self.whiten:
            raise ValueError("whitened scores cannot be transformed back")
        return scores @ self.components_ + self.mean_


@pytest.mark.parametrize(
    ("cls", "absent"),
    [
        (Plain, "mle"),
        (RefusesWhitening, "whiten"),
        (AssertsOnMle, "mle"),
        (ConvertsOtherContainers, "sparse"),
        (RoundsTheCountUp, "fraction"),
        (NeedsACount, "all"),
        (PropertyOfAnotherMethod, "fraction"),
        (UnrelatedKeywords, "whiten"),
        (KeywordsOnly, "count"),
        (NoWhitenedInverse, "sparse"),
    ],
)
def test_refusal_or_absence_passes(cls, absent):
    report = check(cls, **ALL)
    assert report.verdict == "conforming", report
    assert absent not in report.features


def test_option_that_a_base_class_names_must_work():
    class Ignores(Plain):
        def __init__(self, **options):
            super().__init__(**options)

        def transform(self, X):
            return (self.matrix(X) - self.mean_) @ self.components_.T

    assert check(Ignores)["whiten.identity"].status == "failed"


def test_frames_that_transform_never_took_are_not_called_passed():
    class Slices(Plain):
        def transform(self, X):
            return super().transform(X[:, :])

    report = check(Slices, **ALL)
    assert report.ok
    assert report["paths.dataframe"].status == "skipped"
    assert not check(Slices, expects=["dataframe"])


def test_built_in_name_expects_what_its_library_offers():
    class NoMle(decomposition.PCA):
        def fit(self, X, y=None):
            if self.n_components == "mle":
                raise ValueError("no longer offered")
            return super().fit(X)

    assert "mle (ValueError" in check(NoMle, extends="sklearn").findings[0].advice
    assert check(NoMle, extends="sklearn", without=["mle"])


@pytest.mark.parametrize("when", ["n > 2", "p > 1", "n >= 4", "scale > 1e-15"])
def test_limit_that_leaves_next_to_nothing_is_no_pass(when):
    with pytest.raises(pca_conformance.CannotRun, match="limit"):
        check(Plain, limits=[{"when": when, "reason": "a slip"}])


def test_wide_limit_passes_and_the_verdict_says_what_was_left():
    report = check(Plain, limits=[{"when": "aspect < 10", "reason": "only tall data"}])
    assert "beyond the limits" in " ".join(str(report).rpartition("\n\n")[2].split())


def test_sparse_data_that_works_only_as_a_numpy_matrix_is_not_offered():
    def plain(X, k=None):
        centred = X - X.mean(axis=0, dtype=float)
        return centred @ np.linalg.svd(centred, full_matrices=False)[2][:k].T

    report = pca_conformance.check(plain, shard=(1, 9), counterexamples=False, shrink=False)
    assert report["paths.sparse"].note == "it has no code for sparse data"
