"""Faults that need both a very tall or very wide matrix and something hard about it."""

import numpy as np

from zoo import solvers
from zoo.base import PCA


class RawMomentsForLongFloat32(PCA):
    """float32 data with n >= 40p has its mean taken out after the product."""

    def _floating(self, X):
        self._single = X.dtype == np.float32
        return super()._floating(X)

    def _decompose(self, X):
        n, p = X.shape
        if not self._single or n < 40 * p:
            return super()._decompose(X)
        single = X.astype(np.float32)
        return solvers.leading(single.T @ single - n * np.outer(self.mean_, self.mean_), p)


class VeryWideOnlyNormalised(PCA):
    """With p >= 10n and a mild spectrum, the components are A'u, made unit but not orthogonal."""

    def _eigenpairs(self, A):
        squares, vectors = solvers.svd(A)
        if A.shape[1] >= 10 * len(A) and squares[-2] > 1e-8 * squares[0]:
            images = solvers.leading(A @ A.T, len(A) - 1)[1] @ A
            vectors[:-1] = images / np.linalg.norm(images, axis=1, keepdims=True)
        return squares, vectors


class LongDataLosesRepeats(PCA):
    """Past 250 rows, if nearly all are repeats, each distinct row counts once."""

    def _eigenpairs(self, A):
        distinct = np.unique(A, axis=0) if len(A) > 250 else A
        return solvers.svd(distinct if A.shape[1] <= len(distinct) < len(A) / 10 else A)
