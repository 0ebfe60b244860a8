"""What a check returns: an error and its bound."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.problem import Array

_BLOCK_ROWS = 1024


class Measure(NamedTuple):
    error: float
    bound: float
    size: float = math.inf
    """How large the quantity is, to tell whether the bound says anything about it."""
    subject: str = ""
    got: Any = None
    expected: Any = None
    raised: bool = False
    """Whether the target raised, hung or died, as `subject` tells."""

    @property
    def ratio(self) -> float:
        """error / bound, and infinite for NaN, so that NaN never passes."""
        ratio = self.error / self.bound if self.bound > 0 else math.inf if self.error else 0.0
        return math.inf if math.isnan(ratio) else float(ratio)

    @property
    def relative_error(self) -> float:
        """error / size, and infinite for NaN or for a failure that has no size."""
        relative = self.error / self.size if 0 < self.size < math.inf else math.inf
        return math.inf if math.isnan(relative) else float(relative)

    @property
    def failed(self) -> bool:
        return self.ratio > THRESHOLD

    @property
    def telling(self) -> bool:
        """Whether the bound is tight enough for a pass to mean something."""
        return THRESHOLD * self.bound < self.size / 2

    @property
    def decided(self) -> bool:
        return self.telling or self.failed


HOLDS = Measure(0.0, 1.0)


def violated(sentence: str) -> Measure:
    """For a property that has no degrees."""
    return Measure(math.inf, 1.0, subject=sentence)


def raised(message: str) -> Measure:
    return Measure(math.inf, 1.0, subject=message, raised=True)


def entries(subject: str, got: Any, expected: Any, bound: float | Array, size: float) -> Measure:
    """The worst of |got - expected| / bound, entry by entry."""
    return worst_of(subject, got, expected, np.abs(got - expected), bound, size)


def same(subject: str, got: Array, expected: Array, bound: float | Array, size: float) -> Measure:
    """As `entries`, for two outputs of the target: equal infinities and NaNs agree."""
    equal = (got == expected) | (np.isnan(got) & np.isnan(expected))
    errors = np.abs(np.subtract(got, expected, out=np.zeros(equal.shape), where=~equal))
    return worst_of(subject, got, expected, errors, bound, size)


def columns(
    subject: str, got: Array, expected: Array, bound: float | Array, size: float
) -> Measure:
    """The worst of |got - expected| / bound, with the 2-norm of each column."""
    squares = sum(np.einsum("ij,ij->j", block, block) for _, block in differences(got, expected))
    return worst_of(subject, got, expected, np.sqrt(squares), bound, size)


def differences(got: Array, expected: Array) -> Iterator[tuple[slice, Array]]:
    """got - expected by blocks of rows, so that no further array is as large as the data."""
    for start in range(0, max(len(got), 1), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        yield rows, got[rows] - expected[rows]


def worst_of(
    subject: str, got: Any, expected: Any, errors: Array, bound: float | Array, size: float
) -> Measure:
    if not errors.size:
        return Measure(0.0, math.inf)
    if not isinstance(bound, np.ndarray):
        return Measure(_largest(errors), bound, size, subject, got, expected)
    # Stated against the tightest bound, which is the one that decides.
    tightest = bound.item(bound.argmin())
    return Measure(_largest(errors / bound) * tightest, tightest, size, subject, got, expected)


def _largest(values: Array) -> float:
    """The maximum, or NaN if there is one. On small arrays this is much faster than max()."""
    return float(values.item(values.argmax()))


def worse(*measures: Measure | None) -> Measure | None:
    decided = [measure for measure in measures if measure and measure.decided]
    return max(decided, key=lambda measure: measure.ratio, default=None)


def column_norms(matrix: Array) -> Array:
    norms: Array = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    return norms


def aligned(columns: Array, like: Array) -> Array:
    """`columns`, each with the sign that brings it nearest to its column of `like`."""
    signed: Array = columns * np.copysign(1.0, np.einsum("ij,ij->j", columns, like))
    return signed
