"""Right and one-fault implementations of the variants of PCA, with the conventions that they claim.

A faulty class names in `fails` the check that it must fail, and in `cause` the cause to name.
"""

import inspect

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist


def _matrix(X, gaps=False):
    if hasattr(X, "toarray"):
        raise TypeError("sparse data is not taken")
    X = np.array(X, dtype=float)
    if (
        X.ndim != 2
        or not np.isfinite(np.nan_to_num(X, posinf=np.inf, neginf=np.inf) if gaps else X).all()
    ):
        raise ValueError("expected a finite matrix")
    return X


class _Plain:
    conventions = {"order": "descending"}

    def __init__(self, n_components=None):
        self.n_components = n_components

    def fit(self, X):
        return self._fit(_matrix(X), np.ones(len(X)))

    def _fit(self, X, w):
        if not isinstance(self.n_components, int | None):
            raise ValueError("the count is a whole number")
        self.mean_ = self._mean(X, w)
        _, s, V = np.linalg.svd(self._scaled(X - self.mean_, w), full_matrices=False)
        self.components_ = V[: self.n_components]
        self.explained_variance_ = s[: self.n_components] ** 2 / self._divisor(w)
        return self

    def _mean(self, X, w):
        return X[0] + np.average(X - X[0], axis=0, weights=w)

    def _scaled(self, Y, w):
        return Y * np.sqrt(w)[:, None]

    def _divisor(self, w):
        return w.sum() - 1

    def transform(self, X):
        return (_matrix(X) - self.mean_) @ self.components_.T

    def inverse_transform(self, scores):
        return scores @ self.components_ + self.mean_


class Loadings:
    conventions = {"loadings": "deviation", "score_scale": "standardised", "vectors": "columns"}

    def __init__(self, n_components=None):
        self.n_components = n_components

    def fit(self, X):
        plain = _Plain(self.n_components).fit(X)
        deviations = np.sqrt(plain.explained_variance_)
        self.loadings = plain.components_.T * self._lengths(deviations)
        self.scores = plain.transform(X) / deviations

    def _lengths(self, deviations):
        return deviations


class LoadingsByVariance(Loadings):
    fails = "variance.loadings"

    def _lengths(self, deviations):
        return deviations**2


class LoadingsWithOtherSigns(Loadings):
    fails = "whiten.scale"

    def _lengths(self, deviations):
        return -deviations


class Uncentred(_Plain):
    conventions = {"centre": "no", "divisor": "n"}

    def _mean(self, X, w):
        return np.zeros(X.shape[1])

    def _divisor(self, w):
        return len(w)


class UncentredDividesByOneLess(Uncentred):
    fails, cause = "variance.values", "one-factor"

    def _divisor(self, w):
        return len(w) - 1


class UncentredButProjectsCentred(Uncentred):
    fails = "scores.projection"

    def transform(self, X):
        return super().transform(X) - super().transform(X).mean(axis=0)


class FrequencyWeights(_Plain):
    conventions = {"weights": "frequency"}

    def fit(self, X, sample_weight=None):
        w = np.ones(len(X)) if sample_weight is None else self._weights(sample_weight)
        return self._fit(_matrix(X), w)

    def _weights(self, given):
        return np.array(given, dtype=float)


class ReliabilityWeights(FrequencyWeights):
    conventions = {"weights": "reliability"}

    def _divisor(self, w):
        return w.sum() - w @ w / w.sum()


class NormalisedWeights(FrequencyWeights):
    conventions = {"weights": "normalised"}

    def _weights(self, given):
        return given / np.mean(given)


class WeightsIgnored(FrequencyWeights):
    fails, cause = "mean.values", "weights-ignored"

    def _weights(self, given):
        return np.ones(len(given))


class WeightsMissTheMean(FrequencyWeights):
    fails, cause = "mean.values", "unweighted-mean"

    def _mean(self, X, w):
        return super()._mean(X, None)


class RepeatedRowsCountSquared(FrequencyWeights):
    fails = "relation.weights"

    def _fit(self, X, w):
        rows, counts = np.unique(X, axis=0, return_counts=True)
        is_merged = (w == 1).all() and len(X) > 1.2 * len(rows) > 15
        return super()._fit(*((rows, counts**2.0) if is_merged else (X, w)))


class WeightsOverRowCount(FrequencyWeights):
    fails, cause = "variance.values", "raw-weights"

    def _divisor(self, w):
        return len(w) - 1


class WeightsScaledInPlace(NormalisedWeights):
    fails, cause = "input.unchanged", "in-place"

    def _weights(self, given):
        given = np.asarray(given, dtype=float)
        given /= given.mean()
        return given


class ColumnWeights(_Plain):
    conventions = {"column_weights": "metric"}
    power = 0.5

    def fit(self, X, feature_weight=None):
        X = _matrix(X)
        self._factors = (
            np.ones(X.shape[1]) if feature_weight is None else feature_weight**self.power
        )
        self._fit(X, np.ones(len(X)))
        self.components_ = self.components_ / self._factors
        return self

    def _scaled(self, Y, w):
        return Y * self._factors

    def transform(self, X):
        return (_matrix(X) - self.mean_) * self._factors**2 @ self.components_.T


class ColumnWeightsWithoutRoot(ColumnWeights):
    fails, power = "variance.values", 1.0


class RowStatistics(_Plain):
    def fit(self, X):
        super().fit(X)
        scores = self.transform(X)
        self.t_squared_ = self._t_squared(scores, X)
        self.q_residuals_ = self._q(_matrix(X) - self.mean_, scores)
        return self

    def _t_squared(self, scores, X):
        return (scores**2 / self.explained_variance_).sum(axis=1)

    def _q(self, Y, scores):
        return ((Y - scores @ self.components_) ** 2).sum(axis=1)


