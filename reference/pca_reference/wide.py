"""Components of wide data from its short side: if Y = U diag(s) V', then U'Y = diag(s) V'."""

import numpy as np

from pca_reference.arrays import Array


def components(Y: Array, U: Array, eigenvalues: Array) -> Array:
    """The rows of U'Y, made orthonormal in order. `U` holds the wanted vectors as columns.

    Dividing by s is enough only for the large components: rounding tilts component i towards
    them by eps (s_1 / s_i)^2, and a null one is all rounding. Householder QR mends both. Cholesky
    QR is faster, but needs rows that are nearly orthogonal already.
    """
    n, k = U.shape
    values = eigenvalues[: min(k, n - 1)]  # Centring always leaves the n-th component null.
    if values[-1] <= 1e-10 * values[0]:
        return np.linalg.qr((np.ascontiguousarray(U.T) @ Y).T).Q.T
    V = np.empty((k, Y.shape[1]))
    non_null = np.matmul((U[:, : len(values)] / np.sqrt(values)).T, Y, out=V[: len(values)])
    count = np.count_nonzero(values > values[0] / 16)
    large, small = non_null[:count], non_null[count:]
    if len(small):
        small -= small @ large.T @ large
        small[:] = np.linalg.inv(np.linalg.cholesky(small @ small.T)) @ small
    if k == n:
        V[-1] = _orthogonal_to(non_null)
    return V


def _orthogonal_to(V: Array) -> Array:
    """What is left of the axis that the orthonormal rows of V cover least, as a unit vector."""
    vector = np.zeros(V.shape[1])
    vector[np.einsum("ij,ij->j", V, V).argmin()] = 1
    for _ in range(2):  # The second pass removes the rounding of the first.
        vector -= (V @ vector) @ V
    return vector / float(np.linalg.norm(vector))
