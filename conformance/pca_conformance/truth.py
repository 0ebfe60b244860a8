"""The right answer to a problem, from the reference in float64."""

import math
from functools import cached_property

import numpy as np

from pca_conformance.problem import Array
from pca_reference import PCA

# Past this many multiplications the faster eig path is tried first.
_EIG_WORK = 2e7
# It serves if every variance is above this share of the largest, and so keeps half its digits.
_EIG_REACH = 1e-8
_BLOCK_ROWS = 4096


class Truth:
    def __init__(
        self, X: Array, scale_ddof: int | None = None, certified_variances: Array | None = None
    ) -> None:
        """With `scale_ddof`, everything describes X / sd, where a constant column has sd 1."""
        self.n, self.p = int(X.shape[0]), int(X.shape[1])
        self._given, self._scale_ddof = X, scale_ddof
        self._others: dict[int | None, Truth] = {}
        self.X = X = np.asarray(X, dtype=np.float64)
        self.units: Array | None = None
        if scale_ddof is not None:
            deviations = (X - X[0]).std(axis=0, ddof=scale_ddof)
            self.units = np.where(deviations > 0, deviations, 1.0)
            self.X = X / self.units
        self.most = min(self.n, self.p)
        fitted = _decomposed(self.X)
        self.mean: Array = fitted.mean_
        self.components: Array = fitted.components_
        certified = certified_variances if scale_ddof is None else None
        # Padded to p, since an implementation may go on into the null space.
        self.variances = np.zeros(self.p)
        self.variances[: self.most] = fitted.explained_variance_ if certified is None else certified
        self.total = float(self.variances.sum())
        self.largest = float(self.variances[0])
        self.spread = math.sqrt(self.largest)
        self.distance = math.sqrt(self.mean @ self.mean)

    def scaled(self, scale_ddof: int | None) -> "Truth":
        """The truth about the same data under another standardisation."""
        if scale_ddof == self._scale_ddof:
            return self
        if scale_ddof not in self._others:
            self._others[scale_ddof] = Truth(self._given, scale_ddof)
        return self._others[scale_ddof]

    @cached_property
    def centred(self) -> Array:
        centred: Array = self.X - self.mean
        return centred

    @cached_property
    def scores(self) -> Array:
        scores: Array = self.centred @ self.components.T
        return scores

    @cached_property
    def has_constant_column(self) -> bool:
        # Block by block, since a few rows clear most columns.
        suspects = (self.X[0] == self.X[-1]).nonzero()[0]
        for start in range(0, self.n, _BLOCK_ROWS):
            if suspects.size:
                block = self.X[start : start + _BLOCK_ROWS, suspects]
                suspects = suspects[(block == self.X[0, suspects]).all(axis=0)]
        return bool(suspects.size)

    def discarded(self, k: int) -> float:
        return float(self.variances[k:].sum())


def _decomposed(X: Array) -> PCA:
    if X.size * min(X.shape) > _EIG_WORK:
        fitted = PCA(solver="eig").fit(X)
        variances = fitted.explained_variance_[: len(X) - 1]
        small = np.count_nonzero(variances <= _EIG_REACH * variances[0])
        if not small or small <= np.count_nonzero(np.ptp(X, axis=0) == 0) - (
            X.shape[1] - len(variances)
        ):
            return fitted
    return PCA().fit(X)
