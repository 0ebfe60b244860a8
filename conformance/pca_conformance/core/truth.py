"""The right answer to a problem, from the definition of PCA in float64."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pca_conformance.core.problem import Array
from pca_reference import PCA, definition, variants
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
    left_open: bool = False
    """Whether, beyond that, no value of an answer can be judged."""
    is_centred: bool = True
    weights: Array | None = None
    """Of the rows, with a mean of 1."""
    divisors: Mapping[str, float] | None = None
    """What each value of the convention `divisor` stands for under these weights."""
    tolerance: float = 0.0
    """The share of the spread to which an iteration must find X."""
    product_size: float = 0.0
    """The size of the inner products, if a target must start from those and not from X."""
    solved: definition.Decomposition | None = None
    """Its PCA, if making X has shown it."""

    def centre(self) -> tuple[Array, Array]:
        """The point about which variance is taken, and the rows less that point."""
        if not self.is_centred:
            return np.zeros(self.X.shape[1]), self.X
        if self.weights is None:
            return definition.centre(self.X)
        return variants.weighted_centre(self.X, self.weights)

    def divisor(self, name: str) -> float:
        n = len(self.X)
        return (self.divisors or {"n-1": n - 1, "n": n, "1": 1})[name]

    def scaled(self, factors: Array) -> "Analysed":
        """With each column times its factor."""
        earlier = self.rows or (lambda rows: rows)
        return replace(self, X=self.X * factors, rows=lambda rows: earlier(rows) * factors)


class Truth:
    def __init__(self, analysed: Analysed, certified_variances: Array | None = None) -> None:
        """Raises ValueError if the variances leave the range of float64."""
        self.analysed, self.X = analysed, analysed.X
        self.n, self.p = map(int, self.X.shape)
        self.most = min(self.n, self.p)
        self.greatest_rank = min(self.n - analysed.is_centred, self.p)
        """Centring takes one dimension from the rows."""
        self.mean, variances, self.components = analysed.solved or _decomposed(analysed)
        # Padded to p, since an implementation may go on into the null space.
        self.variances = np.zeros(self.p)
        self.variances[: self.most] = (
            variances if certified_variances is None else certified_variances
        )
        self.variances[self.greatest_rank :] = 0
        self.total = float(self.variances.sum())
        self.largest = float(self.variances[0])
        self.spread = math.sqrt(self.largest)
        self.distance = math.sqrt(self.mean @ self.mean)
        self.row_size = self.spread + self.distance
        if analysed.weights is not None:  # A row of little weight need not be as small as s1.
            self.row_size += float(np.linalg.norm(self.centred)) / math.sqrt(self.X.size)
        self.variants: tuple[str, ...] = ()
        """The names of the variants in force."""
        self.broken: frozenset[str] = frozenset()
        """The checks that do not hold for them."""
        self.relatives: dict[object, Truth] = {}
        """The truths about the same data under other variants, as far as they are known."""

    @classmethod
    def of(cls, X: Array) -> "Truth":
        return cls(Analysed(np.asarray(X, dtype=np.float64)))

    @cached_property
    def centred(self) -> Array:
        return self.analysed.centre()[1]

    def weighted(self, rows: Array) -> Array:
        """One row for each training row, times the root of its weight."""
        weights = self.analysed.weights
        return rows if weights is None else rows * np.sqrt(weights)[:, None]

    @cached_property
    def scores(self) -> Array:
        scores: Array = self.centred @ self.components.T
        return scores

    def times_covariance(self, V: Array) -> Array:
        """V C, with C = Y'Y / (n - 1) taken from the centred data Y and not from this solution."""
        Y = self.weighted(self.centred)
        product: Array = V @ self._scatter if 4 * len(V) > self.p < self.n else V @ Y.T @ Y
        return product / (self.n - 1)

    @cached_property
    def _scatter(self) -> Array:
        Y = self.weighted(self.centred)
        scatter: Array = Y.T @ Y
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
def _decomposed(analysed: Analysed) -> definition.Decomposition:
    X = analysed.X
    n, p = X.shape
    if analysed.weights is not None or not analysed.is_centred:
        return variants.about(*analysed.centre(), analysed.weights)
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
