"""The SVD path: if X - mean = U diag(s) V', then S has eigenvalues s^2 and eigenvectors V.

Large and small components are never mixed in a sum of squares, so standard deviations down to eps
of the largest are resolved.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from pca_reference import very_tall, wide
from pca_reference.arrays import Array, Data, Spectrum
from pca_reference.centring import centred, rough_mean, row_blocks

_TINY = 2**13  # Entries below which a first QR costs more than it saves.


@dataclass
class Root:
    """S as a matrix F with F'F = S. It has the singular values and the V of the centred data."""

    F: Array

    def diagonal(self) -> Array:
        squares: Array = np.einsum("ij,ij->j", self.F, self.F)
        return squares

    def spectrum(self, scale: Array | None) -> Spectrum:
        F = self.F if scale is None else self.F / scale
        rows, p = F.shape
        if rows >= p:
            _, s, Vt = np.linalg.svd(F, full_matrices=False)
            return Spectrum(s**2, lambda k: Vt[:k])
        if p < 2.2 * rows or F.size <= _TINY:
            V, s, _ = np.linalg.svd(F.T, full_matrices=False)  # LAPACK is faster on the tall side.
            return Spectrum(s**2, lambda k: V.T[:k])
        R = np.empty((0, rows))
        for block in _qr_blocks(F.T):
            R = _r_factor(np.vstack([R, F.T[block]]))
        _, s, Ut = np.linalg.svd(R)  # F' = QR, so the V of R is the U of F.
        return Spectrum(s**2, lambda k: wide.components(F, Ut[:k].T, s**2))

    def resolution(self, rounding: float) -> float:
        return rounding**2


@dataclass
class Triangle:
    """All that PCA needs of any number of rows: R in the factorisation [1, X - origin] = QR.

    Eliminating the column of ones is centring: R[0, 1:] / R[0, 0] is mean - origin, and
    R[1:, 1:] is a root of S.
    """

    origin: Array
    R: Array

    @classmethod
    def empty(cls, origin: Array) -> "Triangle":
        return cls(origin, np.zeros((1, len(origin) + 1)))

    def extended(self, X: Data) -> "Triangle":
        """Take in more rows, a block at a time: the R of [R; new rows] is the R of all rows."""
        R = self.R
        for rows in _qr_blocks(X):
            block = X[rows]
            stack = np.empty((len(R) + len(block), R.shape[1]), order="F")
            stack[: len(R)] = R
            stack[len(R) :, 0] = 1
            np.subtract(block, self.origin, out=stack[len(R) :, 1:])
            R = _r_factor(stack)
        return Triangle(self.origin, R)

    def mean(self) -> Array:
        shift: Array = self.R[0, 1:] / self.R[0, 0]
        return self.origin + shift

    def root(self) -> Root:
        return Root(self.R[1:, 1:])


def summarise(X: Data) -> tuple[Array, Root]:
    """The mean and the scatter. Tall data shrinks to p rows first, so U is never formed."""
    n, p = X.shape
    if n < 1.3 * p or X.size <= _TINY:
        mean, deviations = centred(X)
        return mean, Root(deviations)
    if (step := n // (4 * p + 100)) >= 16 and X.size > 16 * _TINY:
        sample_mean, sample = summarise(X[::step])
        if found := very_tall.mean_and_root(X, sample_mean, sample.F):
            return found[0], Root(found[1])
    triangle = Triangle.empty(rough_mean(X)).extended(X)
    return triangle.mean(), triangle.root()


def _qr_blocks(X: Data) -> Iterator[slice]:
    """Each block refactorises R, so it must be taller than R; and QR copies it twice."""
    n, p = X.shape
    return row_blocks(X, min_rows=min(8 * p, max(2 * p, n // 32)))


def _r_factor(A: Array) -> Array:
    return cast(Array, np.linalg.qr(A, mode="r"))
