"""The eigendecomposition path: form S, or for wide data the smaller Gram matrix, and diagonalise.

Squaring costs half the digits of small components: variances down to eps of the largest are
resolved.
"""

from dataclasses import dataclass

import numpy as np

from pca_reference import wide
from pca_reference.arrays import Array, Data, Scatter, Spectrum
from pca_reference.centring import CACHED_ENTRIES, centred, rough_mean, scatter_about


@dataclass
class Product:
    """S itself."""

    S: Array

    def diagonal(self) -> Array:
        return self.S.diagonal()

    def spectrum(self, scale: Array | None) -> Spectrum:
        values, V = _eigenpairs(self.S if scale is None else self.S / np.outer(scale, scale))
        return Spectrum(values, lambda k: V.T[:k])

    def resolution(self, rounding: float) -> float:
        return rounding


@dataclass
class Gram:
    """S as the centred rows Y. If Y Y' u = lambda u, then S (Y'u) = lambda (Y'u)."""

    Y: Array

    def diagonal(self) -> Array:
        squares: Array = np.einsum("ij,ij->j", self.Y, self.Y)
        return squares

    def spectrum(self, scale: Array | None) -> Spectrum:
        Y = self.Y if scale is None else self.Y / scale
        values, U = _eigenpairs(Y @ Y.T)
        return Spectrum(values, lambda k: wide.components(Y, U[:, :k], values))

    def resolution(self, rounding: float) -> float:
        return rounding


def summarise(X: Data) -> tuple[Array, Scatter]:
    """The mean and the scatter."""
    n, p = X.shape
    if n < 2 * p or X.size <= CACHED_ENTRIES:
        mean, Y = centred(X)
        return mean, Gram(Y) if n < p else Product(Y.T @ Y)
    origin = rough_mean(X)
    shift, S = scatter_about(X, origin)
    return origin + shift, Product(S)


def _eigenpairs(symmetric: Array) -> tuple[Array, Array]:
    """Eigenvalues in descending order, and their vectors as columns. Only rounding is negative."""
    values, vectors = np.linalg.eigh(symmetric)
    return np.maximum(values[::-1], 0), vectors[:, ::-1]