class LeverageOverAll(RowStatistics):
    conventions = {"t_squared": "all"}

    def _t_squared(self, scores, X):
        U = np.linalg.svd(_matrix(X) - self.mean_, full_matrices=False)[0][:, : len(X) - 1]
        return (U**2).sum(axis=1) * (len(X) - 1)

    def _q(self, Y, scores):
        return (Y**2).sum(axis=1) - (scores**2).sum(axis=1)


class TSquaredOverAllUndeclared(LeverageOverAll):
    conventions = RowStatistics.conventions
    fails, cause = "rows.t_squared", "t-squared-over-all"


class TSquaredOffByMillionth(RowStatistics):
    fails = "rows.t_squared"

    def _t_squared(self, scores, X):
        return super()._t_squared(scores, X) * (1 + 1e-6)


class QOffByMillionth(RowStatistics):
    fails = "rows.q_residuals"

    def _q(self, Y, scores):
        return super()._q(Y, scores) * (1 + 1e-6)


class DropsRows(_Plain):
    conventions = {"missing": "drop"}

    def fit(self, X):
        X = _matrix(X, gaps=True)
        return super().fit(self._complete(X) if np.isnan(X).any() else X)

    def _complete(self, X):
        return X[~np.isnan(X).any(axis=1)]


class FillsWithMeans(DropsRows):
    conventions = {"missing": "mean"}

    def _complete(self, X):
        return np.where(np.isnan(X), np.nanmean(X, axis=0), X)


class FillsWithMedians(FillsWithMeans):
    fails = "missing.handling"

    def _complete(self, X):
        return np.where(np.isnan(X), np.nanmedian(X, axis=0), X)


class PairwiseCovariance(FillsWithMeans):
    conventions = {"missing": "pairwise"}

    def fit(self, X):
        super().fit(X)
        if np.isnan(X := _matrix(X, gaps=True)).any():
            values, vectors = np.linalg.eigh(pd.DataFrame(X - self.mean_).cov())
            self.components_ = vectors.T[::-1][: self.n_components]
            self.explained_variance_ = values[::-1][: self.n_components]
        return self


class ClaimsPairwiseButFills(FillsWithMeans):
    conventions = PairwiseCovariance.conventions
    fails, cause = "missing.handling", "missing-mean"


class ExpectationMaximisation(FillsWithMeans):
    conventions = {"missing": "low-rank"}
    steps = 150

    def _complete(self, X):
        filled = super()._complete(X)
        for _ in range(self.steps):
            model = _Plain(self.n_components).fit(filled)
            filled = np.where(np.isnan(X), model.inverse_transform(model.transform(filled)), X)
        return filled


class TwoStepsOfExpectationMaximisation(ExpectationMaximisation):
    fails, steps = "missing.low_rank", 2


class ClaimsNipalsButFills(FillsWithMeans):
    conventions = {"missing": "nipals"}
    fails, cause = "missing.rank_one", "missing-mean"


class Kernel:
    conventions = {"divisor": "1"}

    def __init__(self, n_components=None, kernel="rbf", gamma=1.0, degree=3, coef0=1.0):
        self.n_components, self.kernel = n_components, kernel
        self.gamma, self.degree, self.coef0 = gamma, degree, coef0

    def _cross(self, rows):
        if rows.shape[1] != self._rows.shape[1]:
            raise ValueError("another number of columns")
        if self.kernel == "rbf":
            return np.exp(-self.gamma * cdist(rows, self._rows, "sqeuclidean"))
        if self.kernel == "poly":
            return (self.gamma * rows @ self._rows.T + self.coef0) ** self.degree
        return rows if self.kernel == "precomputed" else rows @ self._rows.T

    def _centred(self, K):
        return K - self._means - K.mean(axis=1, keepdims=True) + self._means.mean()

    def fit(self, X):
        if not isinstance(self.n_components, int | None):
            raise ValueError("the count is a whole number")
        self._rows = _matrix(X)
        K = self._cross(self._rows)
        self._means = K.mean(axis=0)
        values, vectors = np.linalg.eigh(Kernel._centred(self, K))
        self.eigenvalues = values[::-1][: self.n_components].clip(0)
        self.kernel_vectors = self._vectors = vectors[:, ::-1][:, : self.n_components]
        return self

    def transform(self, X):
        return self._centred(self._cross(_matrix(X))) @ self._vectors / np.sqrt(self.eigenvalues)


class KernelCentresByUnseenRows(Kernel):
    fails, cause = "scores.kernel", "unseen-kernel-rows"

    def _centred(self, K):
        K = K - K.mean(axis=0)
        return K - K.mean(axis=1, keepdims=True)


class KernelIgnoresCoef0(Kernel):
    fails = "variance.values"

    def _cross(self, rows):
        self.coef0 = 1.0
        return super()._cross(rows)


class KernelVectorsScaled(Kernel):
    fails = "components.kernel"

    def fit(self, X):
        self.kernel_vectors = super().fit(X)._vectors * (1 + 1e-6)
        return self


_CLASSES = {
    name: cls
    for name, cls in vars().copy().items()
    if inspect.isclass(cls) and cls.__module__ == __name__ and not name.startswith("_")
}
FAULTY = {name: cls for name, cls in _CLASSES.items() if hasattr(cls, "fails")}
SOUND = {name: cls for name, cls in _CLASSES.items() if name not in FAULTY}
