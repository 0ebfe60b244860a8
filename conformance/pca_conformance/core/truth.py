"""The right answer to a problem, from the definition of PCA in float64."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_conformance.core.problem import Array
from pca_reference import PCA, definition
from pca_reference.validation import require_representable

# Past this many multiplications the definition takes seconds, and the fast paths serve.
_VERY_LARGE = 2e9
# The faster of them does if every variance is above this share of the largest, and so keeps
# half its digits.
_EIG_REACH = 1e-8
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Analysed:
    """The matrix whose plain PCA is the answer. A variant of PCA makes it from the data."""

    X: Array
    rows: Callable[[Array], Array] | None = None
    """Takes rows in the data's units into those of X."""
    undefined: bool = False
    """Whether the variant is not defined on this data, so that it may be refused."""


class Truth:
    def __init__(self, analysed: Analysed, certified_variances: Array | None = None) -> None:
        """Raises ValueError if the variances leave the range of float64."""
        self.analysed, self.X = analysed, analysed.X
        self.n, self.p = map(int, self.X.shape)
        self.most = min(self.n, self.p)
        self.mean, variances, self.components = _decomposed(self.X)
        # Padded to p, since an implementation may go on into the null space.
        self.variances = np.zeros(self.p)
        self.variances[: self.most] = (
            variances if certified_variances is None else certified_variances
        )
        self.variances[self.n - 1 :] = 0  # Centring takes one dimension from the rows.
        self.total = float(self.variances.sum())
        self.largest = float(self.variances[0])
        self.spread = math.sqrt(self.largest)
        self.distance = math.sqrt(self.mean @ self.mean)
        self.variants: tuple[str, ...] = ()
        """The names of the variants in force."""
        self.relatives: dict[object, Truth] = {}
        """The truths about the same data under other variants, as far as they are known."""

    @classmethod
    def of(cls, X: Array) -> "Truth":
        return cls(Analysed(np.asarray(X, dtype=np.float64)))

    @cached_property
    def centred(self) -> Array:
        return definition.centre(self.X)[1]

    @cached_property
    def scores(self) -> Array:
        scores: Array = self.centred @ self.components.T
        return scores

    def times_covariance(self, V: Array) -> Array:
        """V C, with C = Y'Y / (n - 1) taken from the centred data Y and not from this solution."""
        Y = self.centred
        product: Array = V @ self._scatter if 4 * len(V) > self.p < self.n else V @ Y.T @ Y
        return product / (self.n - 1)

    @cached_property
    def _scatter(self) -> Array:
        scatter: Array = self.centred.T @ self.centred
        return scatter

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


@np.errstate(over="ignore", invalid="ignore")
def _decomposed(X: Array) -> definition.Decomposition:
    n, p = X.shape
    if X.size * min(n, p) <= _VERY_LARGE:
        found = definition.by_svd(X)
        squares = found.variances[:1] * (n - 1)
        require_representable(squares, False, lambda: np.ptp(X, axis=0).any(keepdims=True))
        return found
    fitted = PCA(solver="eig").fit(X)
    variances = fitted.explained_variance_[: n - 1]
    resolved = np.count_nonzero(variances > _EIG_REACH * variances[0])
    if resolved < len(variances) and resolved < np.count_nonzero(np.ptp(X, axis=0)):
        fitted = PCA().fit(X)
    return definition.Decomposition(fitted.mean_, fitted.explained_variance_, fitted.components_)
