"""Faults of state: changed inputs, stale results and shared memory."""

from typing import ClassVar

import numpy as np

from zoo.base import PCA


class FitCentresInput(PCA):
    """fit centres the caller's array."""

    def fit(self, X, y=None):
        X = self._read(X)
        super().fit(X)
        if self._overwrites(X):
            X -= self.mean_
        return self

    def fit_transform(self, X, y=None):
        rows = self._read(X).copy()
        return self.fit(X).transform(rows)

    def _overwrites(self, X):
        return X.flags.writeable


class FitCentresFortranInput(FitCentresInput):
    """fit centres the caller's array when it is in Fortran order and so needs no copy."""

    def _overwrites(self, X):
        return X.flags.writeable and X.flags.fnc


class FitRestoresInputInexactly(PCA):
    """fit centres the caller's array and adds the mean back, which changes last bits."""

    def _fit(self, X):
        super()._fit(X)
        if X.flags.writeable:
            X -= self.mean_
            X += self.mean_


class TransformCentresInput(PCA):
    """transform centres the caller's array."""

    def _project(self, X):
        return np.subtract(X, self.mean_, out=X if X.flags.writeable else None) @ self._axes.T


class InverseScalesInput(PCA):
    """inverse_transform undoes whitening in the caller's array."""

    def _unwhiten(self, scores):
        out = scores if scores.flags.writeable else None
        return np.multiply(scores, self._whitening_scale(), out=out)


class RefitKeepsMean(PCA):
    """A second fit on as many columns keeps the first mean."""

    def fit(self, X, y=None):
        self._earlier = getattr(self, "mean_", ())
        return super().fit(X)

    def _mean(self, X):
        earlier = getattr(self, "_earlier", ())
        return earlier if len(earlier) == X.shape[1] else super()._mean(X)


class RefitAccumulates(PCA):
    """A second fit adds to the rows of the first."""

    def fit(self, X, y=None):
        continues = self._read(X).shape[1] == getattr(self, "n_features_in_", None)
        return self.partial_fit(X) if continues else super().fit(X)


class FitOverwritesNComponents(PCA):
    """fit replaces n_components with the count chosen, which then binds the next fit."""

    def fit(self, X, y=None):
        self.n_components = super().fit(X).n_components_
        return self


class StaleWhiteningScale(PCA):
    """The whitening scale is cached and survives a refit."""

    def _whitening_scale(self):
        return (
            vars(self)
            .setdefault("_scales", {})
            .setdefault(self.n_components_, super()._whitening_scale())
        )


class StalePrecision(PCA):
    """The precision is cached and survives a refit."""

    def get_precision(self):
        return vars(self).setdefault("_precision", super().get_precision()).copy()


class ReusesScoreBuffer(PCA):
    """transform returns one buffer, which the next call of that shape overwrites."""

    def transform(self, X):
        scores = super().transform(X)
        buffer = vars(self).setdefault("_buffers", {}).setdefault(scores.shape, scores)
        buffer[:] = scores
        return buffer


class RefitOverwritesComponents(PCA):
    """A refit writes into the components_ array that the caller already holds."""

    def _orient(self, vectors):
        fresh = super()._orient(vectors)
        if getattr(self, "components_", np.empty(0)).shape != fresh.shape:
            return fresh
        self.components_[:] = fresh
        return self.components_


class InstancesShareMean(PCA):
    """The mean lives in a buffer of the class, so fitting one model changes another."""

    _buffers: ClassVar = {}

    def _mean(self, X):
        buffer = self._buffers.setdefault(X.shape[1], np.empty(X.shape[1]))
        buffer[:] = super()._mean(X)
        return buffer


class KeepsViewOfInput(PCA):
    """transform takes the mean from the caller's training array, which may since have changed."""

    def _fit(self, X):
        super()._fit(X)
        self._training = X

    def _project(self, X):
        return (X - self._mean(self._training)) @ self._axes.T


class CovarianceCallAltersVariances(PCA):
    """get_covariance subtracts the noise from explained_variance_ in place."""

    def get_covariance(self):
        covariance = super().get_covariance()
        self.explained_variance_ = np.maximum(self.explained_variance_ - self.noise_variance_, 0)
        return covariance


class TransformUpdatesMean(PCA):
    """transform moves the mean towards the rows that it sees, like a batch norm in training."""

    def _project(self, X):
        scores = super()._project(X)
        self.mean_ = self.mean_ + 0.01 * (self._mean(X) - self.mean_)
        return scores


class JittersFromGlobalState(PCA):
    """Ties are broken with relative noise of 1e-8 from NumPy's global generator."""

    def _decompose(self, X):
        return self._eigenpairs((X - self.mean_) * np.random.normal(1, 1e-8, X.shape))


class CachesByFirstAndLastRow(PCA):
    """The last decomposition is reused if the shape and the outer rows are the same."""

    _cache: ClassVar = {}

    def _decompose(self, X):
        key = (X.shape, X[[0, -1]].tobytes())
        if key not in self._cache:
            self._cache.clear()
            self._cache[key] = super()._decompose(X)
        return self._cache[key]


class TransformTrustsIdentity(PCA):
    """The array that fit_transform saw gets the same scores again, even after an edit."""

    _seen = (None, None)

    def fit_transform(self, X, y=None):
        self._seen = X, super().fit_transform(X)
        return self._seen[1].copy()

    def transform(self, X):
        return self._seen[1].copy() if X is self._seen[0] else super().transform(X)


class Float32RowsRoundTheModel(PCA):
    """Transforming float32 rows rounds the components for good."""

    def transform(self, X):
        if getattr(X, "dtype", None) == np.float32:
            self.components_ = self.components_.astype(np.float32).astype(float)
        return super().transform(X)


class RefitKeepsMleCount(PCA):
    """The count that 'mle' chose is kept for later data with as many columns."""

    def _mle_count(self, variances):
        counts = vars(self).setdefault("_counts", {})
        return counts.setdefault(len(variances), super()._mle_count(variances))
