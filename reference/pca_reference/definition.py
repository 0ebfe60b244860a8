"""The definition of PCA: centre in two passes, then take one SVD or eigendecomposition.

This is the gate's truth. It has no tuning constant, and the fast paths are tested against it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pca_reference.arrays import Array


class Decomposition(NamedTuple):
    """Of n rows and p columns."""

    mean: Array
    variances: Array
    """The min(n, p) largest eigenvalues of the covariance matrix, in descending order."""
    components: Array
    """Their eigenvectors, as orthonormal rows."""


def centre(X: ArrayLike) -> tuple[Array, Array]:
    """The mean m = sum(x_i) / n, and Y = X - m.

    The first pass leaves a rounding error of the size of the mean in every row of Y. The second
    finds that error among small numbers, and takes it out.
    """
    X = np.asarray(X, dtype=np.float64)
    rough = X.mean(axis=0)
    Y = X - rough
    error = Y.mean(axis=0)
    Y -= error
    return rough + error, Y


def by_svd(X: ArrayLike) -> Decomposition:
    """If Y = U diag(s) V', the variances are s^2 / (n - 1) and the components are the rows of V'.

    Each standard deviation is right to a rounding of the largest.
    """
    mean, Y = centre(X)
    _, s, Vt = np.linalg.svd(Y, full_matrices=False)
    return Decomposition(mean, s**2 / (len(Y) - 1), Vt)


def by_eig(X: ArrayLike) -> Decomposition:
    """The eigenpairs of C = Y'Y / (n - 1). Only rounding can make an eigenvalue negative.

    Each variance is right to a rounding of the largest.
    """
    mean, Y = centre(X)
    values, vectors = np.linalg.eigh(Y.T @ Y / (len(Y) - 1))
    leading = np.arange(len(values))[::-1][: len(Y)]
    return Decomposition(mean, np.maximum(values[leading], 0), vectors.T[leading])
