"""Faults on code paths that start at a size or at a chunk boundary."""

import numpy as np

from zoo.base import PCA


class DropsLastPartialChunk(PCA):
    """Past 1,024 rows, only whole chunks of 1,024 reach the solver."""

    def _decompose(self, X):
        whole = len(X) // 1024 * 1024
        return super()._decompose(X[:whole] if whole >= X.shape[1] else X)


class SkipsOneRowChunk(PCA):
    """A last chunk of one row, after chunks of 256, is skipped as having no variance."""

    def _decompose(self, X):
        return super()._decompose(X[:-1] if len(X) % 256 == 1 and len(X) > X.shape[1] else X)


class ChunksOverlap(PCA):
    """The row at each boundary between chunks of 2,000 is counted twice."""

    def _decompose(self, X):
        return super()._decompose(np.vstack([X, X[2000::2000]]))


class MeanOfChunkMeans(PCA):
    """Means of chunks of 512 rows are averaged without weights."""

    def _mean(self, X):
        chunks = np.split(X, range(512, len(X), 512))
        return np.mean([PCA._mean(self, chunk) for chunk in chunks], axis=0)


class CentresEachChunk(PCA):
    """Each chunk of 4,096 rows is centred on its own mean."""

    def _decompose(self, X):
        chunks = np.split(X, range(4096, len(X), 4096))
        return self._eigenpairs(np.vstack([chunk - self._mean(chunk) for chunk in chunks]))


class SubsamplesManyRows(PCA):
    """Past 10,000 rows, the covariance is estimated from every other row."""

    def _decompose(self, X):
        if len(X) <= 10_000:
            return super()._decompose(X)
        squares, vectors = super()._decompose(X[::2])
        return squares * len(X) / len(X[::2]), vectors


class TransformSkipsLastChunk(PCA):
    """Past 1,000 rows, scores after the last whole chunk stay zero."""

    def _project(self, X):
        scores = super()._project(X)
        scores[len(X) // 1000 * 1000 or len(X) :] = 0
        return scores


class LastColumnBlockUncentred(PCA):
    """Past 64 columns, those after the last whole block get no mean."""

    def _mean(self, X):
        mean = super()._mean(X)
        mean[len(mean) // 64 * 64 or len(mean) :] = 0
        return mean


class ScreensManyColumns(PCA):
    """Only the 1,000 columns that vary most are decomposed."""

    def _decompose(self, X):
        centred = X - self.mean_
        centred[:, np.argsort(-(centred**2).sum(axis=0))[1000:]] = 0
        return self._eigenpairs(centred)


class TotalFromFiftyComponents(PCA):
    """The total variance under the ratios stops at 50 components."""

    def _ratios(self, variances):
        return variances / (variances[:50].sum() or 1)


class TwoRowsDivideByTwo(PCA):
    """A guard against dividing by zero is off by one, and shows only with two rows."""

    def _variances(self, squares):
        return squares / max(self.n_samples_ - 1, 2)


class ScoreOfFirstRows(PCA):
    """score looks at no more than 1,000 rows."""

    def score(self, X, y=None):
        return super().score(X[:1000])


class MillionEntriesInFloat32(PCA):
    """Past a million entries the centred data is held in float32."""

    def _eigenpairs(self, A):
        return super()._eigenpairs(A.astype(np.float32).astype(float) if A.size > 1e6 else A)


class LongFloat32LosesLastVariance(PCA):
    """Past 30,000 rows of float32, the smallest variance is 10% low."""

    def fit(self, X, y=None):
        super().fit(X)
        if getattr(X, "dtype", None) == np.float32 and X.shape[0] > 30000:
            self.explained_variance_[-1] *= 0.9
        return self
