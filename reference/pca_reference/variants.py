"""The definitions of the variants of PCA, and of its statistics for each row."""

import numpy as np

from pca_reference.arrays import Array
from pca_reference.definition import Decomposition, centre


def weighted_centre(X: Array, weights: Array) -> tuple[Array, Array]:
    """The mean m = sum(w_i x_i) / sum(w_i), in two passes, and Y = X - m."""
    rough = np.average(X, axis=0, weights=weights)
    Y = X - rough
    error = np.average(Y, axis=0, weights=weights)
    return rough + error, Y - error


def about(mean: Array, Y: Array, weights: Array | None = None) -> Decomposition:
    """The SVD of diag(sqrt(w)) Y: the eigenpairs of sum(w_i y_i y_i') / (n - 1).

    With a mean of zero and Y = X, this is uncentred PCA.
    """
    rows = Y if weights is None else Y * np.sqrt(weights)[:, None]
    _, s, Vt = np.linalg.svd(rows, full_matrices=False)
    return Decomposition(mean, s**2 / (len(Y) - 1), Vt)


def mean_imputed(X: Array) -> Array:
    """Each NaN becomes the mean of the rest of its column."""
    rough = np.nanmean(X, axis=0)
    return np.where(np.isnan(X), rough + np.nanmean(X - rough, axis=0), X)


def pairwise_covariance(X: Array, ddof: int, pair_means: bool) -> Array:
    """C_jk = sum((x_j - m_j) (x_k - m_k)) / (n_jk - ddof), over the n_jk rows that have both.

    m_j is the mean of all of column j; or, with `pair_means`, of those rows only.
    """
    present = (~np.isnan(X)).astype(np.float64)
    Y = centre(mean_imputed(X))[1] * present
    counts, products = present.T @ present, Y.T @ Y
    if pair_means:
        sums = Y.T @ present
        products = products - sums * sums.T / counts
    covariance: Array = products / (counts - ddof)
    return covariance


def polynomial_kernel(A: Array, X: Array, gamma: float, degree: int, coef0: float) -> Array:
    """k(a, x) = (gamma a.x + coef0)^degree, for each row a of A and x of X."""
    kernel: Array = (gamma * (A @ X.T) + coef0) ** degree
    return kernel


def rbf_kernel(A: Array, X: Array, gamma: float) -> Array:
    """k(a, x) = exp(-gamma |a - x|^2), from the differences themselves."""
    return np.array([np.exp(-gamma * ((X - row) ** 2).sum(axis=1)) for row in A])


def centred_kernel(cross: Array, training: Array) -> Array:
    """k(a, x) - mean_x k(a, x) - mean_x' k(x', x) + mean k(x', x), with x, x' the training rows.

    Its eigenpairs, for the training rows themselves, are kernel PCA.
    """
    shifted = cross - training.mean(axis=0)
    centred: Array = shifted - shifted.mean(axis=1, keepdims=True)
    return centred


def t_squared(Y: Array, components: Array, variances: Array) -> Array:
    """Hotelling's T^2 = sum_j (y . v_j)^2 / l_j, for each centred row y."""
    squares: Array = ((Y @ components.T) ** 2 / variances).sum(axis=1)
    return squares


def q_residuals(Y: Array, components: Array) -> Array:
    """Q = |y - y V'V|^2, for each centred row y."""
    squares: Array = ((Y - Y @ components.T @ components) ** 2).sum(axis=1)
    return squares
